#include "isp/pipeline/pass_order.h"

#include <algorithm>

namespace ispd {
namespace {

bool writesWhatIsUsed(const Pass& writer, const Pass& user) {
  const std::vector<NamedPlane> written = writer.outputs();
  const auto isWritten = [&](const NamedPlane& used) {
    return std::ranges::any_of(written, [&](const NamedPlane& output) {
      return output.plane.buffer == used.plane.buffer &&
             writer.lag + output.plane.age == user.lag + used.plane.age;
    });
  };
  return std::ranges::any_of(user.inputs(), isWritten) || std::ranges::any_of(user.outputs(), isWritten);
}

}  // namespace

std::vector<int> passesBefore(std::span<const Pass> passes, size_t index) {
  std::vector<int> before;
  for (size_t i = 0; i < index; ++i) {
    if (writesWhatIsUsed(passes[i], passes[index]) || writesWhatIsUsed(passes[index], passes[i]))
      before.push_back(static_cast<int>(i));
  }
  return before;
}

}  // namespace ispd
