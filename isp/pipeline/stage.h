#pragma once

#include <span>

#include "isp/base/param.h"
#include "isp/image/lens_calibration.h"

namespace ispd {

class Planner;
struct ChainSettings;
struct FrameState;

/// A value for a parameter, as Param::set() reads it.
struct ParamValue {
  std::string name;
  std::string value;
};

/// One step of a chain. Its parameters are set first, plan() runs once, and prepare() runs for every frame.
class Stage : public Configurable {
public:
  /// Before plan(), lets the stage ask for the calibration that its parameters name.
  virtual void findLens(const LensLookup& /*lookup*/) {}

  /// Adds the stage's work. Throws InputError, saying why, if it cannot take the picture that reaches it.
  virtual void plan(Planner& planner) = 0;

  /// Tells the algorithms which controls the stage applies, and which the user has set. Runs for every frame.
  virtual void configure(ChainSettings& /*settings*/) const {}

  /// Works out a frame's kernel arguments, and records in `frame` what the stage does to the picture.
  virtual void prepare(FrameState& /*frame*/) {}

  /// Copies what prepare() carries from frame to frame. `old` is of the same class, and the earlier frames
  /// that this stage reads have come from it.
  virtual void takeOver(const Stage& /*old*/) {}

  /// Steps that trade quality for time, mildest first, for load shedding to take. Each is cheaper than the
  /// present settings. It is called after plan().
  virtual std::vector<ParamValue> cheaperSettings() const { return {}; }

  /// What each parameter that takes "auto" came to, on the last frame that was prepared.
  const std::vector<ParamValue>& resolved() const { return resolved_; }

protected:
  /// From plan() or prepare(), in the parameter's own units.
  void resolve(std::string_view name, std::string value);
  void resolve(std::string_view name, std::span<const float> numbers);
  void resolve(std::string_view name, double number);

private:
  std::vector<ParamValue> resolved_;
};

}  // namespace ispd
