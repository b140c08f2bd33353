#include "common/learning/metrics.h"

#include <algorithm>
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

double MeanAccuracy(const Matrix& scores, std::span<const int> labels) {
  return MeanOverClasses(labels, [&](int label, const std::vector<int>& samples) -> double {
    return std::ranges::count_if(samples, [&](int sample) {
      const auto row = Row(scores, sample);
      return std::ranges::max_element(row) - row.begin() == label;
    });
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

}  // namespace symbio
