#include "daemon/sinks/drm/screen.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "isp/base/error.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd::drm {
namespace {

using Connector = Owned<drmModeConnector, drmModeFreeConnector>;

std::string nameOf(const drmModeConnector& connector) {
  const char* type = drmModeGetConnectorTypeName(connector.connector_type);
  return fmt::format("{}-{}", type ? type : "Unknown", connector.connector_type_id);
}

double hertzOf(const drmModeModeInfo& mode) {
  const int fields = mode.flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1;
  return 1000.0 * mode.clock * fields / (mode.htotal * mode.vtotal);
}

/// The connectors of that name, or of any, that have a screen. Those that cannot tell come last.
std::vector<Connector> findScreens(const Card& card, const drmModeRes& resources, const std::string& name) {
  std::vector<std::string> names;
  std::vector<Connector> found;
  for (const uint32_t id : std::span(resources.connectors, resources.count_connectors)) {
    // Only the second call probes, which is slow and can make another screen flicker.
    Connector connector(drmModeGetConnectorCurrent(card.fd(), id));
    if (!connector)
      continue;
    names.push_back(nameOf(*connector));
    if (name.empty() || lowercase(name) == lowercase(names.back())) {
      connector.reset(drmModeGetConnector(card.fd(), id));
      found.push_back(std::move(connector));
    }
  }
  if (found.empty() && !name.empty())
    throw Error("{} has no connector '{}'; {}", card.node().path(), name, suggest(name, names));
  std::erase_if(found, [](const Connector& each) {
    return !each || each->connection == DRM_MODE_DISCONNECTED || each->count_modes == 0;
  });
  if (found.empty())
    throw Error("{}: no screen is plugged into {}", card.node().path(),
                name.empty() ? "any connector" : name);
  std::stable_partition(found.begin(), found.end(),
                        [](const Connector& each) { return each->connection == DRM_MODE_CONNECTED; });
  return found;
}

drmModeModeInfo findMode(const drmModeConnector& connector, const ModeName& wanted) {
  // The kernel lists the preferred mode first, and then the largest and fastest.
  const std::span modes(connector.modes, connector.count_modes);
  const drmModeModeInfo* best = nullptr;
  double leastError = 0.5;
  std::vector<std::string> names;
  for (const drmModeModeInfo& mode : modes) {
    const double error = wanted.hertz ? std::abs(hertzOf(mode) - *wanted.hertz) : 0;
    if ((wanted.name.empty() || wanted.name == mode.name) && error < leastError) {
      best = &mode;
      leastError = error;
    }
    std::string name = fmt::format("{}@{:.0f}", std::string_view(mode.name), hertzOf(mode));
    if (std::ranges::count(names, name) == 0)
      names.push_back(std::move(name));
  }
  if (!best)
    throw Error("the screen on {} has no mode {}{}; it has {}", nameOf(connector), wanted.name,
                wanted.hertz ? fmt::format("@{:g}", *wanted.hertz) : "", join(names));
  return *best;
}

}  // namespace

ModeName ModeName::parse(const std::string& text) {
  if (text.empty())
    return {};
  try {
    const size_t at = text.find('@');
    std::string size = lowercase(trim(text.substr(0, at)));
    const bool interlaced = size.ends_with('i');
    if (interlaced)
      size.pop_back();
    return {toString(parseSize(size)) + (interlaced ? "i" : ""),
            at == std::string::npos ? std::nullopt : std::optional(parseNumber(text.substr(at + 1)))};
  } catch (const InputError&) {
    throw InputError("'{}' is not a mode; write one such as 1920x1080 or 1920x1080@60", text);
  }
}

Screen::Screen(std::shared_ptr<Card> card, const std::string& connector, const ModeName& mode)
    : card_(std::move(card)) {
  const Owned<drmModeRes, drmModeFreeResources> resources(drmModeGetResources(card_->fd()));
  if (!resources)
    throw Error("{}: cannot list the connectors: {}", card_->node().path(), std::strerror(errno));
  for (const Connector& candidate : findScreens(*card_, *resources, connector)) {
    name_ = nameOf(*candidate);
    connectorReservation_ = card_->reserve(candidate->connector_id);
    if (!connectorReservation_)
      continue;
    connector_ = card_->object(candidate->connector_id);
    mode_ = findMode(*candidate, mode);
    modeBlob_ = card_->modeBlob(mode_);
    findCrtc(*resources, *candidate);
    return;
  }
  throw Error("{} is taken by another drm sink; give each its own connector", name_);
}

void Screen::findCrtc(const drmModeRes& resources, const drmModeConnector& connector) {
  const uint32_t possible = drmModeConnectorGetPossibleCrtcs(card_->fd(), &connector);
  // The one that drives it now, or else an idle one: other screens are left alone.
  for (const bool current : {true, false}) {
    for (int index = 0; index < resources.count_crtcs; ++index) {
      const Owned<drmModeCrtc, drmModeFreeCrtc> crtc(drmModeGetCrtc(card_->fd(), resources.crtcs[index]));
      if (!crtc || !(possible >> index & 1) ||
          (current ? crtc->crtc_id != connector_.value("CRTC_ID") : crtc->mode_valid != 0))
        continue;
      crtcReservation_ = card_->reserve(crtc->crtc_id);
      if (!crtcReservation_)
        continue;
      crtc_ = card_->object(crtc->crtc_id);
      // The kernel frees its own copy of the mode once we have replaced it.
      if (crtc->mode_valid)
        formerModeBlob_ = card_->modeBlob(crtc->mode);
      findPlanes(index);
      return;
    }
  }
  throw Error("{} cannot drive {} as well as its other screens; unplug one", card_->node().path(), name_);
}

void Screen::findPlanes(int crtcIndex) {
  const Owned<drmModePlaneRes, drmModeFreePlaneResources> list(drmModeGetPlaneResources(card_->fd()));
  for (uint32_t index = 0; list && index < list->count_planes; ++index) {
    const Owned<drmModePlane, drmModeFreePlane> plane(drmModeGetPlane(card_->fd(), list->planes[index]));
    if (plane && (plane->possible_crtcs >> crtcIndex & 1) &&
        (plane->crtc_id == 0 || plane->crtc_id == crtc_.id))
      planes_.push_back(
          {card_->object(plane->plane_id), {plane->formats, plane->formats + plane->count_formats}});
  }
  std::stable_partition(planes_.begin(), planes_.end(), std::mem_fn(&Plane::isPrimary));
  if (planes_.empty() || !planes_.front().isPrimary())
    throw Error("{} has no primary plane for {}", card_->node().path(), name_);
}

Commit Screen::modeset() const {
  Commit commit;
  commit.set(connector_, "CRTC_ID", crtc_.id);
  commit.choose(connector_, "link-status", "Good");
  commit.set(crtc_, "MODE_ID", modeBlob_.id());
  commit.set(crtc_, "ACTIVE", 1);
  for (const Plane& plane : planes_) {
    if (card_->object(plane.object.id).value("CRTC_ID") == crtc_.id) {
      commit.set(plane.object, "CRTC_ID", 0);
      commit.set(plane.object, "FB_ID", 0);
    }
  }
  return commit;
}

bool Screen::accepts(const Commit& commit) const {
  return commit.apply(*card_, DRM_MODE_ATOMIC_ALLOW_MODESET | DRM_MODE_ATOMIC_TEST_ONLY) == 0;
}

void Screen::show(const Commit& commit) {
  if (const int reason = commit.apply(*card_, DRM_MODE_ATOMIC_ALLOW_MODESET))
    throw Error("{}: cannot set the mode {}: {}", name_, toString(size()), std::strerror(reason));
  if (!undo_) {
    undo_.emplace();
    undo_->set(crtc_, "MODE_ID", formerModeBlob_.id());
  }
  undo_->addUndoOf(commit);
}

void Screen::handBack() {
  if (!undo_)
    return;
  // If this fails, removing our buffers blanks the screen, and the console returns when the card is closed.
  if (const int reason = undo_->apply(*card_, DRM_MODE_ATOMIC_ALLOW_MODESET))
    log::debug("{}: cannot restore the former picture: {}", name_, std::strerror(reason));
  undo_.reset();
}

void Screen::checkLink() const {
  const Connector connector(drmModeGetConnectorCurrent(card_->fd(), connector_.id));
  if (!connector || connector->connection == DRM_MODE_DISCONNECTED)
    throw Error("the screen on {} was unplugged", name_);
  if (card_->object(connector_.id).value("link-status") == DRM_MODE_LINK_STATUS_BAD)
    throw Error("the link to the screen on {} failed; check the cable", name_);
}

}  // namespace ispd::drm
