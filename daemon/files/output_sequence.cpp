#include "daemon/files/output_sequence.h"

#include <fmt/core.h>

namespace ispd {

OutputSequence::OutputSequence(SequencePattern pattern) : pattern_(std::move(pattern)) {
  file();
}

OutputSequence::~OutputSequence() {
  for (uint64_t number = committed_; number < ended_; ++number)
    OutputFile::discardSetAside(pattern_.path(number), hiddenName(number));
}

OutputFile& OutputSequence::file() {
  return file_ ? *file_ : file_.emplace(pattern_.path(ended_), hiddenName(ended_));
}

void OutputSequence::endFile() {
  file().setAside();
  file_.reset();
  ++ended_;
}

void OutputSequence::commit() {
  for (; committed_ < ended_; ++committed_)
    OutputFile::commitSetAside(pattern_.path(committed_), hiddenName(committed_));
}

std::string OutputSequence::hiddenName(uint64_t number) const {
  return fmt::format("{}-{}", hiddenStem_, number);
}

}  // namespace ispd
