#include "daemon/config/document.h"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "isp/base/error.h"

namespace ispd::config {
namespace {

constexpr size_t kMostBytes = size_t{1} << 20;
constexpr size_t kDeepestNesting = 16;
// These two hold after aliases are expanded.
constexpr size_t kMostValues = 100'000;
constexpr size_t kMostText = 4 * kMostBytes;

bool isDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

void checkKeys(const Element& map) {
  std::map<std::string_view, const Element*> seen;
  const Element* previous = nullptr;
  for (const Element& entry : map.children) {
    // Between braces, "gain: 1,5" is the entry "gain: 1" and a key "5" with no value.
    if (previous && entry.kind == Element::Kind::Empty && isDigits(entry.key) && !previous->text.empty())
      throw InputError("{}: {}: '{},{}' is not a number; write decimals with a point, not a comma",
                       entry.origin, previous->key, previous->text, entry.key);
    if (const auto [first, isNew] = seen.emplace(entry.key, &entry); !isNew)
      throw InputError("{}: duplicate key '{}', first given at {}; remove one", entry.origin, entry.key,
                       first->second->origin);
    previous = &entry;
  }
}

/// Replaces "<<" with those entries of the maps under it that `map` lacks.
void expandMergeKey(Element& map) {
  const auto entry =
      std::find_if(map.children.begin(), map.children.end(), [](const Element& n) { return n.key == "<<"; });
  if (entry == map.children.end())
    return;
  std::vector<Element> bases =
      entry->kind == Element::Kind::List ? std::move(entry->children) : std::vector{*entry};
  map.children.erase(entry);
  std::set<std::string> keys;
  for (const Element& own : map.children)
    keys.insert(own.key);
  for (Element& base : bases) {
    if (base.kind != Element::Kind::Map)
      throw InputError("{}: '<<' needs a map, or an alias of one", base.origin);
    for (Element& inherited : base.children) {
      if (keys.insert(inherited.key).second)
        map.children.push_back(std::move(inherited));
    }
  }
}

/// Builds the tree from the parser's events, so that a limit acts before the memory is taken.
class TreeBuilder : public YAML::EventHandler {
public:
  explicit TreeBuilder(const std::string& name) : name_(name) { root_.origin = name; }

  Element take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // A stray comma makes yaml-cpp 0.7 report empty documents for ever.
    if (std::exchange(documentStart_, mark.pos) == mark.pos)
      throw InputError("{}: not valid YAML: unexpected character", originOf(mark));
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    addLeaf({.origin = originOf(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    addLeaf({.kind = Element::Kind::Scalar, .text = value, .origin = originOf(mark)}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw InputError("{}: an alias cannot stand inside its own anchor", originOf(mark));
    chargeTree(found->second, open_.size(), originOf(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin({.kind = Element::Kind::List, .origin = originOf(mark)}, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin({.kind = Element::Kind::Map, .origin = originOf(mark)}, anchor);
  }
  void OnMapEnd() override {
    checkKeys(open_.back().element);
    expandMergeKey(open_.back().element);
    end();
  }

  std::string originOf(const YAML::Mark& mark) const {
    return mark.is_null() ? name_ : fmt::format("{}:{}", name_, mark.line + 1);
  }

private:
  struct Collection {
    Element element;
    YAML::anchor_t anchor;
    std::optional<Element> key;  ///< Waiting for its value.
  };

  void charge(const Element& element, size_t depth, const std::string& origin) {
    if (depth > kDeepestNesting)
      throw InputError("{}: nested too deeply; the limit is {} levels", origin, kDeepestNesting);
    text_ += element.key.size() + element.text.size();
    if (++values_ > kMostValues || text_ > kMostText)
      throw InputError("{}: too much data; with aliases expanded, the limits are {} values and {} MiB",
                       origin, kMostValues, kMostText >> 20);
  }

  void chargeTree(const Element& element, size_t depth, const std::string& origin) {
    charge(element, depth, origin);
    for (const Element& child : element.children)
      chargeTree(child, depth + 1, origin);
  }

  void addLeaf(Element element, YAML::anchor_t anchor) {
    charge(element, open_.size(), element.origin);
    add(std::move(element), anchor);
  }

  void begin(Element element, YAML::anchor_t anchor) {
    charge(element, open_.size(), element.origin);
    open_.push_back({std::move(element), anchor});
  }

  void end() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    add(std::move(done.element), done.anchor);
  }

  void add(Element element, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor)
      anchors_[anchor] = element;
    if (open_.empty()) {
      setRoot(std::move(element));
      return;
    }
    Collection& parent = open_.back();
    if (parent.key) {
      element.key = std::move(parent.key->text);
      element.origin = std::move(parent.key->origin);
      parent.key.reset();
    } else if (parent.element.kind == Element::Kind::Map) {
      if (element.kind != Element::Kind::Scalar)
        throw InputError("{}: expected a key before the colon or comma", element.origin);
      parent.key = std::move(element);
      return;
    }
    parent.element.children.push_back(std::move(element));
  }

  void setRoot(Element element) {
    if (element.kind == Element::Kind::Empty)
      return;
    if (root_.kind != Element::Kind::Empty)
      throw InputError("{}: a second document starts here; a file holds one", element.origin);
    root_ = std::move(element);
  }

  std::string name_;
  Element root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Element> anchors_;
  int documentStart_ = -1;
  size_t values_ = 0;
  size_t text_ = 0;
};

/// Slips of typing and pasting that the parser would misread, or blame on something else.
void checkLines(const std::string& bytes, const std::string& name) {
  using namespace std::string_view_literals;
  // The zero is the other half of a character in UTF-16.
  constexpr std::string_view kBlank = " \t\r\0"sv;
  if (bytes.find("\0\0\0"sv) != std::string::npos)
    throw InputError("{}: not a text file; save it as UTF-8", name);
  if (bytes.find('\r') != std::string::npos && bytes.find('\n') == std::string::npos)
    throw InputError("{}: lines end in CR alone; save the file with LF or CRLF", name);
  // JSON may be indented with tabs.
  const bool isJson = bytes.find('{') < bytes.find(':');
  std::istringstream lines(bytes);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const size_t indent = line.find_first_not_of(kBlank);
    if (indent == std::string::npos || line[indent] == '#')
      continue;
    if (!isJson && line.find('\t') < indent)
      throw InputError("{}:{}: indented with a tab, which YAML forbids; use spaces", name, number);
    if (line.find("\u00A0") < line.find_first_of("#'\""))
      throw InputError("{}:{}: a no-break space, as web pages have; use an ordinary one", name, number);
    if (line.starts_with("```"))
      throw InputError("{}:{}: a Markdown fence is not YAML; remove the line", name, number);
  }
}

}  // namespace

const Element* Element::find(std::string_view name) const {
  const auto found =
      std::find_if(children.begin(), children.end(), [&](const Element& child) { return child.key == name; });
  return found == children.end() ? nullptr : &*found;
}

Element parseDocument(std::string_view bytes, const std::string& name) {
  if (bytes.size() > kMostBytes)
    throw InputError("{}: too large; the limit is {} MiB", name, kMostBytes >> 20);
  const std::string text(bytes);
  checkLines(text, name);

  TreeBuilder builder(name);
  try {
    // The parser tells the encoding itself.
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError("{}: not valid YAML: {}", builder.originOf(error.mark), error.msg);
  }
  return builder.take();
}

Element readDocument(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(kMostBytes + 1, '\0');
  if (!file || file.read(bytes.data(), static_cast<std::streamsize>(bytes.size())).bad())
    throw InputError("cannot read {}: {}", path, std::strerror(errno));
  bytes.resize(file.gcount());
  return parseDocument(bytes, path);
}

std::string quote(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << text;
  return emitter.c_str();
}

}  // namespace ispd::config
