#include "daemon/config/section.h"

#include <algorithm>

#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd::config {
namespace {

/// Far more than any section has, and few enough to search one by one.
constexpr size_t kMostSettings = 256;

/// "64,5" could be one number or two.
void refuseDecimalComma(std::string_view text) {
  if (std::count(text.begin(), text.end(), ',') == 1 &&
      text.find_first_not_of("0123456789,") == std::string_view::npos)
    throw InputError("'{}' is ambiguous; write decimals with a point, and lists in brackets", text);
}

}  // namespace

bool Setting::mayBeLeftOut() const {
  // Under a misspelt key, masks can still be told by their form.
  return layer == kSavedLayer && !lowercase(key).starts_with("privacy") && !key.ends_with("masks") &&
         !value.starts_with("[[[");
}

const Setting* Section::find(std::string_view key) const {
  const auto found =
      std::find_if(settings.begin(), settings.end(), [&](const Setting& own) { return own.key == key; });
  return found == settings.end() ? nullptr : &*found;
}

void Section::set(Setting setting) {
  const Setting* replaced = find(setting.key);
  if (replaced && replaced->layer > setting.layer)
    return;
  if (replaced && replaced->origin != kLiveOrigin && setting.origin == kLiveOrigin)
    replacedByLive.push_back(*replaced);
  std::erase_if(settings, [&](const Setting& old) { return old.key == setting.key; });
  if (settings.size() == kMostSettings)
    throw InputError("{}: too many keys in one section; the limit is {}", setting.origin, kMostSettings);
  settings.push_back(std::move(setting));
}

Section Section::asSaved() const {
  Section saved{type, name, origin, replacedByLive};
  for (const Setting& setting : settings) {
    if (setting.origin != kLiveOrigin)
      saved.set(setting);
  }
  return saved;
}

void Section::applyTo(const Params& params) const {
  for (const Setting& setting : settings) {
    const std::string place = fmt::format("{}: {}", setting.origin, label());
    // Since the save, the source or the stage of this name may have changed its type.
    if (setting.mayBeLeftOut() && type != "privacy" &&
        std::ranges::count(params, setting.key, &Param::name) == 0) {
      log::warnOnce("{} has no key '{}'; leaving this value out", place, setting.key);
      continue;
    }
    const Param* param = withOrigin(place, [&] { return &findParam(params, setting.key); });
    withOrigin(fmt::format("{}.{}", place, setting.key), [&] {
      if (param->type() == Param::Type::Numbers)
        refuseDecimalComma(setting.value);
      param->set(setting.value);
    });
  }
}

}  // namespace ispd::config
