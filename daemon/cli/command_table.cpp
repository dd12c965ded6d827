#include "daemon/cli/command_table.h"

#include <cmath>

#include "daemon/cli/completion.h"
#include "isp/base/text.h"

namespace ispd::cli {
namespace {

using enum Option::Use;

template <typename Text>
Option::Take into(Text& text) {
  return [&text](const std::string& value) { text = value; };
}

Option::Take onto(Words& words) {
  return [&words](const std::string& value) { words.push_back(value); };
}

Option flag(const char* names, const char* help, bool& given, const char* excludes = "") {
  return {names, "", help, [&given](const std::string&) { given = true; }, Flag, excludes};
}

Option frames(const char* help, std::optional<uint64_t>& limit) {
  return {"--frames", "N", help, [&limit](const std::string& text) {
            constexpr double kMostFrames = 1e15;
            const double count = config::withOrigin("--frames", [&] { return parseNumber(text); });
            if (count < 1 || count > kMostFrames || count != std::floor(count))
              throw InputError("--frames: {} is not a whole number from 1 to {}", text, kMostFrames);
            limit = static_cast<uint64_t>(count);
          }};
}

Option completed(Option option, Words (*candidates)(const Typed&)) {
  option.candidates = candidates;
  return option;
}

}  // namespace

CommandTable::CommandTable()
    : commonOptions_{flag("-v,--verbose", "Say more", verbose_),
                     flag("-q,--quiet", "Print only warnings and errors", stream_.quiet)},
      commands_{withChainOptions(withStreamOptions(processCommand())),
                withChainOptions(withStreamOptions(runCommand())),
                ctlCommand(),
                withChainOptions(checkCommand()),
                devicesCommand(),
                withChainOptions(doctorCommand()),
                withChainOptions(inspectCommand()),
                withChainOptions(flowCommand()),
                withChainOptions(calibrateCommand()),
                tuneCommand(),
                withChainOptions(benchCommand()),
                referenceCommand()} {}

Command CommandTable::processCommand() {
  return {"process",
          "Run files through the pipeline.",
          {"photo.dng -o photo.png --before-after compare.png",
           "frames.raw --format SRGGB10P --size 1920x1080 -o video.y4m",
           "noisy.y4m -o clean.y4m --stages tnr,nlm --set nlm.strength=1.5", "in-%04d.dng -o - | ffplay -"},
          {{"INPUT", "", "A file, a sequence such as in-%04d.dng, or - for standard input",
            into(files_.input), Required},
           {"-o,--output", "FILE", "A .y4m, .png, .jpg, .pnm or headerless file, a sequence, or -",
            into(files_.output), Required},
           {"-c,--config", "FILE", "Take the chain from this configuration", into(chain_.configPath)}},
          [this] { process(files_, chain_, stream_); }};
}

Command CommandTable::runCommand() {
  return {"run",
          "Stream from a configuration's source to its sinks.",
          {"-c camera.yaml", "-c camera.yaml --frames 90 --timings"},
          {{"-c,--config", "FILE", "The configuration", into(chain_.configPath), Required},
           {"--socket", "PATH", "Where to listen for 'ispd ctl' and 'ispd tune'", into(stream_.socketPath)}},
          [this] { run(chain_, stream_); }};
}

Command CommandTable::ctlCommand() {
  return {"ctl",
          "Look at, change or record a running ispd.",
          {"status", "get nlm.strength", "set nlm.strength=1.5 tnr.motion=flow", "save", "snapshot now.dng",
           "record clip.ispd --frames 90"},
          {completed({"ACTION", "", "One of " + join(ctlActions()), into(ctl_.action), Required},
                     [](const Typed&) { return ctlActions(); }),
           completed({"ARGUMENTS", "", "A key to get, KEY=VALUE pairs to set, or a file to write",
                      onto(ctl_.arguments), Repeated},
                     ctlArguments),
           {"--instance", "NAME", "Which one, if several run", into(ctl_.instance)},
           {"--socket", "PATH", "The path that 'ispd run --socket' was given", into(ctl_.socket), Optional,
            "--instance"},
           flag("--json", "status: print JSON", ctl_.json),
           flag("--last-save", "revert: undo the last save too", ctl_.lastSave),
           flag("--all", "revert: go back to the configuration's files", ctl_.all, "--last-save"),
           frames("record: stop after this many frames, not at Ctrl-C", ctl_.frames)},
          [this] {
            ctl_.quiet = stream_.quiet;
            ctl(ctl_);
          }};
}

Command CommandTable::checkCommand() {
  return {"check",
          "Validate a configuration, and print the planned passes.",
          {"camera.yaml", "camera.yaml --set nlm.enabled=false"},
          {{"CONFIG", "FILE", "The configuration", into(chain_.configPath), Required}},
          [this] { check(chain_); }};
}

Command CommandTable::devicesCommand() {
  return {"devices",
          "List the compute devices, cameras, loopbacks and displays.",
          {"--print-config > camera.yaml"},
          {flag("--print-config", "Print a configuration for what is there", devices_.printConfig)},
          [this] { devices(devices_); }};
}

Command CommandTable::doctorCommand() {
  return {"doctor",
          "Test the compute device, the camera and the sinks.",
          {"-c camera.yaml", "-o report.txt"},
          {{"-c,--config", "FILE", "Try this configuration's devices, and not those that are found",
            into(chain_.configPath)},
           {"-o,--output", "FILE", "Also write a file for a bug report", into(doctor_.report)}},
          [this] { diagnose(doctor_, chain_); }};
}

Command CommandTable::inspectCommand() {
  return {
      "inspect",
      "Find a raw file's layout, levels and Bayer order.",
      {"frame.raw -o orders.png", "frame.raw --format SRGGB10 --size 1456x1088"},
      {{"RAW", "", "A raw file, or - for standard input", into(inspect_.input), Required},
       {"-o,--output", "SHEET.png", "Draw the frame in each of the four Bayer orders", into(inspect_.sheet)}},
      [this] { inspect(inspect_, chain_); }};
}

Command CommandTable::flowCommand() {
  return {
      "flow",
      "Measure the motion from one picture to another.",
      {"a.png b.png -o motion.flo --set motion.method=tvl1",
       "a.dng b.dng -o wheel.png --residual residual.png", "a.png b.png -o tracks.csv --points points.csv"},
      {{"A", "", "The picture that motion starts in; of a clip, the first frame", into(flow_.pictures[0]),
        Required},
       {"B", "", "The picture that it ends in", into(flow_.pictures[1]), Required},
       {"-o,--output", "FILE", "Middlebury .flo, a colour-wheel .png, or tracked points as .csv",
        into(flow_.output), Required},
       {"--points", "FILE.csv", "Track these points, one x,y a line, and not corners", into(flow_.points)},
       {"--residual", "FILE.png", "Save how badly each pixel's window matches", into(flow_.residual)}},
      [this] { flow(flow_, chain_); }};
}

Command CommandTable::calibrateCommand() {
  const auto setting = [this](const char* key) {
    return [this, key](const std::string& value) { calibrate_.settings.push_back({key, value}); };
  };
  return {
      "calibrate",
      "Measure a sensor's gain, or a dark frame, a flat field or a colour chart.",
      {"gain -c camera.yaml -o sensor.yaml", "dark -c camera.yaml -o sensor.yaml",
       "flat flat.raw --format SRGGB10P --size 1920x1080 -o sensor.yaml", "chart chart.dng -o sensor.yaml"},
      {{"SUBJECT", "gain|dark|flat|chart", "What to measure; take them in this order", setting("subject"),
        Required},
       {"INPUT", "", "A raw file or sequence; without it, the configuration's camera",
        into(calibrate_.input)},
       {"-o,--output", "SENSOR.yaml",
        "The profile, which is added to if it exists; hot pixels go into SENSOR.unit.yaml",
        into(calibrate_.output), Required},
       {"-c,--config", "FILE", "Take the camera, or a file's layout, from this configuration",
        into(chain_.configPath)},
       {"--corners", "X,Y,X,Y,X,Y,X,Y",
        "The centres of the corner patches, clockwise from dark skin, if the chart is not found",
        setting("--corners")},
       {"--temperature", "KELVIN", "Of the light on a flat field or chart; otherwise it is estimated",
        setting("--temperature")},
       {"--gain", "GAIN", "The analogue gain that a file was taken with, so that noise can be stored",
        setting("--gain")},
       frames("Average this many frames, not 16, or 4 for each gain", calibrate_.frames),
       {"--report", "FILE.png", "Where to draw the report, if not beside the profile",
        into(calibrate_.report)}},
      [this] { calibrate(calibrate_, chain_); }};
}

Command CommandTable::tuneCommand() {
  return {"tune",
          "Serve a page for tuning a running camera in a browser.",
          {"--instance front", "--listen 0.0.0.0:8642"},
          {{"--instance", "NAME", "Which service, if several run", into(tune_.instance)},
           {"--socket", "PATH", "The service's socket", into(tune_.socket), Optional, "--instance"},
           {"--listen", "HOST:PORT", "Where to serve, if not on 127.0.0.1:8642", into(tune_.listen)}},
          [this] { tune(tune_); }};
}

Command CommandTable::benchCommand() {
  return {
      "bench",
      "Measure device time per pass, and tell whether the frame rate holds.",
      {"-c cam.yaml --autotune",
       "--size 3840x2160 --stages black_level,white_balance,demosaic,color_matrix,tone",
       "--format GREY --stages nlm --json", "--flow --set motion.iterations=2"},
      {{"-c,--config", "FILE", "Measure this configuration's source, chain and sinks",
        into(chain_.configPath)},
       flag("--autotune", "Try launch configurations, and keep the fastest for later runs", bench_.autotune),
       frames("Time this many frames for each figure, not 0.3 s of them", bench_.frames),
       flag("--json", "Print JSON", bench_.json),
       flag("--flow", "Measure dense flow alone, at full resolution", bench_.flow),
       {"--write-kernels", "FOLDER", "Write each pass's source for offline compilers instead",
        into(bench_.kernelFolder)}},
      [this] { bench(chain_, bench_); }};
}

Command CommandTable::referenceCommand() {
  const auto instead = [this](const Option::Take& print) {
    return [this, print](const std::string& value) { printReference_ = [print, value] { print(value); }; };
  };
  return {.name = "reference",
          .summary = "Print the parameter reference as Markdown.",
          .options = {{"--schema", "", "Print a JSON Schema for configurations instead",
                       instead([](auto&) { schema(); }), Flag},
                      {"--man", "", "Print the man page instead", instead([this](auto&) { manPage(*this); }),
                       Flag},
                      {"--sensors", "FOLDER", "Write a profile of each known sensor instead",
                       instead(sensorProfiles)},
                      {"--complete", "LINE", "Print what can end this command line instead",
                       instead([this](auto& line) { complete(*this, line); })}},
          .action = [this] { printReference_(); },
          .listed = false};
}

Command CommandTable::withStreamOptions(Command command) {
  command.options.insert(
      command.options.end(),
      {frames("Stop after this many frames", stream_.frames),
       flag("--timings", "Print the device and the median time of each pass", stream_.timings),
       {"--before-after", "FILE.png", "Save the last frame, plain and processed, side by side",
        into(stream_.beforeAfterPath)}});
  return command;
}

Command CommandTable::withChainOptions(Command command) {
  const char* group = "Chain";
  const auto add = [&](Option option, Words (*candidates)(const Typed&) = nullptr) {
    option.group = group;
    command.options.push_back(completed(std::move(option), candidates));
  };
  add({"--stages", "A,B,C", "Run exactly these stages", into(chain_.stages)}, stageLists);
  add({"--set", "SECTION.PARAM=VALUE", "Set a parameter; may be repeated", onto(chain_.assignments),
       Repeated},
      assignments);
  add({"--sensor", "NAME|FILE", "A sensor's model, a profile, or a libcamera tuning file",
       into(chain_.sensor)},
      sensorNames);

  // The values stay text here, and are checked as those of a configuration are.
  std::vector<config::Setting>* settings = &chain_.compute;
  const auto setting = [&](const char* name, const char* key, const char* value, const char* help) -> Option {
    return {name, value, help, [=](const std::string& text) { settings->push_back({key, text, name}); }};
  };
  add(setting("--backend", "backend", "auto|opencl|cuda", "How to reach the compute device"));
  add(setting("--compute-device", "device", "NAME", "Part of a name from 'ispd devices'"));

  group = "Input without a header";
  settings = &chain_.source;
  add(setting("--format", "format", "NAME", "As V4L2 names it: SRGGB10P, SBGGR8, NV12, YUYV"), inputFormats);
  add(setting("--size", "size", "WxH", "In pixels"));
  add(setting("--stride", "stride", "BYTES", "From one row to the next, if rows are padded"));
  add(setting("--shift", "shift", "BITS", "Move samples right, if they sit high in the word"));
  add(setting("--offset", "offset", "BYTES", "Skip a header before the first frame of a file"));
  add(setting("--fps", "fps", "RATE", "30, 29.97 or 30000/1001"));

  group = "Output";
  settings = &chain_.everySink;
  add(setting("--out-format", "format", "NAME", "NV12, YU12, YUYV, RGB24, RGB48, RGBA, XRGB8888"),
      outputFormats);
  add(setting("--out-size", "size", "WxH", "Scale to this size"));
  add(setting("--matrix", "matrix", "bt601|bt709", "The YUV matrix"));
  add(setting("--range", "range", "limited|full", "The YUV range"));
  return command;
}

}  // namespace ispd::cli
