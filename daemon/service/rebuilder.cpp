#include "daemon/service/rebuilder.h"

#include "isp/base/log.h"

namespace ispd {

Rebuilder::Rebuilder(Processor& processor, Variants& variants, Controller& controller,
                     PlanExtender extendPlan)
    : processor_(processor),
      variants_(variants),
      controller_(controller),
      extendPlan_(std::move(extendPlan)) {}

void Rebuilder::startIfNeeded(const Recipe& recipe) {
  if (processor_.building() || processor_.serves(recipe))
    return;
  ViewOutputs views;
  Plan plan = planOf(*variants_.active(), recipe, views);
  processor_.startBuild(recipe, std::move(plan), views);
}

bool Rebuilder::finish(const Processor::Delivery& deliver) try {
  processor_.takeBuild(deliver);
  return true;
} catch (const Error& error) {
  if (goOnWithoutBuild(error))
    return false;
  const bool forThisChange = processor_.buildRecipe().shape == variants_.wanted()->shape;
  if (!forThisChange || !controller_.answer(variants_.wanted(), error.what()))
    throw;
  return false;
}

void Rebuilder::precompileVariants(const Recipe& recipe) {
  if (processor_.building() || processor_.precompiling())
    return;
  std::vector<Plan> plans;
  for (const Setup& setup : variants_.takeUncompiled()) {
    ViewOutputs views;
    plans.push_back(planOf(setup, recipe, views));
  }
  if (!plans.empty())
    processor_.precompile(std::move(plans));
}

Plan Rebuilder::planOf(const Setup& setup, const Recipe& recipe, ViewOutputs& views) const {
  PlannedChain chain = setup.plan();
  for (const OutputFormat& format : recipe.outputs)
    chain.plan.addOutput(format);
  views = addViews(chain, recipe.input, recipe.views);
  if (extendPlan_)
    extendPlan_(chain.plan, recipe.input, chain.stages);
  return std::move(chain.plan);
}

/// A preview, or a step to shed load, is not worth the stream.
bool Rebuilder::goOnWithoutBuild(const Error& error) {
  const Recipe* running = processor_.recipe();
  const Recipe& failed = processor_.buildRecipe();
  if (!running || running->input != failed.input || running->outputs != failed.outputs)
    return false;
  if (running->shape == failed.shape) {
    controller_.watchers().refuse(failed.views & ~running->views, error.what());
    if ((failed.views & ~running->views).none())
      processor_.makeDoFor(failed);
  } else if (failed.shape != variants_.wanted()->shape) {
    variants_.stopShedding();
  } else {
    return false;
  }
  log::warnOnce("{}; going on with the pipeline as it is", error.what());
  controller_.updateStatus([&](ServiceStatus& status) { status.lastError = error.what(); });
  return true;
}

}  // namespace ispd
