#include "common/learning/metrics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace symbio {
namespace {

// The mean over classes of `sum(label, samples)` for each of the class's samples.
template <typename Function>
double MeanOverClasses(std::span<const int> labels, const Function& sum) {
  std::map<int, std::vector<int>> members;
  for (int i = 0; i < labels.size(); ++i) members[labels[i]].push_back(i);
  double total = 0;
  for (const auto& [label, samples] : members) total += sum(label, samples) / samples.size();
  return total / members.size();
}

}  // namespace

int BestClass(const Matrix& scores, int sample) {
  const auto row = Row(scores, sample);
  return std::ranges::max_element(row) - row.begin();
}

double MeanAccuracy(const Matrix& scores, std::span<const int> labels) {
  return MeanOverClasses(labels, [&](int label, const std::vector<int>& samples) -> double {
    return std::ranges::count_if(samples,
                                 [&](int sample) { return BestClass(scores, sample) == label; });
  });
}

double MeanAveragePrecision(const Matrix& scores, std::span<const int> labels) {
  return MeanOverClasses(labels, [&](int label, const std::vector<int>& samples) {
    std::vector<float> all(scores.col(label).begin(), scores.col(label).end());
    std::vector<float> own;
    own.reserve(samples.size());
    for (const int sample : samples) own.push_back(all[sample]);
    std::ranges::sort(all);
    std::ranges::sort(own);
    double precisions = 0;
    for (const float score : own) {
      precisions += static_cast<double>(own.end() - std::ranges::lower_bound(own, score)) /
                    (all.end() - std::ranges::lower_bound(all, score));
    }
    return precisions;
  });
}

double AreaUnderRoc(std::span<const float> positives, std::vector<float> negatives) {
  std::ranges::sort(negatives);
  double wins = 0;
  for (const float score : positives) {
    const auto ties = std::ranges::equal_range(negatives, score);
    wins += (ties.begin() - negatives.begin()) + 0.5 * ties.size();
  }
  return wins / positives.size() / negatives.size();
}

std::vector<ReliabilityBin> ReliabilityBins(std::span<const Forecast> forecasts, int bins) {
  std::vector<ReliabilityBin> result(bins);
  for (const auto& [probability, right] : forecasts) {
    ReliabilityBin& bin = result[std::clamp<int>(std::ceil(probability * bins) - 1, 0, bins - 1)];
    ++bin.count;
    bin.probability += probability;
    bin.accuracy += right;
  }
  std::erase_if(result, [](const ReliabilityBin& bin) { return bin.count == 0; });
  for (ReliabilityBin& bin : result) {
    bin.probability /= bin.count;
    bin.accuracy /= bin.count;
  }
  return result;
}

double ExpectedCalibrationError(std::span<const ReliabilityBin> bins) {
  double gaps = 0;
  int count = 0;
  for (const ReliabilityBin& bin : bins) {
    gaps += bin.count * std::abs(bin.probability - bin.accuracy);
    count += bin.count;
  }
  return gaps / count;
}

}  // namespace symbio
