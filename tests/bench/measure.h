// What the benchmark's measurements share.
#pragma once

#include <ctime>
#include <string>
#include <string_view>
#include <vector>

#include "services/coordinator/cropper.h"
#include "tools/datasets/dataset.h"

namespace symbio {

// Adds the CPU time that the process uses while this lives to `total_ms`.
class CpuTimer {
 public:
  explicit CpuTimer(double& total_ms) : total_ms_(total_ms) {}
  ~CpuTimer() { total_ms_ += 1e3 * static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC; }

 private:
  double& total_ms_;
  std::clock_t start_ = std::clock();
};

// Prints "NAME VALUE", for bench.py.
void Report(std::string_view name, double value);

struct Sample {
  Photo photo;
  LabelledObject object;  // With its box clipped.
  std::string bytes;
  cv::Size size;

  // With the paper's scaling.
  absl::StatusOr<Crop> Cut() const;
};

// A seeded sample of at most `count` objects from one split.
absl::StatusOr<std::vector<Sample>> ReadSamples(const Path& data, Split split, int count);

}  // namespace symbio
