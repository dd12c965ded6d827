#include <expat.h>

#include <memory>
#include <utility>

#include "daemon/sensors/lens_syntax.h"
#include "isp/base/error.h"

namespace ispd {
namespace {

/// Expat is C, so its handlers stop it rather than throw.
struct XmlTree {
  static constexpr size_t kDeepest = 16;

  std::string name;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser{XML_ParserCreate(nullptr),
                                                                      XML_ParserFree};
  std::vector<config::Element> open{1};
  std::string refusal;

  static XmlTree& of(void* self) { return *static_cast<XmlTree*>(self); }
  std::string place() const { return fmt::format("{}:{}", name, XML_GetCurrentLineNumber(parser.get())); }

  void refuse(std::string why) {
    refusal = std::move(why);
    XML_StopParser(parser.get(), XML_FALSE);
  }

  static void begin(void* self, const char* tag, const char** /*attributes*/) {
    of(self).open.push_back({config::Element::Kind::Map, tag, {}, of(self).place()});
    if (of(self).open.size() > kDeepest)
      of(self).refuse("it is nested too deeply");
  }

  static void text(void* self, const char* characters, int count) {
    of(self).open.back().text.append(characters, count);
  }

  static void end(void* self, const char* /*tag*/) {
    config::Element done = std::move(of(self).open.back());
    of(self).open.pop_back();
    const std::string words = std::exchange(done.text, {});
    if (done.children.empty()) {
      done.kind = config::Element::Kind::List;
      appendWords(done, words);
    }
    of(self).open.back().children.push_back(std::move(done));
  }

  /// Entities could make a small file large.
  static void doctype(void* self, const char* /*name*/, const char* /*system*/, const char* /*public*/,
                      int /*hasSubset*/) {
    of(self).refuse("it has a DOCTYPE");
  }
};

}  // namespace

config::Element parseOpenCvXml(std::string_view bytes, const std::string& name) {
  XmlTree tree{name};
  XML_Parser parser = tree.parser.get();
  XML_SetUserData(parser, &tree);
  XML_SetElementHandler(parser, XmlTree::begin, XmlTree::end);
  XML_SetCharacterDataHandler(parser, XmlTree::text);
  XML_SetStartDoctypeDeclHandler(parser, XmlTree::doctype);
  if (XML_Parse(parser, bytes.data(), static_cast<int>(bytes.size()), XML_TRUE) != XML_STATUS_OK)
    throw InputError("{}: not OpenCV's XML: {}", tree.place(),
                     tree.refusal.empty() ? XML_ErrorString(XML_GetErrorCode(parser)) : tree.refusal);
  return std::move(tree.open.front().children.front());
}

}  // namespace ispd
