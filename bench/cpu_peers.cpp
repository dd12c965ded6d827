// Times ispd on the CPU beside OpenCV, in turns and on the same frames, from host memory to host memory.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/photo.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>

#include "bench/measure.h"
#include "bench/opencv_work.h"
#include "isp/base/error.h"
#include "isp/base/log.h"
#include "isp/base/scratch_folder.h"
#include "isp/base/text.h"
#include "isp/pipeline/pipeline.h"
#include "isp/stages/registry.h"

namespace ispd {
namespace {

using Device = std::shared_ptr<compute::Device>;

compute::DeviceInfo findCpu() {
  for (const compute::DeviceInfo& info : compute::listDevices(compute::Backend::OpenCl).devices) {
    if (info.kind == compute::DeviceKind::Cpu)
      return info;
  }
  throw Error("no OpenCL device for the CPU; install pocl-opencl-icd");
}

Pipeline greyPipeline(const Device& device, Size size, std::unique_ptr<Stage> stage) {
  Chain chain;
  chain.push_back({"stage", std::move(stage)});
  const PixelFormat& grey = PixelFormat::named("GREY");
  Plan plan({grey, size}, {}, std::move(chain));
  plan.addOutput({{grey, plan.picture().size}});
  return {device, std::move(plan)};
}

/// The frame starts in the pipeline's own buffer, where a source would put it.
double frameMs(Pipeline& pipeline, const cv::Mat& frame) {
  std::copy_n(frame.data, frame.total() * frame.elemSize(), pipeline.inputBuffer().data());
  return wallMs([&] {
    pipeline.submit({});
    while (pipeline.pending())
      pipeline.receive();
  });
}

void compare(const std::string& work, const std::function<double()>& ours,
             const std::function<void()>& theirs) {
  constexpr int kRounds = 11;
  // Each buffer in the pipeline's rings costs page faults the first time.
  for (int round = 0; round < 3; ++round)
    ours();
  theirs();
  std::vector<double> ourTimes;
  std::vector<double> theirTimes;
  for (int round = 0; round < kRounds; ++round) {
    ourTimes.push_back(ours());
    theirTimes.push_back(wallMs(theirs));
  }
  const double ourMs = median(ourTimes);
  const double theirMs = median(theirTimes);
  fmt::print("| {} | {:.1f} ms | {:.1f} ms | {:.1f} |\n", work, ourMs, theirMs, theirMs / ourMs);
}

/// Times the `ispd` beside this program on a clip that the page cache holds.
class FileDeveloper {
public:
  FileDeveloper(const cv::Mat& mosaic, const std::string& options, const std::string& device)
      : options_(split(options, ' ')) {
    options_.insert(options_.end(), {"-q", "--compute-device", device});
    std::ofstream clip(folder_ / "in.raw", std::ios::binary);
    clip.exceptions(std::ios::failbit | std::ios::badbit);
    for (int frame = 0; frame < kLongClip; ++frame)
      clip.write(mosaic.ptr<char>(), static_cast<std::streamsize>(mosaic.total() * mosaic.elemSize()));
  }

  /// The difference between two lengths of clip leaves out the program's start.
  double frameMs() const { return (runMs(kLongClip) - runMs(kShortClip)) / (kLongClip - kShortClip); }

private:
  static constexpr int kShortClip = 4;
  static constexpr int kLongClip = 20;

  double runMs(int frames) const {
    const std::string output = folder_ / "out.raw";
    std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe").replace_filename("ispd"),
                                   "process",
                                   folder_ / "in.raw",
                                   "-o",
                                   output,
                                   "--frames",
                                   std::to_string(frames)};
    words.insert(words.end(), options_.begin(), options_.end());
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    std::filesystem::remove(output);
    return wallMs([&] {
      pid_t child = 0;
      int status = 0;
      if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0 ||
          waitpid(child, &status, 0) < 0 || status != 0)
        throw Error("{} failed", join(words, " "));
    });
  }

  ScratchFolder folder_;
  std::vector<std::string> options_;
};

/// OpenCV gets the easier job: a bilinear demosaic, the curve at 8 bits, and planar chroma.
void compareDeveloping(const Device& device) {
  constexpr Size kSize{3840, 2160};
  constexpr float kWhite = 1023;
  constexpr float kBlack = 64;
  cv::Mat mosaic;
  noisyWaves(kSize, 4).convertTo(mosaic, CV_16U, 1.5, kBlack);

  Chain chain;
  for (const char* type : {"black_level", "white_balance", "demosaic", "color_matrix", "tone"})
    chain.push_back({type, createStage(type)});
  chain[1].stage->set("gains", "2,1.6");
  chain[4].stage->set("gain", "1");
  const Matrix3 colors{{{{1.6f, -0.4f, -0.2f}, {-0.3f, 1.5f, -0.2f}, {0, -0.5f, 1.5f}}}};
  SensorProfile sensor;
  sensor.blackLevel = {kBlack / kWhite, kBlack / kWhite, kBlack / kWhite, kBlack / kWhite};
  sensor.colorMatrices.entries = {{.value = colors}};
  Plan plan({PixelFormat::named("SRGGB10"), kSize}, sensor, std::move(chain));
  plan.addOutput({{PixelFormat::named("NV12"), kSize}});
  Pipeline pipeline(device, std::move(plan));

  const std::array gains{2.f, 1.f, 1.6f};
  constexpr int kUnitGain = 1000;
  const cv::Mat1w cell = cv::Mat(cv::Matx22f(gains[0], gains[1], gains[1], gains[2]) * kUnitGain);
  const cv::Mat gainMap = cv::repeat(cell, kSize.height / 2, kSize.width / 2);
  cv::Matx33f matrix;
  cv::Matx34f affine;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      matrix(row, column) = colors.rows[row][column] * kWhite / (kWhite - kBlack);
      affine(row, column) = matrix(row, column) * gains[column];
      affine(row, 3) -= kBlack * affine(row, column);
    }
  }
  cv::Mat1b curve(1, 256);
  for (int i = 0; i < curve.cols; ++i)
    curve(i) = cv::saturate_cast<uchar>(255 * std::pow(i / 255.0, 1 / 2.2));
  cv::Mat levelled;
  cv::Mat camera;
  cv::Mat linear;
  cv::Mat bytes;
  cv::Mat yuv;
  const auto ours = [&] { return frameMs(pipeline, mosaic); };
  const auto finish = [&] {
    linear.convertTo(bytes, CV_8U, 255 / kWhite);
    cv::LUT(bytes, curve, bytes);
    cv::cvtColor(bytes, yuv, cv::COLOR_RGB2YUV_I420);
  };
  const auto stepByStep = [&] {
    cv::subtract(mosaic, kBlack, levelled);
    cv::multiply(levelled, gainMap, levelled, 1.0 / kUnitGain);
    cv::cvtColor(levelled, camera, cv::COLOR_BayerBG2RGB);
    cv::transform(camera, linear, matrix);
    finish();
  };
  compare("4K RAW10 to NV12: black, gains, demosaic, matrix, tone", ours, stepByStep);
  const FileDeveloper files(
      mosaic,
      "--format SRGGB10 --size 3840x2160 --out-format NV12 --backend opencl "
      "--stages black_level,white_balance,demosaic,color_matrix,tone --set black_level.level=64 "
      "--set white_balance.gains=2,1.6 --set tone.gain=1",
      pipeline.device().name);
  compare(
      "the same, by `ispd process` from file to file", [&] { return files.frameMs(); }, stepByStep);
  compare("the first, with OpenCV's black and gains folded into its matrix", ours, [&] {
    cv::cvtColor(mosaic, camera, cv::COLOR_BayerBG2RGB);
    cv::transform(camera, linear, affine);
    finish();
  });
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
      fmt::format("NLM, 1080p luma, patch {}, search {}", patch, search),
      [&] { return frameMs(pipeline, frame); },
      [&] { cv::fastNlMeansDenoising(frame, result, kSigma, patch, search); });
}

void compareSuperres(const Device& device) {
  constexpr Size kSize{960, 540};
  Pipeline pipeline = greyPipeline(device, kSize, createStage("superres"));
  Pan pan(kSize);
  const auto ours = [&] { return frameMs(pipeline, pan.next()); };

  const cv::Ptr<cv::superres::SuperResolution> peer = superresPeer(kSize);
  cv::Mat result;
  const auto theirs = [&] { peer->nextFrame(result); };

  // Fill superres's window of frames before timing. OpenCV fills its own in its first call.
  for (int i = 0; i < 2 * kSuperresRadius; ++i)
    ours();
  theirs();
  compare("super-resolution, 540p to 1080p, 5 frames", ours, theirs);
}

}  // namespace
}  // namespace ispd

int main() try {
  cv::ocl::setUseOpenCL(false);
  const ispd::compute::DeviceInfo cpu = ispd::findCpu();
  const ispd::Device device = ispd::compute::openDevice({cpu.backend, cpu.name});
  fmt::print("{}, beside OpenCV {} on {} threads.\n\n| work | ispd | OpenCV | ratio |\n|---|---|---|---|\n",
             cpu.name, CV_VERSION, cv::getNumThreads());
  ispd::compareDeveloping(device);
  for (const auto& [patch, search] : {std::pair{3, 7}, {5, 11}, {7, 21}})
    ispd::compareNlm(device, patch, search);
  ispd::compareSuperres(device);
} catch (const std::exception& error) {
  ispd::log::write(ispd::log::Level::Error, error.what());
  return 1;
}
