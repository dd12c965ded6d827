#pragma once

#include <linux/videodev2.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "isp/base/geometry.h"
#include "tests/support/fake_device.h"

namespace ispd::test {

/// A single-planar capture node with controls, whose frames arrive when the test says so.
class FakeCamera : public FakeDevice {
public:
  static constexpr uint32_t kBufferBytes = 1 << 16;

  struct Control {
    int64_t minimum = 0;
    int64_t maximum = 0;
    int64_t value = 0;
    bool isWide = false;
  };

  struct Frame {
    uint32_t sequence = 0;
    int64_t microseconds = 0;
    uint32_t flags = 0;
    uint32_t bytesUsed = kBufferBytes;
  };

  /// Fills the next queued buffer with the byte `fill`.
  void deliver(char fill, Frame frame) {
    const uint32_t index = queued.at(0);
    queued.pop_front();
    std::fstream(path()).seekp(index * kBufferBytes) << std::string(kBufferBytes, fill);
    done_.push_back({.index = index,
                     .type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
                     .bytesused = frame.bytesUsed,
                     .flags = frame.flags,
                     .timestamp = {frame.microseconds / 1'000'000, frame.microseconds % 1'000'000},
                     .sequence = frame.sequence});
  }

  int control(unsigned long request, void* argument) override {
    const auto call = [&]<typename T>(int (FakeCamera::*handler)(T&)) {
      return (this->*handler)(*static_cast<T*>(argument));
    };
    switch (request) {
    case VIDIOC_QUERYCAP:
      static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      return 0;
    case VIDIOC_ENUM_FMT:
      static_cast<v4l2_fmtdesc*>(argument)->pixelformat = fourcc;
      return static_cast<v4l2_fmtdesc*>(argument)->index == 0 ? 0 : EINVAL;
    case VIDIOC_ENUM_FRAMESIZES:
      return call(&FakeCamera::listSize);
    case VIDIOC_S_FMT:
      return call(&FakeCamera::setFormat);
    case VIDIOC_QUERY_EXT_CTRL:
      return call(&FakeCamera::queryControl);
    case VIDIOC_G_EXT_CTRLS:
      return call(&FakeCamera::getControl);
    case VIDIOC_S_EXT_CTRLS:
      return call(&FakeCamera::setControl);
    case VIDIOC_S_CTRL:
      return call(&FakeCamera::setPlainControl);
    case VIDIOC_REQBUFS:
      std::filesystem::resize_file(path(), static_cast<v4l2_requestbuffers*>(argument)->count * kBufferBytes);
      return isBusy ? EBUSY : 0;
    case VIDIOC_QUERYBUF:
      return call(&FakeCamera::queryBuffer);
    case VIDIOC_QBUF:
      queued.push_back(static_cast<v4l2_buffer*>(argument)->index);
      return 0;
    case VIDIOC_DQBUF:
      return call(&FakeCamera::dequeue);
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
      isStreaming = request == VIDIOC_STREAMON;
      return 0;
    default:
      return ENOTTY;
    }
  }

  uint32_t fourcc = V4L2_PIX_FMT_SRGGB10;
  std::vector<Size> sizes{{100, 80}, {40, 20}};
  std::map<uint32_t, Control> controls;
  /// If not 0, the control that sets the stride. Without one, rows are never padded.
  uint32_t strideControl = 0;
  bool isBusy = false;
  int streamError = 0;

  bool isStreaming = false;
  std::deque<uint32_t> queued;

private:
  int listSize(v4l2_frmsizeenum& entry) {
    if (entry.index >= sizes.size())
      return EINVAL;
    entry.type = V4L2_FRMSIZE_TYPE_DISCRETE;
    entry.discrete = {uint32_t(sizes[entry.index].width), uint32_t(sizes[entry.index].height)};
    return 0;
  }

  int setFormat(v4l2_format& format) {
    v4l2_pix_format& pix = format.fmt.pix;
    pix.bytesperline = std::max<uint32_t>(2 * pix.width, strideControl ? controls[strideControl].value : 0);
    pix.sizeimage = kBufferBytes;
    return 0;
  }

  int queryControl(v4l2_query_ext_ctrl& query) {
    if (!controls.contains(query.id))
      return EINVAL;
    const Control& known = controls[query.id];
    query.type = known.isWide ? V4L2_CTRL_TYPE_INTEGER64 : V4L2_CTRL_TYPE_INTEGER;
    query.minimum = known.minimum;
    query.maximum = known.maximum;
    return 0;
  }

  int getControl(v4l2_ext_controls& list) {
    list.controls->value64 = controls.at(list.controls->id).value;
    return 0;
  }

  int setControl(v4l2_ext_controls& list) {
    Control& known = controls.at(list.controls->id);
    const int64_t value = known.isWide ? int64_t{list.controls->value64} : int64_t{list.controls->value};
    if (value < known.minimum || value > known.maximum)
      return ERANGE;
    known.value = value;
    // As in a sensor's driver, the exposure must fit into the frame.
    if (list.controls->id == V4L2_CID_VBLANK)
      controls.at(V4L2_CID_EXPOSURE).maximum = sizes[0].height + value - 4;
    return 0;
  }

  int setPlainControl(v4l2_control& control) {
    controls.at(control.id).value = control.value;
    return 0;
  }

  int queryBuffer(v4l2_buffer& buffer) {
    buffer.m.offset = buffer.index * kBufferBytes;
    buffer.length = kBufferBytes;
    return 0;
  }

  int dequeue(v4l2_buffer& buffer) {
    if (streamError || done_.empty())
      return streamError ? streamError : EAGAIN;
    buffer = done_.front();
    done_.pop_front();
    return 0;
  }

  std::deque<v4l2_buffer> done_;
};

}  // namespace ispd::test
