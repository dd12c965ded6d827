// Times ispd on the CPU beside OpenCV, in turns and on the same frames, from host memory to host memory.

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <opencv2/photo.hpp>
#include <opencv2/superres.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

#include "isp/base/error.h"
#include "isp/base/log.h"
#include "isp/pipeline/pipeline.h"
#include "isp/stages/registry.h"

namespace ispd {
namespace {

using Device = std::shared_ptr<compute::Device>;

Device openCpu() {
  for (const compute::DeviceInfo& info : compute::listDevices(compute::Backend::OpenCl).devices) {
    if (info.kind == compute::DeviceKind::Cpu)
      return compute::openDevice({compute::Backend::OpenCl, info.name});
  }
  throw Error("no OpenCL device for the CPU; install pocl-opencl-icd");
}

cv::Mat1b noisyWaves(Size size, double sigma) {
  cv::RNG random(1);
  cv::Mat1b picture(size.height, size.width);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x)
      picture(y, x) = cv::saturate_cast<uchar>(128 + 70 * std::sin(x / 9.0) * std::cos(y / 14.0) +
                                               random.gaussian(sigma));
  }
  return picture;
}

Pipeline greyPipeline(const Device& device, Size size, std::unique_ptr<Stage> stage) {
  Chain chain;
  chain.push_back({"stage", std::move(stage)});
  const PixelFormat& grey = PixelFormat::named("GREY");
  Plan plan({grey, size}, {}, std::move(chain));
  plan.addOutput({{grey, plan.picture().size}});
  return {device, std::move(plan)};
}

void runFrame(Pipeline& pipeline, const cv::Mat1b& frame) {
  std::copy_n(frame.data, frame.total(), pipeline.inputBuffer().data());
  pipeline.submit({});
  while (pipeline.pending())
    pipeline.receive();
}

void compare(const std::string& work, const std::function<void()>& ours,
             const std::function<void()>& theirs) {
  constexpr size_t kRounds = 7;
  std::array<std::array<double, kRounds>, 2> times{};
  for (size_t round = 0; round < kRounds; ++round) {
    for (size_t side = 0; side < 2; ++side) {
      const auto start = std::chrono::steady_clock::now();
      (side == 0 ? ours : theirs)();
      times[side][round] =
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
  }
  for (auto& side : times)
    std::sort(side.begin(), side.end());
  const double ourMs = times[0][kRounds / 2];
  const double theirMs = times[1][kRounds / 2];
  fmt::print("{:<44} {:>8.1f} {:>10.1f} {:>6.1f}\n", work, ourMs, theirMs, theirMs / ourMs);
}

void compareNlm(const Device& device, int patch, int search) {
  constexpr Size kSize{1920, 1080};
  constexpr int kSigma = 10;
  std::unique_ptr<Stage> nlm = createStage("nlm");
  nlm->set("sigma", std::to_string(kSigma));
  nlm->set("patch", std::to_string(patch));
  nlm->set("search", std::to_string(search));
  Pipeline pipeline = greyPipeline(device, kSize, std::move(nlm));
  const cv::Mat1b frame = noisyWaves(kSize, kSigma);
  cv::Mat result;
  compare(
      fmt::format("NLM, 1080p luma, patch {}, search {}", patch, search), [&] { runFrame(pipeline, frame); },
      [&] { cv::fastNlMeansDenoising(frame, result, kSigma, patch, search); });
}

/// An endless pan, to and fro, over a picture.
class Pan final : public cv::superres::FrameSource {
public:
  explicit Pan(Size size) : size_(size), scene_(noisyWaves({size.width + kTravel, size.height}, 4)) {}

  cv::Mat1b next() {
    const int left = std::abs(frame_++ % (2 * kTravel) - kTravel);
    return scene_(cv::Rect(left, 0, size_.width, size_.height)).clone();
  }

  void nextFrame(cv::OutputArray frame) override { next().copyTo(frame); }
  void reset() override { frame_ = 0; }

private:
  static constexpr int kTravel = 8;

  Size size_;
  cv::Mat1b scene_;
  int frame_ = 0;
};

void compareSuperres(const Device& device) {
  constexpr Size kSize{960, 540};
  constexpr int kRadius = 2;
  Pipeline pipeline = greyPipeline(device, kSize, createStage("superres"));
  Pan pan(kSize);
  const auto ours = [&] { runFrame(pipeline, pan.next()); };

  const cv::Ptr<cv::superres::SuperResolution> peer = cv::superres::createSuperResolution_BTVL1();
  peer->setScale(2);
  peer->setIterations(10);
  peer->setTemporalAreaRadius(kRadius);
  peer->setOpticalFlow(cv::superres::createOptFlow_Farneback());
  peer->setInput(cv::makePtr<Pan>(kSize));
  cv::Mat result;
  const auto theirs = [&] { peer->nextFrame(result); };

  // Fills both windows. OpenCV does so in its first call.
  for (int i = 0; i < 2 * kRadius; ++i)
    ours();
  theirs();
  compare("super-resolution, 540p to 1080p, 5 frames", ours, theirs);
}

}  // namespace
}  // namespace ispd

int main() try {
  cv::ocl::setUseOpenCL(false);
  const ispd::Device device = ispd::openCpu();
  fmt::print("OpenCV {} on {} threads; medians\n{:<44} {:>8} {:>10} {:>6}\n", CV_VERSION, cv::getNumThreads(),
             "work", "ispd ms", "OpenCV ms", "ratio");
  for (const auto& [patch, search] : {std::pair{3, 7}, {5, 11}, {7, 21}})
    ispd::compareNlm(device, patch, search);
  ispd::compareSuperres(device);
} catch (const std::exception& error) {
  ispd::log::write(ispd::log::Level::Error, error.what());
  return 1;
}
