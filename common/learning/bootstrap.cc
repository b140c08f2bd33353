#include "common/learning/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "common/base/random.h"
#include "common/learning/metrics.h"

namespace symbio {
namespace {

struct Tally {
  int samples = 0;
  int gain = 0;  // In right answers.
};

double ResampledGain(std::span<const Tally> groups, Random& random) {
  std::uniform_int_distribution<int> pick(0, groups.size() - 1);
  Tally total;
  for (int i = 0; i < groups.size(); ++i) {
    const Tally& drawn = groups[pick(random)];
    total.samples += drawn.samples;
    total.gain += drawn.gain;
  }
  return static_cast<double>(total.gain) / total.samples;
}

}  // namespace

Interval BootstrapAccuracyGain(const Matrix& before, const Matrix& after,
                               std::span<const int> labels, std::span<const int> groups,
                               const BootstrapOptions& options) {
  std::map<int, std::map<int, Tally>> classes;
  for (int i = 0; i < labels.size(); ++i) {
    Tally& tally = classes[labels[i]][groups[i]];
    ++tally.samples;
    tally.gain += (BestClass(after, i) == labels[i]) - (BestClass(before, i) == labels[i]);
  }
  std::vector<double> gains(options.resamples);
  for (const auto& [label, members] : classes) {
    std::vector<Tally> tallies;
    for (const auto& [group, tally] : members) tallies.push_back(tally);
    Random random = RandomStream(options.seed, label);
    for (double& gain : gains) gain += ResampledGain(tallies, random) / classes.size();
  }
  std::ranges::sort(gains);
  const int tail = std::lround((1 - options.level) / 2 * (options.resamples - 1));
  return {gains[tail], gains[options.resamples - 1 - tail]};
}

}  // namespace symbio
