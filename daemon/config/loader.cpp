#include "daemon/config/loader.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd::config {
namespace {

namespace fs = std::filesystem;
using Kind = Element::Kind;

constexpr int kVersion = 1;

void expectMap(const Element& element, std::string_view what) {
  if (element.kind != Kind::Map && element.kind != Kind::Empty)
    throw InputError("{}: {} needs 'key: value' entries, with a space after each colon", element.origin,
                     what);
}

/// The value in the form that --set takes.
std::string textOf(const Element& element) {
  if (element.kind == Kind::Map)
    throw InputError("{}: expected a value or a list, not 'key: value' entries; check the indentation",
                     element.origin);
  if (element.kind != Kind::List)
    return element.text;
  std::vector<std::string> items;
  items.reserve(element.children.size());
  for (const Element& item : element.children) {
    if (item.text.find(',') != std::string::npos)
      throw InputError("{}: '{}' is not a number; write decimals with a point, not a comma", item.origin,
                       item.text);
    items.push_back(textOf(item));
  }
  return fmt::format("[{}]", join(items));
}

Setting settingOf(const Element& entry, int layer) {
  if (entry.kind == Kind::Empty)
    throw InputError("{}: '{}' has no value; write 'key: value', or remove it", entry.origin, entry.key);
  return {entry.key, textOf(entry), entry.origin, layer};
}

/// A map, or just a type's name.
Section readTypedSection(const Element& element, int layer) {
  Section section{.type = lowercase(element.text), .origin = element.origin};
  if (element.kind == Kind::List)
    throw InputError("{}: expected a type or 'key: value' entries, not a list", element.origin);
  for (const Element& entry : element.children) {
    if (entry.key == "type")
      section.type = lowercase(settingOf(entry, layer).value);
    else
      section.set(settingOf(entry, layer));
  }
  return section;
}

void requireType(const Section& section) {
  if (section.type.empty())
    throw InputError("{}: 'type' is missing", section.origin);
}

std::vector<Section> readList(const Element& list, int layer) {
  if (list.kind != Kind::List)
    throw InputError("{}: '{}' needs a list; start each item with '- '", list.origin, list.key);
  if (list.children.size() > kLongestList)
    throw InputError("{}: too many {}; the limit is {}", list.origin, list.key, kLongestList);
  std::vector<Section> sections;
  for (const Element& item : list.children) {
    if (item.kind == Kind::Map && !item.find("type"))
      throw InputError("{}: 'type' is missing; write each item as {{type: NAME, key: value}}", item.origin);
    Section& section = sections.emplace_back(readTypedSection(item, layer));
    requireType(section);
    if (const Setting* name = section.find("name"))
      section.name = name->value;
    std::erase_if(section.settings, [](const Setting& setting) { return setting.key == "name"; });
  }
  return sections;
}

void mergeSource(Section& source, const Element& element, int layer) {
  const Section upper = readTypedSection(element, layer);
  // One type's settings mean nothing to another.
  if (!upper.type.empty() && upper.type != source.type) {
    if (!source.type.empty())
      source.settings.clear();
    source.type = upper.type;
    source.origin = upper.origin;
  }
  if (source.origin.empty())
    source.origin = upper.origin;
  for (const Setting& setting : upper.settings)
    source.set(setting);
}

/// A service has no working folder to speak of, so a file is first looked for beside the one that names it.
Setting readSensor(const Element& entry, int layer) {
  if (entry.kind != Kind::Scalar)
    throw InputError("{}: 'sensor' needs a name, such as imx219, or a profile's file", entry.origin);
  Setting sensor = settingOf(entry, layer);
  const fs::path beside = fs::path(entry.origin).parent_path() / sensor.value;
  if (std::error_code ignored; fs::is_regular_file(beside, ignored))
    sensor.value = beside;
  return sensor;
}

void checkVersion(const Element& element) {
  const std::string text = settingOf(element, 0).value;
  if (withOrigin(element.origin, [&] { return parseNumber(text); }) != kVersion)
    throw InputError("{}: version {} is not supported; this ispd reads version {}", element.origin, text,
                     kVersion);
}

/// Appends a map's entries, each keyed by `prefix` and its own key. Without a prefix, a map in it is a
/// section, as it is in what night changes.
void appendAddressed(std::vector<Setting>& settings, const Element& map, const std::string& prefix,
                     int layer) {
  constexpr std::string_view kNight = "day_night.night.";
  expectMap(map, fmt::format("'{}'", map.key));
  for (const Element& entry : map.children) {
    const bool emptySection =
        entry.kind == Kind::Empty && entry.key.find_first_of(".=:") == std::string::npos;
    const bool nests = prefix.empty() || prefix == kNight || prefix + entry.key + "." == kNight;
    if (nests && (entry.kind == Kind::Map || emptySection)) {
      appendAddressed(settings, entry, prefix + entry.key + ".", layer);
    } else {
      settings.push_back(settingOf(entry, layer));
      settings.back().key.insert(0, prefix);
    }
  }
}

class Merger {
public:
  void add(const Element& document) {
    expectMap(document, "a configuration");
    // First, because another version may have other keys.
    if (const Element* version = document.find("version"))
      checkVersion(*version);
    for (const Element& entry : document.children) {
      checkKey(entry);
      if (entry.kind != Kind::Empty)
        addEntry(entry);
    }
    if (layer_++ == 0 && !document.find("version"))
      throw InputError("{}: 'version' is missing; start the file with 'version: {}'", document.origin,
                       kVersion);
  }

  Config finish() {
    if (!config_.source.origin.empty())
      requireType(config_.source);
    checkNames();
    for (const Setting& setting : addressed_)
      config_.set(setting);
    return std::move(config_);
  }

private:
  void checkKey(const Element& entry) {
    std::vector<std::string> keys{"version", "sensor", "stages", "sinks", "set"};
    for (const Section* section : config_.fixedSections())
      keys.push_back(section->label());
    if (std::find(keys.begin(), keys.end(), entry.key) == keys.end())
      throw InputError("{}: unknown key '{}'; {}", entry.origin, entry.key, suggest(entry.key, keys));
  }

  void addEntry(const Element& entry) {
    if (entry.key == "source")
      mergeSource(config_.source, entry, layer_);
    else if (entry.key == "sensor")
      config_.sensor = readSensor(entry, layer_);
    else if (entry.key == "stages")
      config_.stages = readList(entry, layer_);
    else if (entry.key == "sinks")
      config_.sinks = readList(entry, layer_);
    else if (entry.key == "set")
      appendAddressed(addressed_, entry, "", layer_);
    else if (entry.key != "version")
      addFixed(entry);
  }

  /// Ahead of all that is addressed, so that `set:` wins wherever it stands in the file.
  void addFixed(const Element& entry) {
    std::vector<Setting> settings;
    if (entry.key == config_.dayNight.type)
      settings.push_back({"day_night.mode", "auto", entry.origin, kDefaultLayer});
    appendAddressed(settings, entry, entry.key + ".", layer_);
    for (const Setting& setting : settings)
      config_.set(setting);
  }

  void checkNames() {
    std::map<std::string, std::string> taken;
    for (const char* name : {"compute", "exposure", "motion", "source"})
      taken[name] = "the top level";
    // The other sections are younger, so their names stay free in a configuration that does not use them.
    for (const Section* section : config_.fixedSections()) {
      if (!section->settings.empty())
        taken[section->label()] = "the top level";
    }
    std::vector<Section> sections = config_.stages.value_or(std::vector<Section>{});
    sections.insert(sections.end(), config_.sinks.begin(), config_.sinks.end());
    for (const Section& section : sections) {
      if (section.name.find_first_of(".,= ") != std::string::npos)
        throw InputError("{}: the name '{}' must not hold a dot, comma, space or '='", section.origin,
                         section.name);
      if (!section.name.empty() && !taken.emplace(section.name, section.origin).second)
        throw InputError("{}: the name '{}' is already used at {}; choose another", section.origin,
                         section.name, taken[section.name]);
    }
  }

  Config config_;
  /// Keyed "section.param". They wait for the last layer, which may replace the lists.
  std::vector<Setting> addressed_;
  int layer_ = 0;
};

std::vector<std::string> dropInFiles(const std::string& path) {
  const fs::path folder = fs::path(path).replace_extension(".d");
  std::vector<std::string> files;
  std::error_code error;
  if (fs::is_symlink(folder, error) && !fs::exists(folder, error))
    throw InputError("the link {} leads nowhere, and its drop-ins may hold privacy masks", folder.string());
  if (!fs::is_directory(folder, error))
    return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    // Hidden files are editors' locks and copies.
    if (entry.path().filename().string().starts_with('.'))
      continue;
    const std::string extension = entry.path().extension();
    if (extension == ".yaml")
      files.push_back(entry.path());
    else if (lowercase(extension) == ".yaml" || lowercase(extension) == ".yml")
      log::warning("{} is not read; a drop-in's name ends in .yaml", entry.path().string());
  }
  if (error)
    throw InputError("cannot read {}: {}", folder.string(), error.message());
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

Config mergeLayers(const std::vector<Element>& documents) {
  Merger merger;
  for (const Element& document : documents)
    merger.add(document);
  return merger.finish();
}

std::vector<Setting> savedSettings(const Element& document) {
  const Element* version = document.find("version");
  if (!version)
    throw InputError("{}: 'version' is missing; remove the file to start from the configuration",
                     document.origin);
  checkVersion(*version);
  std::vector<Setting> settings;
  for (const Element& entry : document.children) {
    if (entry.key == "set")
      appendAddressed(settings, entry, "", kSavedLayer);
    else if (entry.key != "version" && entry.kind != Kind::Empty)
      throw InputError("{}: unknown key '{}'; saved values go under 'set:', indented", entry.origin,
                       entry.key);
  }
  for (Setting& setting : settings)
    setting.origin.insert(0, "saved in ");
  return settings;
}

Config load(const std::string& path) {
  std::vector<std::string> files = dropInFiles(path);
  files.insert(files.begin(), path);
  std::vector<Element> documents(files.size());
  std::transform(files.begin(), files.end(), documents.begin(), readDocument);
  Config config = mergeLayers(documents);
  config.files = std::move(files);
  return config;
}

}  // namespace ispd::config
