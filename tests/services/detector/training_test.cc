#include "common/model/settings.h"
#include "services/detector/detector.h"
#include "services/detector/dpm_training.h"
#include "services/detector/part_discovery.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

TEST(PartDiscovery, PassesOverEnergyThatLiesOnBackground) {
  Component component{Template::Zeros({8, 4}, kBinsPerRootCell)};
  component.root.filter.Window({0, 0, 2, 2}).values = 3;
  component.root.filter.Window({5, 1, 2, 2}).values = 1;
  component.root.saliency = 1;
  component.root.saliency.colRange(0, 16) = -0.95F;
  DiscoverParts(1, 4, component);
  EXPECT_EQ(component.parts.front().anchor, cv::Point(10, 2));
}

// The creature's head is at the top, on the side that it faces.
bool FacesRight(const PlantedView& planted) {
  const cv::Rect box = planted.view.box;
  const cv::Rect top_left(box.x, box.y, box.width / 2, box.height / 4);
  return cv::countNonZero(planted.mask(top_left + cv::Point(box.width / 2, 0))) >
         cv::countNonZero(planted.mask(top_left));
}

TEST(DpmTraining, LearnsPoseAndShapeFromBoxesAlone) {
  constexpr int kTraining = 30;
  constexpr int kUnseen = 20;
  std::vector<View> objects;
  std::vector<Mask> masks;
  std::vector<Scene> scenes;
  for (int seed = 0; seed < kTraining; ++seed) {
    const PlantedView planted = CreatureView(seed, 0.6);
    objects.push_back(planted.view);
    masks.push_back(planted.mask);
    if (seed < 8) scenes.push_back({planted.view.pixels, {planted.view.box}});
  }
  DpmTrainingSet data{objects, masks, scenes, ProfileSettings("default")->detector(), 0, 2};
  data.settings.set_latent_rounds(2);
  const Detector detector(TrainParts(data, TrainRoots(data)), data.settings);

  int mirrored_if_right = 0;
  double pixels_right = 0;
  for (int seed = kTraining; seed < kTraining + kUnseen; ++seed) {
    const PlantedView planted = CreatureView(seed, 0.6);
    const PartFit fit = detector.StartFit(planted.view)->Fit({}, Turn::kMore).value();
    mirrored_if_right += static_cast<int>(fit.layout.mirrored == FacesRight(planted));
    const Mask expected = (fit.saliency.Paint(planted.view.box) > 0) & 1;
    pixels_right +=
        (1 - cv::norm(expected, planted.mask(planted.view.box), cv::NORM_L1) / expected.total()) /
        kUnseen;
    const View elsewhere{
        planted.view.pixels.t(),
        {planted.view.box.y, planted.view.box.x, planted.view.box.height, planted.view.box.width}};
    EXPECT_GT(fit.score, detector.StartFit(elsewhere)->Fit({}, Turn::kLast)->score);
  }
  EXPECT_THAT(mirrored_if_right, testing::AnyOf(0, kUnseen));
  EXPECT_GT(pixels_right, 0.85);
}

// The topmost pixel, which is on the head.
cv::Point Crown(const PlantedView& planted) {
  std::vector<cv::Point> pixels;
  cv::findNonZero(planted.mask, pixels);
  return pixels.front();
}

TEST(DpmTraining, LearnsAPartFromAnnotatedPoints) {
  constexpr int kUnseen = 20;
  std::vector<View> objects;
  std::vector<Mask> masks;
  std::vector<Scene> scenes;
  std::vector<std::vector<Pin>> pins;
  for (int seed = 0; seed < 30; ++seed) {
    const PlantedView planted = CreatureView(seed, 0.6);
    objects.push_back(planted.view);
    masks.push_back(planted.mask);
    pins.push_back(seed % 5 == 0 ? std::vector<Pin>() : std::vector{Pin{1, Crown(planted)}});
    if (seed < 8) scenes.push_back({planted.view.pixels, {planted.view.box}});
  }
  DpmTrainingSet data{objects, masks, scenes, ProfileSettings("default")->detector(), 0, 2, pins};
  data.settings.set_latent_rounds(2);
  data.settings.set_parts(2);
  const Detector detector(TrainParts(data, TrainRoots(data)), data.settings);
  int near = 0;
  for (int seed = 100; seed < 100 + kUnseen; ++seed) {
    const PlantedView planted = CreatureView(seed, 0.6);
    const cv::Rect part = detector.StartFit(planted.view)->Fit({}, Turn::kLast)->layout.parts[1];
    near +=
        static_cast<int>(cv::norm((part.tl() + part.br()) / 2 - Crown(planted)) < part.width / 4.0);
  }
  EXPECT_GE(near, 0.8 * kUnseen);
}

}  // namespace
}  // namespace symbio
