// What outcomes add up to. At least one object must have been scored.
#pragma once

#include <string>
#include <vector>

#include "common/learning/metrics.h"
#include "symbio/v1/training.pb.h"
#include "tools/evaluation/outcomes.h"

namespace symbio {

v1::Evaluation Summarise(const Outcomes& outcomes);

// The bins behind the calibration error.
std::vector<ReliabilityBin> Reliability(const Outcomes& outcomes);

struct ClassTally {
  int label = 0;
  int objects = 0;
  int right = 0;

  double accuracy() const { return static_cast<double>(right) / objects; }
};

// The labels that have an object, worst first.
std::vector<ClassTally> TallyClasses(const Outcomes& outcomes);

struct ConfusedPair {
  int first = 0;  // The label that is more often taken for the other.
  int second = 0;
  int first_as_second = 0;
  int second_as_first = 0;
};

// Every pair of labels of which one was taken for the other, most often first.
std::vector<ConfusedPair> ConfusedPairs(const Outcomes& outcomes);

struct Headline {
  std::string name;
  std::string value;
};

// The figures that apply, as a person reads them.
std::vector<Headline> Headlines(const v1::Evaluation& figures);

// As in "12.3%".
std::string Percent(double share);

}  // namespace symbio
