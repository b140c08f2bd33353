// What the unit tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <opencv2/core.hpp>
#include <string_view>
#include <vector>

#include "common/base/files.h"
#include "common/base/random.h"
#include "common/math/matrix.h"
#include "common/stages/types.h"

namespace symbio {

// Matches an absl::Status or absl::StatusOr that failed with `code` and a message that holds
// `text`.
MATCHER_P2(FailsWith, code, text, "") {
  absl::Status status;
  if constexpr (requires { arg.status(); }) {
    status = arg.status();
  } else {
    status = arg;
  }
  *result_listener << status;
  return status.code() == code && status.message().find(text) != std::string_view::npos;
}

inline auto Refused(const std::string& text) {
  return FailsWith(absl::StatusCode::kInvalidArgument, text);
}

// Runs `check` with the kernels held to each instruction set that this machine has.
void ForEachInstructionSet(const std::function<void()>& check);

double Uniform(double low, double high, Random& random);
int Below(int limit, Random& random);
std::vector<float> RandomFloats(int count, Random& random);  // In [-1, 1].
Matrix RandomMatrix(int rows, int columns, Random& random);  // Standard normal.
cv::Mat1f RandomMap(cv::Size size, Random& random);          // In [-1, 1].

// Coloured blobs of several sizes, with edges in all directions.
Image RandomImage(cv::Size size, Random& random);

struct PlantedView {
  View view;
  Mask mask;
};

// A drawn creature, at `scale` of its usual size.
PlantedView CreatureView(uint64_t seed, double scale = 1);

// A new folder, removed with this.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();

  const Path& path() const { return path_; }
  // Creates the folders that `name` needs, and returns the file.
  Path Write(const Path& name, std::string_view text) const;

 private:
  Path path_;
};

}  // namespace symbio
