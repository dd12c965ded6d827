#include "daemon/cli/ctl_capture.h"
#include "daemon/cli/ctl_status.h"
#include "daemon/control/socket_path.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

using Json = nlohmann::json;

void status(ControlClient& client, const CtlOptions& options) {
  const Json reply = client.request({{"command", "status"}});
  fmt::print("{}", options.json ? reply.dump(2) + "\n" : statusText(reply));
}

void metrics(ControlClient& client, const CtlOptions& /*options*/) {
  fmt::print("{}", statusMetrics(client.request({{"command", "status"}})));
}

void get(ControlClient& client, const CtlOptions& options) {
  const Json reply = client.request({{"command", "get"}, {"key", options.arguments.front()}});
  fmt::print("{}\n", reply.at("value").get<std::string>());
}

void set(ControlClient& client, const CtlOptions& options) {
  Json values;
  for (const std::string& assignment : options.arguments) {
    const config::Setting setting = parseAssignment(assignment, "set");
    values[setting.key] = setting.value;
  }
  client.request({{"command", "set"}, {"values", values}});
}

void save(ControlClient& client, const CtlOptions& /*options*/) {
  log::info("saved in {}", client.request({{"command", "save"}}).at("file").get<std::string>());
}

void revert(ControlClient& client, const CtlOptions& options) {
  client.request({{"command", "revert"},
                  {"what", options.all        ? "all"
                           : options.lastSave ? "last_save"
                                              : "live"}});
}

void reload(ControlClient& client, const CtlOptions& /*options*/) {
  const Json reply = client.request({{"command", "reload"}});
  for (const Json& message : reply.value("overridden", Json::object()))
    log::warning("{}", message.get<std::string>());
  const auto waiting = reply.at("needs_restart").get<std::vector<std::string>>();
  if (waiting.empty())
    log::info("reloaded");
  else
    log::warning("reloaded, but a restart is needed for {}", join(waiting));
}

void focusAgain(ControlClient& client, const CtlOptions& /*options*/) {
  client.request({{"command", "focus"}});
}

struct Action {
  std::string_view name;
  void (*act)(ControlClient&, const CtlOptions&);
  std::string_view argument;  ///< Empty if it takes none; ends in dots if it takes many.
};

constexpr std::array<Action, 10> kActions{{{"status", status},
                                           {"get", get, "SECTION.PARAM"},
                                           {"set", set, "SECTION.PARAM=VALUE..."},
                                           {"save", save},
                                           {"revert", revert},
                                           {"reload", reload},
                                           {"focus", focusAgain},
                                           {"snapshot", takeSnapshot, "FILE.png|FILE.jpg|FILE.dng"},
                                           {"record", record, "FILE"},
                                           {"metrics", metrics}}};

const Action& findAction(const std::string& name) {
  for (const Action& action : kActions) {
    if (action.name == name)
      return action;
  }
  throw InputError("'ispd ctl' has no action '{}'; {}", name, suggest(name, ctlActions()));
}

void checkUsage(const Action& action, const CtlOptions& options) {
  const size_t given = options.arguments.size();
  if (action.argument.empty() && given > 0)
    throw InputError("'ispd ctl {}' takes no argument such as '{}'", action.name, options.arguments.front());
  if (!action.argument.empty() && (given == 0 || (given > 1 && !action.argument.ends_with("..."))))
    throw InputError("write 'ispd ctl {} {}'", action.name, action.argument);

  const auto onlyFor = [&](std::string_view owner, std::string_view option, bool present) {
    if (present && action.name != owner)
      throw InputError("{} is for 'ispd ctl {}' only", option, owner);
  };
  onlyFor("status", "--json", options.json);
  onlyFor("revert", "--last-save", options.lastSave);
  onlyFor("revert", "--all", options.all);
  onlyFor("record", "--frames", options.frames.has_value());
}

}  // namespace

std::vector<std::string> ctlActions() {
  std::vector<std::string> names;
  names.reserve(kActions.size());
  for (const Action& action : kActions)
    names.emplace_back(action.name);
  return names;
}

void ctl(const CtlOptions& options) {
  const Action& action = findAction(options.action);
  checkUsage(action, options);
  ControlClient client(options.socket ? *options.socket : socketPath(options.instance));
  action.act(client, options);
}

}  // namespace ispd::cli
