#include "daemon/config/plain_text.h"

#include <algorithm>
#include <cstdint>

#include "isp/base/error.h"

namespace ispd::config {
namespace {

void appendUtf8(std::string& text, char32_t code) {
  const int followers = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const char32_t lead = followers ? 0xFF80 >> followers : 0;
  text += static_cast<char>(lead | code >> (6 * followers));
  for (int i = followers - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

// Not iconv, whose UTF-16 module small systems often leave out.
std::string fromUtf16(std::string_view bytes, bool bigEndian) {
  const auto unitAt = [&](size_t i) -> char32_t {
    return static_cast<uint8_t>(bytes[bigEndian ? i : i + 1]) << 8 |
           static_cast<uint8_t>(bytes[bigEndian ? i + 1 : i]);
  };
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    char32_t code = unitAt(i);
    if (const bool startsPair = (code & 0xFC00) == 0xD800; startsPair && i + 3 < bytes.size()) {
      i += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unitAt(i) & 0x3FF));
    }
    appendUtf8(text, code);
  }
  return text;
}

std::string toUtf8(std::string_view bytes) {
  // With no byte-order mark, the first character is ASCII, and its zero byte gives the order.
  if (bytes.size() >= 2 && (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0'))
    return fromUtf16(bytes, true);
  if (bytes.size() >= 2 && (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0'))
    return fromUtf16(bytes, false);
  return std::string(bytes);
}

}  // namespace

std::string plainText(std::string_view bytes, const std::string& name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string decoded = toUtf8(bytes);
  std::string_view rest = decoded;
  if (rest.find('\0') != std::string_view::npos)
    throw InputError("{}: not a text file; save it as UTF-8", name);
  if (rest.starts_with(kByteOrderMark))
    rest.remove_prefix(kByteOrderMark.size());

  std::string text;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    text.append(line.substr(0, line.find_last_not_of(" \t") + 1)).append("\n");
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest.size()));
  }
  return text;
}

}  // namespace ispd::config
