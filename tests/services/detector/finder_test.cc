#include <opencv2/imgproc.hpp>

#include "common/model/settings.h"
#include "services/detector/finder_training.h"
#include "tests/support/testing.h"
#include "tools/demo/creature.h"

namespace symbio {
namespace {

SegmentedScene CreatureScene(int seed) {
  Random random = RandomStream(seed, 0);
  const CreaturePicture picture = DrawCreature(seed % 5, random);
  SegmentedScene scene;
  cv::resize(picture.pixels, scene.pixels, {}, 0.64, 0.64, cv::INTER_AREA);
  cv::resize(picture.mask, scene.foreground, scene.pixels.size(), 0, 0, cv::INTER_AREA);
  scene.objects = {cv::boundingRect(scene.foreground)};
  return scene;
}

Finder Trained(int scenes, int trees) {
  std::vector<SegmentedScene> training(scenes);
  for (int i = 0; i < scenes; ++i) training[i] = CreatureScene(i);
  v1::FinderSettings settings = ProfileSettings("default")->finder();
  settings.set_passes(2);
  settings.set_trees(trees);
  return FromMessage(ToMessage(TrainFinder(training, settings, 0, 2))).value();
}

TEST(Finder, FindsOneCreatureOrTwoAndNoneOnABlank) {
  constexpr int kUnseen = 20;
  const Finder finder = Trained(60, 30);
  double overlap = 0;
  int pairs = 0;
  for (int seed = 100; seed < 100 + kUnseen; ++seed) {
    const SegmentedScene left = CreatureScene(seed);
    const std::vector<Detection> alone = finder.Find(left.pixels);
    if (!alone.empty()) overlap += Overlap(alone.front().box, left.objects.front()) / kUnseen;

    const SegmentedScene right = CreatureScene(seed + kUnseen);
    Image both;
    cv::hconcat(left.pixels, right.pixels, both);
    const std::vector<Detection> found = finder.Find(both);
    EXPECT_TRUE(std::ranges::is_sorted(found, std::greater(), &Detection::score));
    const auto has = [&](const Box& box) {
      return std::ranges::any_of(found,
                                 [&](const auto& one) { return Overlap(one.box, box) > 0.5; });
    };
    pairs += static_cast<int>(found.size() == 2 && has(left.objects.front()) &&
                              has(right.objects.front() + cv::Point2d(left.pixels.cols, 0)));
  }
  EXPECT_GT(overlap, 0.7);
  EXPECT_GE(pairs, kUnseen * 0.6);
  EXPECT_TRUE(finder.Find(Image(200, 256, cv::Vec3b(90, 120, 60))).empty());
}

TEST(Finder, KeepsItsBoxesInsidePhotosOfAnyShape) {
  const Finder finder = Trained(2, 5);
  Random random = RandomStream(1, 0);
  for (const cv::Size size : {cv::Size(1, 1), {256, 1}, {2, 256}, {256, 9}, {31, 17}, {700, 700}}) {
    Image photo;
    cv::resize(RandomImage({64, 64}, random), photo, size);
    for (const auto& [box, score] : finder.Find(photo)) {
      EXPECT_NEAR(Overlap(box, box & Box({}, cv::Size2d(size))), 1, 1e-9);
      EXPECT_TRUE(std::isfinite(score));
    }
  }
}

TEST(Finder, RefusesAForestThatWouldReadOutOfBounds) {
  const v1::FinderModel sound = ToMessage(Trained(1, 1));
  for (const auto harm : std::initializer_list<void (*)(v1::Forest&)>{
           [](v1::Forest& forest) { forest.set_features(0, SceneCues::kCount); },
           [](v1::Forest& forest) { forest.set_features(0, -1); },
           [](v1::Forest& forest) { forest.mutable_leaves()->RemoveLast(); },
           [](v1::Forest& forest) { forest.mutable_thresholds()->RemoveLast(); },
           [](v1::Forest& forest) { forest.set_leaves(0, NAN); },
           [](v1::Forest& forest) { forest.set_depth(0); }}) {
    v1::FinderModel model = sound;
    harm(*model.mutable_passes(0));
    EXPECT_THAT(FromMessage(model), Refused("forest is not valid"));
  }
}

}  // namespace
}  // namespace symbio
