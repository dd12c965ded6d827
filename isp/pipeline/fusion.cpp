#include "isp/pipeline/fusion.h"

#include <algorithm>

namespace ispd {
namespace {

int countReads(const Graph& graph, int buffer) {
  int reads = 0;
  for (const Pass& pass : graph.passes) {
    for (const NamedPlane& input : pass.inputs())
      reads += input.plane.buffer == buffer;
  }
  return reads;
}

template <typename T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// See store_block() in cl_kernels/block.h.
constexpr const char* kKept = "kept";

bool writesPlane(const Pass& pass, std::string_view name) {
  return std::ranges::any_of(pass.writes, [&](const NamedPlane& plane) { return plane.name == name; });
}

/// Whether a plane is complete by the time that `host` runs.
bool isReadyFor(const Graph& graph, const Plane& plane, const Pass& host) {
  return std::none_of(&host, graph.passes.data() + graph.passes.size(), [&](const Pass& pass) {
    return std::ranges::any_of(pass.outputs(),
                               [&](const NamedPlane& out) { return out.plane.buffer == plane.buffer; });
  });
}

/// Whether a conversion's functions can run as early as in `host`, with the planes that they read.
bool canMoveInto(const Graph& graph, const Pass& conversion, const Pass& host) {
  return std::ranges::all_of(conversion.onStore, [&](const PixelFunction& function) {
    // A kernel knows a function's plane by the function's name.
    return !function.plane ||
           (isReadyFor(graph, function.plane, host) &&
            std::ranges::count(joined(host.onLoad, host.onStore), function.name, &PixelFunction::name) == 0);
  });
}

/// Whether the pass that writes a conversion's luma can fetch its chroma too. Only the packing of an output
/// is light enough for that: a long chain of functions is better off in a launch of its own.
bool canJoinChroma(const Graph& graph, const Pass& conversion, const Pass& host) {
  return graph.buffers[conversion.dst.main.buffer].role == BufferSpec::Role::Output && host.onStore.empty() &&
         !host.src.chroma && !host.dst.chroma && isReadyFor(graph, conversion.src.chroma, host);
}

bool converts(const Pass& pass, const Plane& plane) {
  return pass.onlyConverts() && pass.src.main.buffer == plane.buffer;
}

/// The functions of a conversion and of those that follow it, and the depth that they end in.
std::string recipeOf(const Graph& graph, const Pass& conversion) {
  std::string recipe;
  for (const PixelFunction& function : conversion.onStore)
    recipe += function.name + " ";
  const Pass* end = graph.passes.data() + graph.passes.size();
  const Pass* next = std::find_if(&conversion + 1, end,
                                  [&](const Pass& pass) { return converts(pass, conversion.dst.main); });
  return recipe + (next != end ? recipeOf(graph, *next) : std::to_string(conversion.dst.main.layout.bits));
}

/// Whether another output is made in the same way. Only one could be fused, and it would round differently.
bool isMadeTwice(const Graph& graph, const Pass& conversion) {
  return std::ranges::any_of(graph.passes, [&](const Pass& other) {
    return &other != &conversion && converts(other, conversion.src.main) &&
           recipeOf(graph, other) == recipeOf(graph, conversion);
  });
}

bool fuseIntoStore(Graph& graph, const Pass& conversion) {
  const Plane& link = conversion.src.main;
  if (link.age != 0 || isMadeTwice(graph, conversion))
    return false;
  const bool shared = countReads(graph, link.buffer) != 1;
  const bool plainCopy = conversion.onStore.empty() && !conversion.src.chroma && !conversion.dst.chroma &&
                         conversion.writes.empty();
  for (Pass& producer : graph.passes) {
    if (producer.lag != conversion.lag || producer.work.points || !canMoveInto(graph, conversion, producer))
      continue;
    if (conversion.src.chroma && (shared || !canJoinChroma(graph, conversion, producer)))
      continue;
    // A pass can keep one plane, from before its functions.
    if (shared && (producer.dst.chroma || !producer.onStore.empty() || writesPlane(producer, kKept)))
      continue;
    // Its halved copy is made after its functions, so none may follow.
    if (writesPlane(producer, Pass::kHalved))
      continue;
    const Plane before = producer.dst.main;
    if (producer.dst.main.buffer == link.buffer && !producer.dst.chroma) {
      producer.onStore = joined(producer.onStore, conversion.onStore);
      producer.dst = conversion.dst;
      if (conversion.src.chroma)
        producer.src.chroma = conversion.src.chroma;
    } else if (producer.dst.main.buffer == link.buffer && plainCopy) {
      producer.dst.main = conversion.dst.main;
    } else if (producer.dst.chroma.buffer == link.buffer && plainCopy) {
      producer.dst.chroma = conversion.dst.main;
    } else {
      continue;
    }
    producer.writes = joined(producer.writes, conversion.writes);
    if (shared)
      producer.writes.push_back({kKept, before});
    producer.stages = joined(producer.stages, conversion.stages);
    return true;
  }
  return false;
}

bool fuseIntoLoad(Graph& graph, const Pass& conversion) {
  const Plane& link = conversion.dst.main;
  const auto absorbs = [&](const Pass& consumer) {
    const Plane& read = consumer.src.main;
    return consumer.fusesLoad && read.buffer == link.buffer && read.age == 0 &&
           consumer.lag == conversion.lag;
  };
  const auto consumers = std::ranges::count_if(graph.passes, absorbs);
  if (conversion.src.chroma || conversion.dst.chroma || !conversion.writes.empty() || consumers == 0 ||
      consumers != countReads(graph, link.buffer))
    return false;
  for (Pass& consumer : graph.passes) {
    if (!absorbs(consumer))
      continue;
    consumer.onLoad = joined(conversion.onStore, consumer.onLoad);
    consumer.src.main = conversion.src.main;
    consumer.stages = joined(conversion.stages, consumer.stages);
  }
  return true;
}

void removeConversions(Graph& graph, bool (*absorb)(Graph&, const Pass&)) {
  for (auto pass = graph.passes.begin(); pass != graph.passes.end();)
    pass = pass->onlyConverts() && absorb(graph, *pass) ? graph.passes.erase(pass) : pass + 1;
}

}  // namespace

void prune(Graph& graph) {
  std::vector<bool> needed;
  for (const BufferSpec& buffer : graph.buffers)
    needed.push_back(buffer.role != BufferSpec::Role::Working);
  const auto isNeeded = [&](const Pass& pass) {
    const std::vector<NamedPlane> outputs = pass.outputs();
    return std::any_of(outputs.begin(), outputs.end(),
                       [&](const auto& out) { return needed[out.plane.buffer]; });
  };
  // A pass may read what a later one wrote for the frame before, so one sweep is not enough.
  for (std::vector<bool> before; before != needed;) {
    before = needed;
    std::for_each(graph.passes.rbegin(), graph.passes.rend(), [&](const Pass& pass) {
      for (const NamedPlane& input : isNeeded(pass) ? pass.inputs() : std::vector<NamedPlane>{})
        needed[input.plane.buffer] = true;
    });
  }
  std::erase_if(graph.passes, [&](const Pass& pass) { return !isNeeded(pass); });
}

void fuse(Graph& graph) {
  removeConversions(graph, fuseIntoStore);
  removeConversions(graph, fuseIntoLoad);
}

}  // namespace ispd
