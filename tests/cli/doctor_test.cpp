#include "tests/cli/shell.h"

namespace ispd::test {
namespace {

/// It sees only the services that its own test starts.
class Doctor : public Shell {
protected:
  void configure(const std::string& source, const std::string& sinks) const {
    write("cam.yaml", fmt::format("version: 1\nsource: {}\nsinks: [{}]\n", source, sinks));
  }
  static std::string ispd(const std::string& words) { return "XDG_RUNTIME_DIR=$PWD ispd " + words; }

  static constexpr const char* kSimulated = "{type: simulated, size: 64x48}";
};

TEST_F(Doctor, FindsThatAllWorksAndLeavesRecordingsAndPipesAlone) {
  configure(kSimulated,
            "{type: file, path: out.y4m}, {type: file, name: stills, path: s%02d.png}, "
            "{type: file, name: pipe, path: pipe.y4m}");
  write("out.y4m", "a recording");
  write("s00.png", "a still");
  const std::string before = ok("mkfifo pipe.y4m; ls -A");
  EXPECT_TRUE(
      holds(ok(ispd("doctor -c cam.yaml")),
            {"works    configuration: cam.yaml", "works    chain: the picture is right",
             "works    source simulated: ", "64x48 SRGGB10 at 30.0 fps; exposure and gain act",
             "works    sink file: it takes 64x48", "works    sink stills: ", "skipped  sink pipe: "}));
  EXPECT_EQ(ok("ls -A"), before);
  EXPECT_EQ(read("out.y4m"), "a recording");
  EXPECT_EQ(read("s00.png"), "a still");
}

TEST_F(Doctor, TriesSharedSinksAndLeavesNoSocket) {
  configure(kSimulated,
            "{type: shared, name: main}, {type: shared, name: placed, socket: placed.stream}, "
            "{type: shared, name: astray, socket: absent/astray.stream}, {type: shared, name: a/b}");
  const std::string before = ok("mkdir tmp; find .");
  const Outcome outcome = sh("TMPDIR=$PWD/tmp " + ispd("doctor -c cam.yaml --compute-device absent"));
  EXPECT_TRUE(holds(outcome.out, {"works    sink main: it takes 64x48 NV12", "works    sink placed: ",
                                  "FAILS    sink astray: cannot listen on absent/astray.stream",
                                  "FAILS    sink a/b: ", "a shared sink's name has"}));
  EXPECT_EQ(ok("find ."), before);
}

TEST_F(Doctor, GoesOnAfterFailuresAndReportsThemWithNoSerialNumber) {
  configure("{type: v4l2, device: ./by-id/usb-Acme_Cam_SN12345678-video-index0}",
            "{type: loopback, device: ./cam.yaml}, {type: file, path: absent/out.y4m}");
  const Outcome outcome = sh(ispd("doctor -c cam.yaml --compute-device absent -o report.txt"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(holds(outcome.out, {"FAILS    chain: no compute device is named 'absent'",
                                  "FAILS    source v4l2: ", "'ispd devices' lists those that are",
                                  "FAILS    sink file: "}));
  EXPECT_TRUE(
      holds(outcome.err, {"can take minutes", "these fail: chain, source v4l2, sink loopback, sink file"}));
  const std::string report = read("report.txt");
  EXPECT_TRUE(holds(report, {"kernel: Linux", "FAILS    source v4l2", "source v4l2: device=./by-id/...",
                             "Compute devices", "# Media graphs"}));
  EXPECT_EQ(report.find("SN12345678"), std::string::npos);
}

TEST_F(Doctor, FindsWhatCheckRefuses) {
  const std::string doctor = "STATE_DIRECTORY=$PWD " + ispd("doctor -c cam.yaml --compute-device absent");
  configure(kSimulated, "");
  EXPECT_TRUE(holds(sh(doctor).out, {"FAILS    configuration: cam.yaml: no sink is enabled"}));
  configure("{type: v4l2, device: ./absent}", "{type: file, path: out.y4m}");
  EXPECT_TRUE(holds(sh(doctor).out, {"works    configuration: "}));
  EXPECT_TRUE(
      holds(sh(doctor + " --set focus.mode=sometimes").out, {"FAILS    configuration: ", "'sometimes'"}));

  configure(kSimulated, "{type: file, path: out.y4m}");
  write("tuning.yaml",
        "version: 1\nset: {privacy.masks: [[[0, 0], [1, 0], [1, 1]]], privacy.drawn_at: 32x32}\n");
  EXPECT_TRUE(holds(sh(doctor + " -o report.txt").out, {"FAILS    configuration: saved in"}));
  EXPECT_TRUE(holds(read("report.txt"), {"drawn_at=32x32"}));
  write("tuning.yaml", "set: [");
  EXPECT_TRUE(holds(sh(doctor).out, {"FAILS    saved tuning: ", "works    source simulated: "}));
  EXPECT_TRUE(fails(doctor + " -o tuning.yaml", {"would overwrite the configuration"}));
}

TEST_F(Doctor, GivesSinksTheFramesOfAFileAndLeavesAPipeUnread) {
  const std::string doctor = ispd("doctor -c cam.yaml --compute-device absent");
  write("in.pgm", "P5 32 16 255\n" + std::string(size_t{32} * 16, 'x'));
  configure("{type: file, path: in.pgm}", "{type: file, path: out.y4m}");
  EXPECT_TRUE(holds(sh(doctor).out, {"works    sink file: it takes 32x16 GREY"}));

  configure("{type: file, path: pipe, format: BayerRG10p, size: 64x48}", "{type: file, path: out.y4m}");
  EXPECT_TRUE(holds(sh("mkfifo pipe; " + doctor).out, {"works    configuration: ", "skipped  source file: ",
                                                       "works    sink file: it takes 64x48"}));
}

TEST_F(Doctor, AsksARunningServiceAndLeavesDevicesToIt) {
  write("live.yaml",
        fmt::format("version: 1\nsource: {}\nstages: []\nsinks: [{{type: file, path: out.y4m}}]\n",
                    "{type: simulated, size: 64x48, format: Y10}"));
  configure("{type: v4l2, device: ./absent}", "{type: loopback, device: ./absent}, {type: shared}");
  const std::string out =
      ok("export XDG_RUNTIME_DIR=$PWD XDG_STATE_HOME=$PWD; ispd run -q -c live.yaml & "
         "until ispd ctl status --json 2>&1 | grep -q '\"frames\": [1-9]'; do kill -0 $! || exit; sleep "
         "0.02; done; "
         "ispd doctor -c cam.yaml --compute-device absent; kill $! && wait $!");
  EXPECT_TRUE(holds(out, {"works    running ispd: ", "skipped  source v4l2: a running ispd",
                          "skipped  sink loopback: a running ispd", "skipped  sink shared: a running ispd"}));
}

TEST_F(Doctor, RefusesAReportThatWouldOverwriteSomething) {
  configure(kSimulated, "{type: file, path: out.y4m}");
  EXPECT_TRUE(fails(ispd("doctor -c cam.yaml -o cam.yaml"), {"overwrite the configuration"}));
  EXPECT_TRUE(fails(ispd("doctor -c cam.yaml -o out.y4m"), {"overwrite the other output"}));
  EXPECT_TRUE(fails(ispd("doctor -c cam.yaml -o absent/report.txt"), {"absent"}));
  write("lens.yaml", "a calibration");
  EXPECT_TRUE(fails(ispd("doctor -c cam.yaml -o lens.yaml"), {"overwrite a file that is no report"}));
  EXPECT_EQ(read("lens.yaml"), "a calibration");

  const std::string report = ispd("doctor -c cam.yaml -o report.txt --compute-device ");
  sh(fmt::format("touch report.txt; {0}first; {0}second", report));
  EXPECT_TRUE(holds(read("report.txt"), {"named 'second'"}));
}

}  // namespace
}  // namespace ispd::test
