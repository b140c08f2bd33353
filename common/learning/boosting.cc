#include "common/learning/boosting.h"

#include <algorithm>
#include <cmath>

#include "common/base/parallel.h"

namespace symbio {
namespace {

constexpr int kBins = 32;
constexpr int kQuantileSamples = 8192;
constexpr int kSamplesPerTree = 100'000;
constexpr int kFeaturesPerLevel = 20;
constexpr float kRidge = 3;  // Added to a leaf's curvature, so that a few samples move it little.

using Bins = Eigen::Matrix<uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Of the loss, summed over samples.
struct Slope {
  float gradient = 0;
  float curvature = 0;

  void operator+=(const Slope& other) {
    gradient += other.gradient;
    curvature += other.curvature;
  }
  float Step() const { return -gradient / (curvature + kRidge); }
  float Gain() const { return -gradient * Step(); }
};

Slope SlopeAt(float score, float target, const BoostingOptions& options) {
  if (options.loss == BoostingOptions::Loss::kHuber) {
    return {std::clamp(score - target, -options.huber_width, options.huber_width), 1};
  }
  const float chance = 1 / (1 + std::exp(-score));
  return {chance - target, chance * (1 - chance)};
}

// Writes the quantiles of `values` to `edges`, and for each of `order` how many its value exceeds.
void Quantise(std::span<const float> values, std::span<const int> order, std::span<float> edges,
              std::span<uint8_t> bins) {
  std::vector<float> sorted(std::min<size_t>(order.size(), kQuantileSamples));
  for (int i = 0; i < sorted.size(); ++i) sorted[i] = values[order[i]];
  std::ranges::sort(sorted);
  for (int i = 0; i < edges.size(); ++i) edges[i] = sorted[(i + 1) * sorted.size() / kBins];
  for (int i = 0; i < order.size(); ++i) {
    const float value = values[order[i]];
    int bin = 0;
    for (int step = kBins / 2; step > 0; step /= 2) bin += value > edges[bin + step - 1] ? step : 0;
    bins[i] = bin;
  }
}

struct Test {
  float gain = -1;
  int feature = 0;
  int edge = 0;
};

// The best edge of one feature at which to split every one of `nodes`.
Test BestTest(int feature, const uint8_t* bins, std::span<const Slope> slopes,
              const uint8_t* node_of, int nodes) {
  std::vector<std::array<Slope, kBins>> histograms(nodes);
  for (size_t i = 0; i < slopes.size(); ++i) histograms[node_of[i]][bins[i]] += slopes[i];
  std::array<float, kBins - 1> gains{};
  for (std::array<Slope, kBins>& below : histograms) {
    for (int bin = 1; bin < kBins; ++bin) below[bin] += below[bin - 1];
    for (int edge = 0; edge < gains.size(); ++edge) {
      const Slope above{below.back().gradient - below[edge].gradient,
                        below.back().curvature - below[edge].curvature};
      gains[edge] += below[edge].Gain() + above.Gain();
    }
  }
  const auto* best = std::ranges::max_element(gains);
  return {*best, feature, static_cast<int>(best - gains.data())};
}

}  // namespace

Forest Boost(const Matrix& samples, std::span<const float> targets, const BoostingOptions& options,
             Random& random) {
  Forest forest{options.depth};
  const int count = targets.size();
  if (count == 0) return forest;
  const std::vector<int> order = Permutation(count, random);
  Matrix edges(samples.rows(), kBins - 1);
  Bins bins(samples.rows(), count);
  ParallelFor(samples.rows(), options.threads,
              [&](int i) { Quantise(Row(samples, i), order, Row(edges, i), Row(bins, i)); });

  const int shares = (count + kSamplesPerTree - 1) / kSamplesPerTree;
  std::vector<Slope> slopes(count / shares);
  std::vector<float> scores(count);
  Bins node_of(1, count);
  for (int tree = 0; tree < options.trees; ++tree) {
    const int first = tree % shares * slopes.size();
    for (int i = 0; i < slopes.size(); ++i) {
      slopes[i] = SlopeAt(scores[first + i], targets[order[first + i]], options);
    }
    node_of.setZero();
    for (int level = 0; level < options.depth; ++level) {
      const std::vector<int> features = SampleIndices(samples.rows(), kFeaturesPerLevel, random);
      std::vector<Test> tests(features.size());
      ParallelFor(tests.size(), shares > 1 ? options.threads : 1, [&](int i) {
        tests[i] =
            BestTest(features[i], &bins(features[i], first), slopes, &node_of(first), 1 << level);
      });
      const Test best = std::ranges::max(tests, {}, &Test::gain);
      forest.features.push_back(best.feature);
      forest.thresholds.push_back(edges(best.feature, best.edge));
      node_of.array() +=
          node_of.array() + (bins.row(best.feature).array() > best.edge).cast<uint8_t>();
    }
    std::vector<Slope> leaves(size_t{1} << options.depth);
    for (int i = 0; i < slopes.size(); ++i) leaves[node_of(first + i)] += slopes[i];
    for (const Slope& leaf : leaves) forest.leaves.push_back(options.rate * leaf.Step());
    const auto steps = std::span(forest.leaves).last(leaves.size());
    for (int i = 0; i < count; ++i) scores[i] += steps[node_of(i)];
  }
  return forest;
}

}  // namespace symbio
