#include <opencv2/core.hpp>

#include "common/math/kernels.h"
#include "common/model/settings.h"
#include "services/detector/detector.h"
#include "services/detector/latent_svm.h"
#include "tests/support/energy.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

std::array<cv::Size, 2> Roots() { return {{{4, 3}, {3, 3}}}; }

TEST(DistanceTransform, AgreesWithBruteForce) {
  Random random = RandomStream(1, 0);
  for (int trial = 0; trial < 300; ++trial) {
    const cv::Size size(1 + Below(15, random), 1 + Below(15, random));
    const cv::Mat1f scores = RandomMap(size, random) * (trial % 10);
    const std::vector<float> numbers = RandomFloats(4, random);
    const Deformation costs{std::exp(3 * numbers[0] - 3), numbers[1], std::exp(3 * numbers[2] - 3),
                            numbers[3]};
    const cv::Rect anchors(cv::Point(Below(size.width, random), Below(size.height, random)),
                           cv::Point(size));
    const DistanceTransform transform(scores, costs, anchors);
    for (int i = 0; i < anchors.area(); ++i) {
      const cv::Point anchor = anchors.tl() + cv::Point(i % anchors.width, i / anchors.width);
      const auto value = [&](cv::Point place) {
        const cv::Point2f move = place - anchor;
        return scores(place) - costs.xx * move.x * move.x - costs.x * move.x -
               costs.yy * move.y * move.y - costs.y * move.y;
      };
      float best = -HUGE_VALF;
      for (int j = 0; j < size.area(); ++j)
        best = std::max(best, value({j % size.width, j / size.width}));
      ASSERT_NEAR(transform.Value(anchor), best, 1e-4);
      ASSERT_NEAR(value(transform.Place(anchor)), best, 1e-4);
    }
  }
}

class Search : public testing::TestWithParam<int> {
 protected:
  double Value(const Placement& placement, double alpha) const {
    const Component& pose = poses_[placement.site.component][placement.mirrored];
    const Level& level = space_.levels[placement.site.level];
    return alpha * PlacementScore(pose, level, placement) +
           PlacementAgreement(pose, level, placement, planted_.mask);
  }

  // Parts are independent given the root, so each can try every place in turn.
  double BestAt(const Site& site, bool mirrored, double alpha) const {
    const Component& pose = poses_[site.component][mirrored];
    const Level& level = space_.levels[site.level];
    const double bins = pose.root.saliency.total();
    double sum = alpha * (pose.bias + FilterScore(pose.root, level.root_features, site.at)) +
                 Agreement(pose.root, level.grid, 4 * site.at, planted_.mask) / bins;
    for (const Part& part : pose.parts) {
      const cv::Size places =
          level.part_features.cells() - part.appearance.filter.cells() + cv::Size(1, 1);
      double best = -HUGE_VAL;
      for (int i = 0; i < places.area(); ++i) {
        const cv::Point at(i % places.width, i / places.width);
        const double score = FilterScore(part.appearance, level.part_features, at) -
                             part.deformation.Cost(at - 2 * site.at - part.anchor);
        best = std::max(
            best,
            alpha * score + Agreement(part.appearance, level.grid, 2 * at, planted_.mask) / bins);
      }
      sum += best;
    }
    return sum;
  }

  Random random_ = RandomStream(GetParam(), 0);
  const PlantedView planted_ = CreatureView(GetParam(), 0.3);
  const Dpm dpm_ = RandomDpm(Roots(), 2, random_);
  const Poses poses_ = MakePoses(dpm_);
  const SearchSpace space_ = SpaceAroundBox(
      planted_.view, dpm_, ProfileSettings("paper")->detector(), OverlapRule::kRelaxed);
  const DpmSearch search_{poses_, space_};
};

INSTANTIATE_TEST_SUITE_P(Seeds, Search, testing::Range(0, 4));

TEST_P(Search, Equation7AgreesWithBruteForce) {
  for (const float alpha : {0.05F, 1.0F}) {
    double best = -HUGE_VAL;
    for (const Site& site : space_.sites)
      best = std::max({best, BestAt(site, false, alpha), BestAt(site, true, alpha)});
    EXPECT_NEAR(Value(search_.BestGiven(planted_.mask, alpha), alpha), best, 1e-4);
  }
}

TEST_P(Search, PaintedSaliencyIsTheAdjointOfTheMasksBins) {
  const Placement placement = search_.Best(1).front();
  const Component& pose = poses_[placement.site.component][placement.mirrored];
  const Level& level = space_.levels[placement.site.level];
  const Mask mask = (RandomMap(planted_.mask.size(), random_) > 0) & 1;
  const cv::Mat1f painted = search_.Saliency(placement).Paint({{}, mask.size()});
  EXPECT_NEAR(2 * painted.dot(cv::Mat1f(mask)),
              PlacementAgreement(pose, level, placement, mask) -
                  PlacementAgreement(pose, level, placement, Mask::zeros(mask.size())),
              1e-4);
}

TEST_P(Search, FeaturesTimesWeightsGiveTheScoreInBothPoses) {
  for (const Placement& placement : search_.Best(1000)) {
    const Component& component = dpm_[placement.site.component];
    std::vector<float> weights(component.root.filter.values.begin(),
                               component.root.filter.values.end());
    for (const Part& part : component.parts) {
      weights.insert(weights.end(), part.appearance.filter.values.begin(),
                     part.appearance.filter.values.end());
      weights.insert(weights.end(), {part.deformation.xx, part.deformation.x, part.deformation.yy,
                                     part.deformation.y});
    }
    weights.push_back(0);
    EXPECT_NEAR(Dot(PlacementFeatures(poses_, space_, placement), weights) + component.bias,
                placement.score, 1e-4);
  }
}

TEST(SearchSpace, RootsOverlapTheBoxAndEveryBoxHasOne) {
  Random random = RandomStream(2, 0);
  const Dpm dpm = RandomDpm(Roots(), 1, random);
  const v1::DetectorSettings settings = ProfileSettings("paper")->detector();
  const Image pixels = RandomImage({90, 90}, random);
  int strict_sites = 0;
  for (const cv::Rect box :
       {cv::Rect(0, 0, 90, 90), {10, 20, 70, 50}, {3, 3, 1, 80}, {0, 89, 90, 1}, {5, 5, 1, 1}}) {
    const SearchSpace strict = SpaceAroundBox({pixels, box}, dpm, settings, OverlapRule::kStrict);
    for (const Site& site : strict.sites) {
      EXPECT_GE(
          Overlap(strict.levels[site.level].grid.RootBox(site.at, Roots()[site.component]), box),
          0.7 - 1e-6);
      ++strict_sites;
    }
    EXPECT_FALSE(SpaceAroundBox({pixels, box}, dpm, settings, OverlapRule::kRelaxed).sites.empty());
  }
  EXPECT_GT(strict_sites, 0);
}

TEST(SearchSpace, NegativesAvoidObjectsAndExistOnTightCrops) {
  Random random = RandomStream(3, 0);
  const Dpm dpm = RandomDpm(Roots(), 1, random);
  for (const Box object : {Box(10, 10, 60, 60), Box(0, 0, 160, 120)}) {
    const SearchSpace space = NegativeSpace({RandomImage({160, 120}, random), {object}}, dpm,
                                            ProfileSettings("paper")->detector());
    EXPECT_FALSE(space.sites.empty());
    for (const Site& site : space.sites) {
      EXPECT_LE(
          Overlap(space.levels[site.level].grid.RootBox(site.at, Roots()[site.component]), object),
          0.3);
    }
  }
}

TEST(Detector, RefusesAModelThatWouldReadOutOfBounds) {
  Random random = RandomStream(4, 0);
  const v1::DetectorSettings settings = ProfileSettings("paper")->detector();
  v1::DetectorModel model = ToMessage(RandomDpm(Roots(), settings.parts(), random), settings);
  EXPECT_TRUE(Detector::Create(model).ok());
  model.mutable_components(1)->mutable_parts(0)->set_anchor_x(4);
  EXPECT_THAT(Detector::Create(model), Refused("outside its root"));
  model.mutable_components(0)->mutable_root()->mutable_saliency()->add_values(0);
  EXPECT_THAT(Detector::Create(model), Refused("wrong shape"));
}

}  // namespace
}  // namespace symbio
