#include "common/model/settings.h"
#include "services/coordinator/cropper.h"
#include "services/coordinator/symbiotic_fit.h"
#include "services/detector/detector.h"
#include "services/segmenter/grab_cut.h"
#include "services/segmenter/segmenter.h"
#include "tests/support/energy.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

class Alternation : public testing::TestWithParam<int> {};

INSTANTIATE_TEST_SUITE_P(Seeds, Alternation, testing::Range(0, 6));

// Neither solver has a way to reject a step, and every one of their answers is taken here. The
// pipeline's own loop must then end in the same state.
TEST_P(Alternation, Equation1NeverRises) {
  constexpr int kRounds = 5;
  constexpr double kRounding = 1e-5;  // Capacities are multiples of 1/1024.
  Random random = RandomStream(GetParam(), 0);
  v1::Settings settings = ProfileSettings("paper").value();
  settings.mutable_segmenter()->set_smoothness(
      GetParam() % 2 == 0 ? 2 : settings.segmenter().smoothness());
  const View view = CreatureView(GetParam(), 0.4).view;
  const Dpm dpm = RandomDpm(std::array{cv::Size(5, 4), cv::Size(4, 4)}, 4, random);
  const Poses poses = MakePoses(dpm);
  const SearchSpace space = SpaceAroundBox(view, dpm, settings.detector(), OverlapRule::kRelaxed);
  const DpmSearch search(poses, space);
  GrabCut cut(view, settings.segmenter());

  Placement placement = search.Best(1).front();
  Mask mask;
  std::vector<double> energies;
  const auto record = [&] {
    const Component& pose = poses[placement.site.component][placement.mirrored];
    const Level& level = space.levels[placement.site.level];
    energies.push_back(-settings.detector().alpha() * PlacementScore(pose, level, placement) -
                       PlacementAgreement(pose, level, placement, mask) +
                       settings.segmenter().beta() / view.box.area() *
                           GrabCutEnergy(view.pixels, mask, cut.mixtures(), settings.segmenter()));
  };
  const SymbioticFit fit = FitObject(Detector(dpm, settings.detector()),
                                     Segmenter(settings.segmenter()), view, settings.fit())
                               .value();
  for (int round = 1; round <= kRounds; ++round) {
    mask = cut.Segment(search.Saliency(placement), Turn::kMore).value();
    record();
    placement = search.BestGiven(mask, settings.detector().alpha());
    record();
    if (round != fit.rounds) continue;
    EXPECT_EQ(cv::norm(mask, fit.mask), 0);
    EXPECT_EQ(search.Layout(placement), fit.layout);
  }
  for (int i = 1; i < energies.size(); ++i)
    EXPECT_LE(energies[i], energies[i - 1] + kRounding) << "step " << i;
  EXPECT_LT(energies.back(), energies.front() - 100 * kRounding);
}

TEST(Cropper, ScalesTheBoxAndMapsItBack) {
  Random random = RandomStream(1, 0);
  v1::CropSettings settings;
  settings.set_box_side_px(100);
  settings.set_margin_px(20);
  for (int trial = 0; trial < 20; ++trial) {
    const cv::Rect object(Below(300, random), Below(300, random), 40 + Below(460, random),
                          40 + Below(360, random));
    Image photo = Image::zeros(701, 803);
    photo(object).setTo(cv::Scalar::all(200));
    const std::string bytes = EncodeImage(photo, trial % 2 == 0 ? ".png" : ".jpg[Q=95]").value();
    const Crop crop = Cropper(EncodedImage::Open(bytes).value(), settings, {object}).Cut(0).value();
    const cv::Rect box = crop.view.box;
    EXPECT_EQ(std::max(box.width, box.height), 100);
    EXPECT_LE(std::max({box.x, box.y, crop.view.pixels.cols - box.br().x,
                        crop.view.pixels.rows - box.br().y}),
              20);
    EXPECT_GT(Overlap(crop.to_photo(box), object), 0.88);
    EXPECT_GT(cv::mean(crop.view.pixels(box))[0], 175);
    EXPECT_GT(cv::sum(crop.view.pixels(box))[0], 0.96 * cv::sum(crop.view.pixels)[0]);
  }
}

}  // namespace
}  // namespace symbio
