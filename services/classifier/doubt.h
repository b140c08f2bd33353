#pragma once

#include <span>
#include <vector>

#include "common/stages/types.h"
#include "symbio/v1/model.pb.h"

namespace symbio {

// What the model's `right` weighs, and what its `belongs` does.
std::vector<float> ScoreFeatures(std::span<const float> margins);
std::vector<float> FitFeatures(const Evidence& evidence);

// Turns the SVMs' margins into chances.
class Doubt {
 public:
  explicit Doubt(const v1::ClassifierModel& model);

  bool IsValid() const;

  // `margins` must be finite.
  Scores Weigh(std::vector<float> margins, const Evidence& evidence) const;

 private:
  // What differs between boxes that were given and boxes that were found.
  struct Source {
    float sharpness;
    float min_confidence;
  };

  Source given_;
  Source found_;
  float bend_;
  std::vector<float> right_;
  std::vector<float> belongs_;
};

}  // namespace symbio
