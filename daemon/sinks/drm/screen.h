#pragma once

#include <string>
#include <vector>

#include "daemon/sinks/drm/card.h"
#include "isp/base/geometry.h"

namespace ispd::drm {

/// "1920x1080", "1920x1080i" or "1920x1080@59.94". Empty for the screen's preferred mode.
struct ModeName {
  /// Throws InputError.
  static ModeName parse(const std::string& text);

  std::string name;
  std::optional<double> hertz;
};

struct Plane {
  Object object;
  std::vector<uint32_t> formats;

  bool isPrimary() const { return object.value("type") == DRM_PLANE_TYPE_PRIMARY; }
};

/// A connector with a screen on it, a mode, and the CRTC and planes that can drive it.
class Screen {
public:
  /// An empty `connector` is the first that has a screen. Changes nothing yet. Throws Error.
  Screen(std::shared_ptr<Card> card, const std::string& connector, const ModeName& mode);

  Card& card() const { return *card_; }
  const std::string& name() const { return name_; }
  Size size() const { return {mode_.hdisplay, mode_.vdisplay}; }
  const Object& crtc() const { return crtc_; }
  /// The primary plane comes first.
  const std::vector<Plane>& planes() const { return planes_; }

  /// Sets the mode, with whatever was on the screen turned off.
  Commit modeset() const;
  bool accepts(const Commit& commit) const;
  /// Applies a modeset, and remembers how to undo it. Throws Error.
  void show(const Commit& commit);
  /// Puts back what was there before the first show().
  void handBack();

  /// Throws Error if the screen has gone, or needs its mode set again.
  void checkLink() const;

private:
  void findCrtc(const drmModeRes& resources, const drmModeConnector& connector);
  void findPlanes(int crtcIndex);

  std::shared_ptr<Card> card_;
  std::string name_;
  Handle connectorReservation_;
  Handle crtcReservation_;
  Object connector_;
  Object crtc_;
  std::vector<Plane> planes_;
  drmModeModeInfo mode_{};
  Handle modeBlob_;
  Handle formerModeBlob_;
  std::optional<Commit> undo_;
};

}  // namespace ispd::drm
