#include "tests/drm/fake_card.h"

#include <drm_fourcc.h>
#include <fmt/core.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <fstream>

namespace ispd::test {
namespace {

/// The kernel's way with lists: fill the caller's array if it is long enough, and say how long the list is.
template <typename T>
void giveList(const std::vector<T>& list, uint64_t address, uint32_t& count) {
  if (count >= list.size())
    std::ranges::copy(list, reinterpret_cast<T*>(address));
  count = list.size();
}

template <typename T>
T& as(void* argument) {
  return *static_cast<T*>(argument);
}

}  // namespace

drmModeModeInfo makeMode(int width, int height, double hertz) {
  drmModeModeInfo mode{.clock = static_cast<uint32_t>(hertz * 2200 * 1125 / 1000),
                       .hdisplay = static_cast<uint16_t>(width),
                       .htotal = 2200,
                       .vdisplay = static_cast<uint16_t>(height),
                       .vtotal = 1125};
  fmt::format_to(mode.name, "{}x{}", width, height);
  return mode;
}

FakeCard::FakeCard() {
  for (const uint32_t index : {0, 1}) {
    objects[kConnector + index] = {{"CRTC_ID", 0}, {"link-status", DRM_MODE_LINK_STATUS_GOOD}};
    objects[kCrtc + index] = {{"MODE_ID", 0}, {"ACTIVE", 0}, {"OUT_FENCE_PTR", 0}};
    objects[kPrimary + index] = {{"type", DRM_PLANE_TYPE_PRIMARY}, {"zpos", 1}};
    planes[kPrimary + index] = {.formats = {DRM_FORMAT_XRGB8888}, .mustCoverScreen = true};
  }
  objects[kOverlay] = {
      {"type", DRM_PLANE_TYPE_OVERLAY}, {"zpos", 2}, {"COLOR_ENCODING", 0}, {"COLOR_RANGE", 0}};
  planes[kOverlay] = {.formats = {DRM_FORMAT_XRGB8888}};
  for (const auto& [id, abilities] : planes) {
    for (const char* name :
         {"CRTC_ID", "FB_ID", "SRC_X", "SRC_Y", "SRC_W", "SRC_H", "CRTC_X", "CRTC_Y", "CRTC_W", "CRTC_H"})
      objects[id][name] = 0;
  }

  screens[kConnector] = {makeMode(1280, 720, 60), makeMode(1280, 720, 59.94), makeMode(1280, 720, 50),
                         makeMode(640, 480, 60)};
  blobs_[kConsole] = screens[kConnector].back();
  frameBuffers[kConsole] = {.width = 640, .height = 480, .pixel_format = DRM_FORMAT_XRGB8888};
  objects[kConnector]["CRTC_ID"] = kCrtc;
  objects[kCrtc]["MODE_ID"] = kConsole;
  objects[kCrtc]["ACTIVE"] = 1;
  for (const auto& [name, value] : Values{{"CRTC_ID", kCrtc},
                                          {"FB_ID", kConsole},
                                          {"SRC_W", 640 << 16},
                                          {"SRC_H", 480 << 16},
                                          {"CRTC_W", 640},
                                          {"CRTC_H", 480}})
    objects[kPrimary][name] = value;
}

int FakeCard::control(unsigned long request, void* argument) {
  switch (request) {
  case DRM_IOCTL_SET_CLIENT_CAP:
  case DRM_IOCTL_MODE_DESTROYPROPBLOB:
    return 0;
  case DRM_IOCTL_AUTH_MAGIC:
    return hasOtherMaster ? EACCES : EINVAL;
  case DRM_IOCTL_MODE_GETRESOURCES: {
    auto& resources = as<drm_mode_card_res>(argument);
    giveList<uint32_t>({kConnector, kConnector + 1}, resources.connector_id_ptr, resources.count_connectors);
    giveList<uint32_t>({kCrtc, kCrtc + 1}, resources.crtc_id_ptr, resources.count_crtcs);
    return 0;
  }
  case DRM_IOCTL_MODE_GETCONNECTOR:
    describe(as<drm_mode_get_connector>(argument));
    return 0;
  case DRM_IOCTL_MODE_GETENCODER:
    as<drm_mode_get_encoder>(argument).possible_crtcs = 0b11;
    return 0;
  case DRM_IOCTL_MODE_GETCRTC: {
    auto& crtc = as<drm_mode_crtc>(argument);
    const uint64_t blob = objects.at(crtc.crtc_id).at("MODE_ID");
    crtc.mode_valid = blob != 0;
    if (crtc.mode_valid)
      crtc.mode = std::bit_cast<drm_mode_modeinfo>(blobs_.at(blob));
    return 0;
  }
  case DRM_IOCTL_MODE_GETPLANERESOURCES: {
    auto& list = as<drm_mode_get_plane_res>(argument);
    giveList<uint32_t>({kOverlay, kPrimary, kPrimary + 1}, list.plane_id_ptr, list.count_planes);
    return 0;
  }
  case DRM_IOCTL_MODE_GETPLANE: {
    auto& plane = as<drm_mode_get_plane>(argument);
    plane.crtc_id = objects.at(plane.plane_id).at("CRTC_ID");
    plane.possible_crtcs = plane.plane_id == kOverlay ? 0b11 : 1 << (plane.plane_id - kPrimary);
    giveList(planes.at(plane.plane_id).formats, plane.format_type_ptr, plane.count_format_types);
    return 0;
  }
  case DRM_IOCTL_MODE_OBJ_GETPROPERTIES: {
    auto& list = as<drm_mode_obj_get_properties>(argument);
    std::vector<uint32_t> ids;
    std::vector<uint64_t> values;
    for (const auto& [name, value] : objects.at(list.obj_id)) {
      ids.push_back(propertyId(name));
      values.push_back(value);
    }
    uint32_t room = list.count_props;
    giveList(ids, list.props_ptr, room);
    giveList(values, list.prop_values_ptr, list.count_props);
    return 0;
  }
  case DRM_IOCTL_MODE_GETPROPERTY:
    describe(as<drm_mode_get_property>(argument));
    return 0;
  case DRM_IOCTL_MODE_CREATEPROPBLOB: {
    auto& blob = as<drm_mode_create_blob>(argument);
    blobs_[blob.blob_id = nextId_++] = *reinterpret_cast<drmModeModeInfo*>(blob.data);
    return 0;
  }
  case DRM_IOCTL_MODE_CREATE_DUMB:
    allocate(as<drm_mode_create_dumb>(argument));
    return 0;
  case DRM_IOCTL_MODE_MAP_DUMB:
    as<drm_mode_map_dumb>(argument).offset = memory.at(as<drm_mode_map_dumb>(argument).handle);
    return 0;
  case DRM_IOCTL_MODE_DESTROY_DUMB:
    return memory.erase(as<drm_mode_destroy_dumb>(argument).handle) ? 0 : ENOENT;
  case DRM_IOCTL_MODE_ADDFB2:
    as<drm_mode_fb_cmd2>(argument).fb_id = nextId_;
    frameBuffers[nextId_++] = as<drm_mode_fb_cmd2>(argument);
    return 0;
  case DRM_IOCTL_MODE_RMFB:
    return frameBuffers.erase(as<uint32_t>(argument)) ? 0 : ENOENT;
  case DRM_IOCTL_MODE_ATOMIC:
    return commit(as<drm_mode_atomic>(argument));
  default:
    return ENOTTY;
  }
}

std::vector<uint8_t> FakeCard::shown(uint32_t plane, int colorPlane, int x, int y, int count) const {
  const drm_mode_fb_cmd2& buffer = frameBuffers.at(objects.at(plane).at("FB_ID"));
  std::ifstream file(path(), std::ios::binary);
  file.seekg(memory.at(buffer.handles[colorPlane]) + buffer.offsets[colorPlane] +
             y * buffer.pitches[colorPlane] + x);
  std::vector<uint8_t> bytes(count);
  file.read(reinterpret_cast<char*>(bytes.data()), count);
  return bytes;
}

std::string FakeCard::mode(uint32_t crtc) const {
  const drmModeModeInfo& mode = blobs_.at(objects.at(crtc).at("MODE_ID"));
  return fmt::format("{}x{}@{:.4g}", mode.hdisplay, mode.vdisplay,
                     1000.0 * mode.clock / mode.htotal / mode.vtotal);
}

void FakeCard::refresh() {
  if (pendingFlip_)
    eventfd_write(pendingFlip_.get(), 1);
  pendingFlip_.reset();
}

uint32_t FakeCard::propertyId(const std::string& name) {
  if (std::ranges::count(propertyNames_, name) == 0)
    propertyNames_.push_back(name);
  return std::ranges::find(propertyNames_, name) - propertyNames_.begin();
}

void FakeCard::describe(drm_mode_get_connector& connector) {
  const std::vector<drmModeModeInfo>& modes = screens[connector.connector_id];
  connector.connector_type = DRM_MODE_CONNECTOR_HDMIA;
  connector.connector_type_id = connector.connector_id - kConnector + 1;
  connector.connection = modes.empty() ? DRM_MODE_DISCONNECTED : DRM_MODE_CONNECTED;
  giveList(modes, connector.modes_ptr, connector.count_modes);
  giveList<uint32_t>({1}, connector.encoders_ptr, connector.count_encoders);
}

void FakeCard::describe(drm_mode_get_property& property) const {
  const std::map<std::string, std::vector<drm_mode_property_enum>> choices{
      {"COLOR_ENCODING", {{0, "ITU-R BT.709 YCbCr"}, {kBt601, "ITU-R BT.601 YCbCr"}}},
      {"COLOR_RANGE", {{0, "YCbCr full range"}, {kLimited, "YCbCr limited range"}}},
      {"link-status", {{DRM_MODE_LINK_STATUS_GOOD, "Good"}, {DRM_MODE_LINK_STATUS_BAD, "Bad"}}}};
  const std::string& name = propertyNames_.at(property.prop_id);
  name.copy(property.name, sizeof property.name - 1);
  if (choices.contains(name)) {
    property.flags = DRM_MODE_PROP_ENUM;
    giveList(choices.at(name), property.enum_blob_ptr, property.count_enum_blobs);
  }
}

void FakeCard::allocate(drm_mode_create_dumb& buffer) {
  constexpr uint64_t kLargestPage = 65536;
  // Padded, and not zeroed, as video memory may be.
  buffer.pitch = buffer.width * buffer.bpp / 8 + 64;
  buffer.size = (buffer.pitch * buffer.height / kLargestPage + 1) * kLargestPage;
  memory[buffer.handle = nextId_++] = std::exchange(fileSize_, fileSize_ + buffer.size);
  std::ofstream(path(), std::ios::binary | std::ios::app) << std::string(buffer.size, '\x55');
}

bool FakeCard::canShow(uint32_t plane, std::map<uint32_t, Values>& state) const {
  Values& values = state[plane];
  if (values["FB_ID"] == 0 || values["CRTC_ID"] == 0)
    return values["FB_ID"] == values["CRTC_ID"];
  const PlaneAbilities& abilities = planes.at(plane);
  const drm_mode_fb_cmd2& buffer = frameBuffers.at(values["FB_ID"]);
  const drmModeModeInfo& mode = blobs_.at(state[values["CRTC_ID"]]["MODE_ID"]);
  const bool isScaled =
      values["SRC_W"] >> 16 != values["CRTC_W"] || values["SRC_H"] >> 16 != values["CRTC_H"];
  const bool covers = values["CRTC_W"] == mode.hdisplay && values["CRTC_H"] == mode.vdisplay;
  return std::ranges::count(abilities.formats, buffer.pixel_format) > 0 &&
         values["SRC_W"] >> 16 <= buffer.width && values["SRC_H"] >> 16 <= buffer.height &&
         (abilities.scales || !isScaled) && (covers || !abilities.mustCoverScreen);
}

int FakeCard::commit(const drm_mode_atomic& request) {
  std::map<uint32_t, Values> state = objects;
  const auto* property = reinterpret_cast<const uint32_t*>(request.props_ptr);
  const auto* value = reinterpret_cast<const uint64_t*>(request.prop_values_ptr);
  for (uint32_t index = 0; index < request.count_objs; ++index) {
    Values& object = state.at(reinterpret_cast<const uint32_t*>(request.objs_ptr)[index]);
    for (uint32_t left = reinterpret_cast<const uint32_t*>(request.count_props_ptr)[index]; left > 0; --left)
      object.at(propertyNames_.at(*property++)) = *value++;
  }
  if (!std::ranges::all_of(planes, [&](const auto& plane) { return canShow(plane.first, state); }))
    return EINVAL;
  if (request.flags & DRM_MODE_ATOMIC_TEST_ONLY)
    return 0;

  const bool isFlip = request.flags == DRM_MODE_ATOMIC_NONBLOCK;
  if (isFlip && pendingFlip_)
    return EBUSY;
  refresh();
  ++(isFlip ? flips : modesets);
  for (const uint32_t crtc : {kCrtc + 0, kCrtc + 1}) {
    if (auto* fence = reinterpret_cast<int32_t*>(std::exchange(state[crtc]["OUT_FENCE_PTR"], 0))) {
      pendingFlip_.reset(eventfd(0, 0));
      *fence = dup(pendingFlip_.get());
    }
  }
  if (refreshesAtOnce)
    refresh();
  objects = state;
  return 0;
}

}  // namespace ispd::test
