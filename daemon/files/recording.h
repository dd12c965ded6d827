#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "daemon/base/stream_info.h"
#include "daemon/config/config.h"
#include "daemon/files/frame_reader.h"
#include "daemon/files/input_file.h"
#include "daemon/files/output_file.h"

/// A source's frames with all that it takes to develop them again. docs/files.md has the format.
namespace ispd {

/// The file takes its name with the first frame, so that what was recorded outlasts a kill or a full disk.
class RecordingWriter {
public:
  /// `sections` is the list of that name in the reply to `describe`, and `stream` is as a Snapshot has it.
  /// Throws InputError if the path cannot be written.
  RecordingWriter(const std::string& path, const StreamInfo& stream, const nlohmann::json& sections);

  /// Throws Error if the frame is not of the stream's format.
  void add(const FrameView& frame);
  /// Throws Error, and leaves no file, if there were no frames.
  void finish();

private:
  OutputFile file_;
  FrameFormat format_;
  bool empty_ = true;
};

/// Whether two lists of sections agree in all that a recording keeps.
bool replayAlike(const nlohmann::json& sections, const nlohmann::json& others);

std::unique_ptr<FrameReader> makeRecordingReader(InputFile file);

/// The chain, motion and metering of a recording. For any other file, or a pipe, an empty configuration.
config::Config recordedConfig(const std::string& path);

}  // namespace ispd
