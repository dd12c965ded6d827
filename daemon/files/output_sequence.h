#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "daemon/files/output_file.h"
#include "daemon/files/paths.h"

namespace ispd {

/// Numbered files that take their names together in commit(), and leave no trace without it. Their hidden
/// names follow from their numbers, so any count of them takes the same memory.
class OutputSequence {
public:
  /// Opens the first file. Throws InputError if it cannot be written.
  explicit OutputSequence(SequencePattern pattern);
  OutputSequence(const OutputSequence&) = delete;
  OutputSequence& operator=(const OutputSequence&) = delete;
  ~OutputSequence();

  /// The file that is being written, which is the next one after endFile().
  OutputFile& file();
  void endFile();
  /// For the files that have been ended.
  void commit();

private:
  std::string hiddenName(uint64_t number) const;

  SequencePattern pattern_;
  std::string hiddenStem_ = OutputFile::newHiddenName();
  std::optional<OutputFile> file_;
  uint64_t ended_ = 0;
  uint64_t committed_ = 0;
};

}  // namespace ispd
