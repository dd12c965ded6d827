#include "tests/support/errors.h"
#include "tests/unit/service/serving.h"

namespace ispd::test {
namespace {

/// The fake device makes every output of the input's first pixel, which this hides.
const std::string kCornerMask = "[[[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]]]";

class Privacy : public Serving {
protected:
  void setMasks(const std::string& masks) { remote().set({{"privacy.masks", masks}}); }

  static int hiddenPixels(const std::shared_ptr<const Snapshot>& snapshot) {
    return static_cast<int>(std::ranges::count(snapshot->views.at(0).value().bytes, 0));
  }

  void saveByHand(const std::string& entry) const {
    std::filesystem::create_directories(folder / "state");
    std::ofstream(folder / "state/tuning.yaml") << "version: 1\nset:\n  " << entry << "\n";
  }
};

TEST_F(Privacy, MasksHoldFromTheFirstFrame) {
  for (const bool lends : {true, false}) {
    camera.lends = lends;
    start("stages: []\nprivacy: {masks: " + kCornerMask + "}");
    EXPECT_EQ(hiddenPixels(remote().watch({{View::Raw}})->next(30s)), 16 * 8);
    EXPECT_TRUE(shows(first, 0));
    stop();
  }
  EXPECT_FALSE(first.everShown[camera.scene]);
}

TEST_F(Privacy, ANewMaskStopsTheFramesThatAreOnTheirWay) {
  start();
  const std::shared_ptr<Watch> recording = remote().watch({{View::Raw}, 4});
  ASSERT_TRUE(eventually([&] { return recording->missed() > 0; }));
  // Now the sinks get the last frame again and again.
  camera.stalled = true;
  ASSERT_TRUE(keepsWriting(first));
  setMasks(kCornerMask);
  // One write may have begun.
  ASSERT_TRUE(eventually([&, begun = first.writes + 1] { return first.writes >= begun; }));
  first.everShown[camera.scene] = false;
  ASSERT_TRUE(keepsWriting(first));
  camera.stalled = false;
  EXPECT_EQ(hiddenPixels(recording->next(30s)), 16 * 8);
  EXPECT_TRUE(shows(first, 0));
  EXPECT_FALSE(first.everShown[camera.scene]);

  setMasks("[]");
  EXPECT_TRUE(shows(first, camera.scene));
}

TEST_F(Privacy, AChangeThatIsRefusedLiftsNoMaskEvenForAMoment) {
  start("stages: [{type: nlm, sigma: 5}]\ncompute: {shed_load: false}\nprivacy: {masks: " + kCornerMask +
        "}");
  // Only then is no build under way for a sink's format.
  ASSERT_TRUE(shows(first, 0) && shows(second, 0));
  ASSERT_TRUE(eventually([&] { return first.width == camera.width && second.width == camera.width; }));
  ASSERT_TRUE(keepsWriting(first) && keepsWriting(second));
  EXPECT_TRUE(failsWith([&] { setMasks("[[[0, 0], [1, 1]]]"); }, {"encloses nothing"}));
  device.compilerBroken = device.buildsHang = true;
  auto change = std::async(std::launch::async, [&] {
    remote().set({{"privacy.masks", "[]"}, {"nlm.search", "5"}});
  });
  EXPECT_TRUE(eventually([&] { return device.buildStuck.load(); }));
  EXPECT_TRUE(keepsWriting(first));
  device.buildsHang = false;
  EXPECT_TRUE(failsWith([&] { change.get(); }, {"does not build"}));
  EXPECT_TRUE(keepsWriting(first));
  EXPECT_FALSE(first.everShown[camera.scene]);
}

TEST_F(Privacy, SavedMasksGiveNoPictureInAnotherMode) {
  start();
  ASSERT_TRUE(shows(first, camera.scene));
  setMasks(kCornerMask);
  remote().save();
  stop();
  start();
  ASSERT_EQ(hiddenPixels(remote().watch({{View::Raw}})->next(30s)), 16 * 8);

  camera.present = false;
  ASSERT_TRUE(eventually([&] { return !camera.sensorOn; }));
  const uint64_t frames = remote().status().frames;
  camera.width = 48;
  camera.scene = 150;
  camera.present = true;
  ASSERT_TRUE(
      eventually([&] { return remote().status().lastError.find("drawn at 32x16") != std::string::npos; }));
  EXPECT_TRUE(keepsWriting(first));
  EXPECT_EQ(remote().status().frames, frames);
  remote().set({{"privacy.drawn_at", "auto"}});
  EXPECT_EQ(hiddenPixels(remote().watch({{View::Raw}})->next(30s)), 24 * 8);
  EXPECT_FALSE(first.everShown[camera.scene]);
}

TEST_F(Privacy, SavedMasksAreNeverLeftOut) {
  for (const char* key :
       {"privacy.mask", "privcy.masks", "Privacy.masks", "crop.masks", "masks", "privcy.msks"}) {
    saveByHand(std::string(key) + ": " + kCornerMask);
    EXPECT_TRUE(failsWith([&] { start(); }, {"tuning.yaml:3"})) << key;
  }
}

TEST_F(Privacy, NothingStartsWhileMasksMayBeOutOfReach) {
  for (const char* link : {"state", "cam.d"}) {
    // A disk that is not mounted, and a loop, which stops root too.
    for (const char* target : {"disk/ispd", link}) {
      std::filesystem::create_directory_symlink(target, folder / link);
      EXPECT_TRUE(failsWith([&] { start(); }, {link, "may hold privacy masks"})) << target;
      std::filesystem::remove(folder / link);
    }
  }
}

TEST_F(Privacy, GoingBackToTheFilesLiftsNoSavedMask) {
  const auto hidden = [&] { return hiddenPixels(remote().watch({{View::Raw}})->next(30s)); };
  const std::string yaml = "stages: []\nprivacy: {masks: [[[0.5, 0.5], [1, 0.5], [1, 1], [0.5, 1]]]}";
  saveByHand("privacy.masks: " + kCornerMask + "\n  exposure.mode: manual");
  start(yaml);
  ASSERT_EQ(hidden(), 16 * 8);
  remote().revert(Remote::Revert::All);
  EXPECT_EQ(SavedTuning(folder / "state/tuning.yaml").read().size(), 1);
  stop();
  start(yaml);
  EXPECT_EQ(hidden(), 2 * 16 * 8);

  setMasks("[]");
  remote().save();
  remote().revert(Remote::Revert::All);
  EXPECT_TRUE(SavedTuning(folder / "state/tuning.yaml").read().empty());
  EXPECT_EQ(hidden(), 16 * 8);
}

TEST_F(Privacy, AStageMayStillBeNamedPrivacy) {
  const std::string chain = "stages: [{type: tone, name: privacy, gain: 1}]\n";
  EXPECT_TRUE(failsWith([&] { start(chain + "privacy: {masks: " + kCornerMask + "}"); }, {"masks"}));
  EXPECT_TRUE(failsWith([&] { start("privacy: {masks: " + kCornerMask + "}\n" + chain); }, {"already used"}));
  start(chain + "set: {privacy.gain: 2}");
  remote().set({{"privacy.gain", "3"}});
  EXPECT_EQ(remote().watch({{View::Raw}})->next(30s)->digitalGain, 3);
}

TEST(FrameBuffers, AreWipedOnceTheyAreFree) {
  FrameBufferPool pool({PixelFormat::named("GREY"), {4, 4}}, 2);
  std::shared_ptr<FrameBuffer> held = pool.take();
  const std::array<std::span<uint8_t>, 2> bytes{held->pages->bytes(), pool.take()->pages->bytes()};
  bytes[0][5] = bytes[1][5] = 200;
  pool.wipe();
  EXPECT_EQ(bytes[0][5], 200);
  EXPECT_EQ(bytes[1][5], 0);
  held.reset();
  EXPECT_EQ(bytes[0][5], 0);
}

}  // namespace
}  // namespace ispd::test
