#include "isp/pipeline/kernel_source.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <set>

#include "isp/base/error.h"
#include "isp/base/text.h"
#include "isp/pipeline/kernel_files.h"
#include "isp/pipeline/kernel_params.h"

namespace ispd {
namespace {

/// What a kernel may take for granted about a plane.
struct Promises {
  bool aligned = false;
  bool wholeBlocks = false;
  bool biasFolds = false;
};

Promises promisesOf(const Plane& plane, const Work& work, const LaunchConfig& config) {
  // CPUs gain nothing from them, and so need one kernel for every frame size.
  if (config.groupItems == 1)
    return {};
  const double foldedBias = plane.at.decodeBias - 0x1p23 * plane.at.decodeScale;
  return {.aligned = plane.aligned(),
          .wholeBlocks = !work.points && plane.size().width % 4 == 0 && plane.size().height % 2 == 0,
          .biasFolds = static_cast<float>(foldedBias) == foldedBias};
}

int halvings(int subsampling) {
  return std::countr_zero(static_cast<unsigned>(subsampling));
}

kernel::Geometry kernelGeometry(const Geometry& at) {
  return {.width = at.size.width,
          .height = at.size.height,
          .offset = at.offset,
          .stride = at.stride,
          .channel_gap = at.channelGap,
          .shift = at.shift,
          .decode_scale = at.decodeScale,
          .decode_bias = at.decodeBias,
          .encode_scale = at.encodeScale,
          .encode_bias = at.encodeBias};
}

std::string inCapitals(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name;
}

class SourceWriter {
public:
  void define(std::string_view name, int value) {
    source_.text += fmt::format("#define {} {}\n", name, value);
  }

  /// Appends a file, once, with its own includes expanded. #line keeps the compiler's log readable.
  void include(const std::string& name) {
    constexpr std::string_view kDirective = "#include \"";
    if (!included_.insert(name).second)
      return;
    source_.text += fmt::format("#line 1 \"{}\"\n", name);
    std::string_view rest = kernelFile(name);
    for (int number = 1; !rest.empty(); ++number) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      if (line.starts_with(kDirective)) {
        include(std::string(line.substr(kDirective.size(), line.rfind('"') - kDirective.size())));
        source_.text += fmt::format("#line {} \"{}\"\n", number + 1, name);
      } else {
        source_.text.append(line == "#pragma once" ? "" : line).push_back('\n');
      }
    }
  }

  void addBuffer(const std::string& name, const Plane& plane) {
    addArgument(fmt::format("GLOBAL uchar* RESTRICT {}_bytes", name), {plane.buffer, plane.age});
  }

  void addPlane(const std::string& name, const Plane& plane, Promises promises, bool twinned) {
    const Layout& layout = plane.layout;
    const std::string choice = twinned ? fmt::format("group_layer() ? {}{}_bytes : ", Pass::kTwin, name) : "";
    addBuffer(name, plane);
    addArgument(fmt::format("Geometry {}_at", name), {.value = KernelValue::fixed(kernelGeometry(plane.at))});
    addMember(
        "Plane " + name,
        fmt::format("{{{14}{0}_bytes, {0}_at, {{{1}, {2}, {3}, {4}, {{{5}, {6}, {7}}}, {8:d}, {9}, {10}, "
                    "{11:d}, {12:d}, {13:d}}}}}",
                    name, layout.channels, static_cast<int>(layout.packing), layout.bits, layout.step,
                    layout.positions[0], layout.positions[1], layout.positions[2], layout.planar,
                    halvings(layout.subsampling.width), halvings(layout.subsampling.height), promises.aligned,
                    promises.wholeBlocks, promises.biasFolds, choice));
    define("HAS_" + inCapitals(name), 1);
  }

  void addAbsentPlane(const std::string& name) { addMember("Plane " + name, "{0}"); }

  /// Returns the definition of a macro that gives each function's call, in order, to another.
  std::string addFunctions(const std::string& hook, std::span<const PixelFunction> functions) {
    std::string text = fmt::format("#define {}(APPLY)", inCapitals(hook));
    for (const PixelFunction& function : functions) {
      include(function.file + ".cl");
      const std::string name = fmt::format("{}_{}", hook, &function - functions.data());
      addShared(function.paramsType, name, {.value = function.params});
      if (function.table >= 0)
        addShared("GLOBAL const float*", name + "_table", {function.table});
      text += fmt::format(" \\\n  APPLY({}(pixel, coord, &pass->{}{}{}))", function.name, name,
                          function.table >= 0 ? fmt::format(", pass->{}_table", name) : "",
                          function.plane ? fmt::format(", pass->{}_plane", function.name) : "");
    }
    return text + "\n";
  }

  KernelSource finish(const Pass& pass, const std::string& hooks) && {
    source_.text += fmt::format(
        "#line 1 \"generated\"\n"
        "typedef struct {{\n  {};\n}} Pass;\n"
        "#define PASS_ARGUMENTS {}\n"
        "#define OPEN_PASS {{{}}}\n{}",
        join(members_, ";\n  "), join(arguments_), join(initialisers_), hooks);
    include("block.h");
    include(pass.kernel + ".cl");
    if (!pass.params.bytes().empty())
      source_.bindings.push_back({.value = pass.params});
    return std::move(source_);
  }

private:
  void addArgument(std::string declaration, Binding binding) {
    arguments_.push_back(std::move(declaration));
    source_.bindings.push_back(std::move(binding));
  }

  void addMember(std::string declaration, std::string initialiser) {
    members_.push_back(std::move(declaration));
    initialisers_.push_back(std::move(initialiser));
  }

  /// An argument that is a member of Pass as it stands.
  void addShared(const std::string& type, const std::string& name, Binding binding) {
    addArgument(type + " " + name, std::move(binding));
    addMember(type + " " + name, name);
  }

  KernelSource source_;
  std::set<std::string> included_;
  std::vector<std::string> arguments_;
  std::vector<std::string> members_;
  std::vector<std::string> initialisers_;
};

}  // namespace

KernelSource generateSource(const Pass& pass, const LaunchConfig& config) {
  SourceWriter writer;
  writer.define("LANES", config.lanes);
  writer.define("GROUP_ITEMS", config.groupItems);
  writer.define("TILE_WIDTH", config.tile.width);
  writer.define("TILE_HEIGHT", config.tile.height / config.pack);
  writer.define("BLOCK_ROWS", config.blockRows);
  writer.define("HALF", config.halfPrecision);
  writer.define("PACK", config.pack);
  writer.define("FEW_REGISTERS", config.fewRegisters);
  writer.define("HALO", pass.work.halo);
  writer.define("TILE_LAYERS", pass.work.layers);
  writer.define("ALL_AFFINE", std::ranges::all_of(pass.onStore, &PixelFunction::affine));
  for (const auto& [name, value] : pass.defines)
    writer.define(name, value);
  for (const char* header : {"dialect.h", "lanes.h", "memory.h", "plane.h"})
    writer.include(header);

  std::set<std::string> absent{"src", "src_chroma", "dst", "dst_chroma"};
  for (const std::vector<NamedPlane>& planes : {pass.inputs(), pass.outputs()}) {
    for (const NamedPlane& named : planes) {
      if (named.name.starts_with(Pass::kTwin))
        writer.addBuffer(named.name, named.plane);
      else
        writer.addPlane(named.name, named.plane, promisesOf(named.plane, pass.work, config), pass.twinned);
      absent.erase(named.name);
    }
  }
  for (const std::string& name : absent)
    writer.addAbsentPlane(name);

  std::string hooks = writer.addFunctions("on_load", pass.onLoad);
  const std::span onStore(pass.onStore);
  const size_t lastAffine = !onStore.empty() && onStore.back().affine ? 1 : 0;
  hooks += writer.addFunctions("on_store", onStore.first(onStore.size() - lastAffine));
  hooks += writer.addFunctions("on_store_last", onStore.last(lastAffine));
  return std::move(writer).finish(pass, hooks);
}

}  // namespace ispd
