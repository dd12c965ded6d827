#include "daemon/sinks/drm/frame_buffer.h"

#include <cstring>

namespace ispd::drm {

FrameBuffer::FrameBuffer(const Card& card, const PixelFormat& pixel, Size size) : format_{pixel, size} {
  const DeviceNode& node = card.node();
  drm_mode_create_dumb memory{.width = static_cast<uint32_t>(size.width),
                              .bpp = static_cast<uint32_t>(8 * pixel.step)};
  for (const PlaneLayout& plane : format_.planes())
    memory.height += plane.rows;
  node.control(DRM_IOCTL_MODE_CREATE_DUMB, &memory, "allocate a frame buffer");
  memory_ = {memory.handle, [&node](uint32_t handle) {
               drm_mode_destroy_dumb request{handle};
               node.tryControl(DRM_IOCTL_MODE_DESTROY_DUMB, &request);
             }};
  format_.stride = static_cast<int>(memory.pitch);

  drm_mode_fb_cmd2 layout{
      .width = memory.width, .height = static_cast<uint32_t>(size.height), .pixel_format = pixel.fourcc};
  for (int index = 0; const PlaneLayout& plane : format_.planes()) {
    layout.handles[index] = memory.handle;
    layout.pitches[index] = plane.stride;
    layout.offsets[index++] = plane.offset;
  }
  node.control(DRM_IOCTL_MODE_ADDFB2, &layout, "add a frame buffer");
  frameBuffer_ = {layout.fb_id, [&node](uint32_t id) { drmModeRmFB(node.fd(), id); }};

  drm_mode_map_dumb place{.handle = memory.handle};
  node.control(DRM_IOCTL_MODE_MAP_DUMB, &place, "map a frame buffer");
  mapping_ = std::make_unique<Mapping>(node, place.offset, memory.size);
  clear();
}

void FrameBuffer::draw(const FrameView& frame) {
  const std::vector<PlaneLayout> from = frame.format->planes();
  const std::vector<PlaneLayout> to = format_.planes();
  const size_t left = format_.pixel.rowBytes((size().width - frame.format->size.width) / 2);
  const size_t top = (size().height - frame.format->size.height) / 2;
  for (size_t plane = 0; plane < from.size(); ++plane) {
    const uint8_t* source = frame.bytes.data() + from[plane].offset;
    uint8_t* target = mapping_->bytes().data() + to[plane].offset + top * to[plane].stride + left;
    for (int row = 0; row < from[plane].rows; ++row, source += from[plane].stride, target += to[plane].stride)
      std::memcpy(target, source, from[plane].rowBytes);
  }
}

void FrameBuffer::clear() {
  constexpr uint8_t kBlackLuma = 16;
  constexpr uint8_t kGreyChroma = 128;
  const std::span<uint8_t> bytes = mapping_->bytes();
  if (format_.pixel.model == ColorModel::Rgb) {
    std::memset(bytes.data(), 0, bytes.size());
  } else if (format_.pixel.arrangement == Arrangement::SemiPlanar) {
    const size_t lumaBytes = format_.planes().back().offset;
    std::memset(bytes.data(), kBlackLuma, lumaBytes);
    std::memset(bytes.data() + lumaBytes, kGreyChroma, bytes.size() - lumaBytes);
  } else {
    for (size_t index = 0; index < bytes.size(); ++index)
      bytes[index] = index % 2 == 0 ? kBlackLuma : kGreyChroma;
  }
}

}  // namespace ispd::drm
