#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <future>

#include "daemon/config/loader.h"
#include "daemon/settings/factory.h"
#include "daemon/stream/service.h"
#include "isp/base/scratch_folder.h"
#include "tests/unit/service/fakes.h"

namespace ispd::test {

using namespace std::chrono_literals;

constexpr int kPlaceholder = 32;

inline bool eventually(const std::function<bool()>& condition) {
  for (const auto limit = Clock::now() + 30s; Clock::now() < limit; std::this_thread::sleep_for(1ms)) {
    if (condition())
      return true;
  }
  return false;
}

inline bool shows(const SinkWorld& sink, int value) {
  return eventually([&] { return sink.kept[0] == value; });
}

inline bool keepsWriting(const SinkWorld& sink) {
  return eventually([&, goal = sink.writes + 3] { return sink.writes >= goal; });
}

class Serving : public testing::Test {
protected:
  void TearDown() override {
    if (running_.valid())
      stop();
  }

  void addFile(const std::string& path) {
    const config::Section section{.type = "file", .settings = {{"path", path}}};
    Output& output = files_.emplace_back(Output{section, config::makeSink(section)});
    output.format = output.sink->negotiate({{PixelFormat::named("GREY")}}, {ColorModel::Mono, {64, 16}});
  }

  /// The camera was absent when the job was prepared.
  void start(const std::string& yaml = "stages: []") {
    const StreamInfo standIn{.format = {PixelFormat::named("GREY"), {64, 16}}, .isStandIn = true};
    configure(yaml);
    Layers layers{.readFiles = [this] { return config::load(folder / "cam.yaml"); },
                  .store = SavedTuning(folder / "state/tuning.yaml")};
    layers.read();
    const config::Config config = layers.merged();
    Job job{.config = config, .stream = standIn, .chain = planChain(config, standIn)};
    job.picture = job.chain.plan.picture();
    job.outputs = std::move(files_);
    for (SinkWorld* sink : {&first, &second})
      job.outputs.push_back({{.type = "fake"}, std::make_unique<FakeSink>(*sink), {standIn.format}});
    service_ = std::make_unique<Service>(
        std::move(job), std::move(layers), ServiceOptions{.observe = observe},
        Dependencies{[this] { return std::make_unique<FakeCamera>(camera); },
                     [this] { return std::make_shared<FakeComputeDevice>(device); },
                     [this] { return suspended.load(); }, [this] { return stopping_.load(); }});
    stopping_ = false;
    running_ = std::async(std::launch::async, [this] { service_->run(); });
  }

  void configure(const std::string& yaml) const {
    std::ofstream(folder / "cam.yaml") << "version: 1\nsource: {type: simulated}\n" << yaml;
  }

  Remote& remote() { return service_->remote(); }

  void stop() {
    stopping_ = true;
    running_.get();
    std::exchange(service_, nullptr)->finish();
  }

  void useLoopbacks() {
    first.onDemand = second.onDemand = true;
    first.watched = second.watched = false;
  }

  std::function<void(const Result&)> observe;
  CameraWorld camera;
  DeviceWorld device;
  SinkWorld first;
  SinkWorld second;
  std::atomic<Clock::duration> suspended{};
  ScratchFolder folder;

private:
  std::vector<Output> files_;
  std::atomic<bool> stopping_ = false;
  std::unique_ptr<Service> service_;
  std::future<void> running_;
};

}  // namespace ispd::test
