#pragma once

#include <span>
#include <vector>

#include "common/stages/types.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

// What the model's `confidence` weighs.
std::vector<float> ConfidenceFeatures(std::span<const float> margins, const Evidence& evidence);

// Turns the SVMs' margins into chances.
class Doubt {
 public:
  explicit Doubt(const v1::ClassifierModel& model);

  bool IsValid() const;

  // `margins` must be finite.
  Scores Weigh(std::vector<float> margins, const Evidence& evidence) const;

 private:
  float sharpness_;
  float found_sharpness_;
  float bend_;
  std::vector<float> confidence_;
  float min_confidence_;
};

}  // namespace symbio
