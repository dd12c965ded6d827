#include "daemon/sinks/frame_buffer.h"

#include <algorithm>
#include <cstring>

namespace ispd {

void FrameBuffer::assign(const FrameView& frame) {
  metadata = frame.metadata;
  uint8_t* target = pages->bytes().data();
  if (frame.bytes.data() == target)
    return;
  for (const PlaneLayout& plane : format.planes()) {
    for (size_t row = 0, start = plane.offset; row < size_t(plane.rows); ++row, start += plane.stride)
      std::memcpy(target + start, &frame.bytes[start], plane.rowBytes);
  }
}

FrameBufferPool::FrameBufferPool(const FrameFormat& format, size_t count) : format_(format) {
  while (members_.size() < count)
    add(std::make_shared<Pages>(format_.byteSize()));
}

FrameBufferPool::FrameBufferPool(const FrameFormat& format,
                                 const std::vector<std::shared_ptr<Pages>>& buffers)
    : format_(format) {
  for (const std::shared_ptr<Pages>& pages : buffers)
    add(pages);
}

void FrameBufferPool::add(std::shared_ptr<Pages> pages) {
  members_.emplace_back(std::make_shared<Member>())->frameBuffer = {format_, std::move(pages)};
}

bool FrameBufferPool::owns(const FrameBuffer& frameBuffer) const {
  return std::ranges::any_of(members_,
                             [&](const auto& member) { return &member->frameBuffer == &frameBuffer; });
}

std::shared_ptr<FrameBuffer> FrameBufferPool::take() {
  // Always the first that is free, so that the rest need never be touched.
  for (const std::shared_ptr<Member>& member : members_) {
    if (!member->taken.exchange(true)) {
      member->used = true;
      return {&member->frameBuffer, [member](FrameBuffer* /*frameBuffer*/) { member->giveBack(); }};
    }
  }
  return nullptr;
}

void FrameBufferPool::wipe() {
  for (const std::shared_ptr<Member>& member : members_) {
    member->stale = member->used.load();
    if (member->stale && !member->taken.exchange(true))
      member->giveBack();
  }
}

void FrameBufferPool::Member::giveBack() {
  // A wipe() that comes between the test and the release finds the buffer taken, so look again.
  do {
    if (stale.exchange(false))
      std::ranges::fill(frameBuffer.pages->bytes(), 0);
    taken = false;
  } while (stale && !taken.exchange(true));
}

}  // namespace ispd
