#include "services/segmenter/grab_cut.h"

#include <numeric>

#include "common/model/settings.h"
#include "services/coordinator/symbiotic_fit.h"
#include "services/segmenter/segmenter.h"
#include "tests/support/energy.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

double Iou(const Mask& a, const Mask& b) {
  return static_cast<double>(cv::countNonZero(a & b)) / cv::countNonZero(a | b);
}

TEST(ColourMixture, CostsAreExactAndRefittingNeverRaisesThem) {
  const Palette palette(CreatureView(1, 0.3).view.pixels, 5);
  ForEachInstructionSet([&] {
    ColourMixture mixture(palette.colours, palette.counts, 5);
    double last = HUGE_VAL;
    for (int step = 0; step < 5; ++step) {
      double total = 0;
      for (int i = 0; i < palette.size(); ++i) {
        const double cost = ColourCost(
            mixture, {palette.colours[0][i], palette.colours[1][i], palette.colours[2][i]});
        ASSERT_NEAR(mixture.costs()[i], cost, 1e-3);
        total += palette.counts[i] * cost;
      }
      EXPECT_LT(total, std::exchange(last, total));
      mixture.Refit(palette.counts);
    }
  });
}

TEST(ColourMixture, OneGaussianHasTheColoursMeanAndCovariance) {
  Random random = RandomStream(2, 0);
  const Palette palette(RandomImage({37, 29}, random), 6);
  cv::Mat1d colours;
  for (const int index : palette.indices) {
    colours.push_back(cv::Mat(cv::Matx13d(palette.colours[0][index], palette.colours[1][index],
                                          palette.colours[2][index])));
  }
  cv::Mat mean;
  cv::Mat covariance;
  cv::calcCovarMatrix(colours, covariance, mean,
                      cv::COVAR_NORMAL | cv::COVAR_ROWS | cv::COVAR_SCALE);
  ForEachInstructionSet([&] {
    const ColourGaussian found =
        ColourMixture(palette.colours, palette.counts, 1).gaussians().front();
    EXPECT_LT(cv::norm(found.mean - cv::Vec3d(mean)), 1e-2);
    EXPECT_LT(cv::norm(found.axes.t() * cv::Matx33d::diag(found.variances) * found.axes -
                       cv::Matx33d(covariance)),
              0.1);
  });
}

TEST(GrabCut, ARoundFindsTheBestOfAllMasks) {
  Random random = RandomStream(3, 0);
  v1::SegmenterSettings settings = ProfileSettings("paper")->segmenter();
  settings.set_smoothness(0.5);
  settings.set_gaussians(1);
  const View view{RandomImage({6, 5}, random), {1, 1, 4, 3}};
  const SaliencyMap prior{
      {1, 2, 3, 4, 5}, {1, 2, 3, 4}, RandomMap({4, 3}, random) * (settings.beta() / 2)};
  GrabCut cut(view, settings);
  const Mask found = cut.Segment(prior, Turn::kLast).value();
  const auto energy = [&](const Mask& mask) {
    return settings.beta() / view.box.area() *
               GrabCutEnergy(view.pixels, mask, cut.mixtures(), settings) -
           prior.values.dot(cv::Mat1f(cv::Mat1f(mask(view.box)) * 2 - 1));
  };
  const double least = energy(found);
  Mask other = Mask::zeros(found.size());
  for (int bits = 0; bits < 1 << 12; ++bits) {
    for (int i = 0; i < 12; ++i) other(1 + i / 4, 1 + i % 4) = bits >> i & 1;
    ASSERT_GE(energy(other), least - 1e-3);
  }
  EXPECT_THAT(cv::countNonZero(found), testing::AllOf(testing::Gt(0), testing::Lt(12)));
}

TEST(GrabCut, FindsPlantedCreaturesAtEveryCoarsening) {
  constexpr int kViews = 6;
  for (const int coarsening : {1, 3, 4}) {
    v1::SegmenterSettings settings = ProfileSettings("default")->segmenter();
    settings.set_coarsening(coarsening);
    double overlap = 0;
    for (int seed = 0; seed < kViews; ++seed) {
      const PlantedView planted = CreatureView(seed);
      const Mask mask = SegmentAlone(Segmenter(settings), planted.view, 5).value();
      EXPECT_EQ(cv::countNonZero(mask), cv::countNonZero(mask(planted.view.box)));
      overlap += Iou(mask, planted.mask) / kViews;
    }
    EXPECT_GT(overlap, 0.75) << coarsening;
  }
}

TEST(GrabCut, RefinementFindsAnEdgeThatCutsThroughBlocks) {
  Random random = RandomStream(4, 0);
  const Mask truth = RectMask({90, 80}, {21, 18, 45, 39});
  Image pixels = RandomImage(truth.size(), random) / 8;
  cv::add(pixels, cv::Scalar(150, 40, 40), pixels, truth);
  const Segmenter segmenter(ProfileSettings("default")->segmenter());
  EXPECT_EQ(Iou(SegmentAlone(segmenter, {pixels, {12, 11, 62, 55}}, 3).value(), truth), 1);
}

}  // namespace
}  // namespace symbio
