#include "services/encoder/encoder.h"

#include <Eigen/LU>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "common/math/kernels.h"
#include "common/model/settings.h"
#include "services/encoder/vocabulary_training.h"
#include "tests/support/testing.h"
#include "tests/support/vlfeat.h"

namespace symbio {
namespace {

Matrix Descriptors(PatchKind kind, const v1::FisherSettings& settings, const Image& image,
                   const Region& region) {
  std::vector<float> rows;
  ScanPatches(kind, settings, GroupBySide(image, {&region, 1}).front(),
              [&](const ConstMatrixRef& batch, auto) {
                rows.insert(rows.end(), batch.data(), batch.data() + batch.size());
              });
  return Matrix::Map(rows.data(), rows.size() / kDescriptorLength, kDescriptorLength);
}

TEST(DenseSift, AgreesWithVlfeatDescriptorByDescriptor) {
  const PlantedView planted = CreatureView(1, 0.5);
  const Image& image = planted.view.pixels;
  v1::FisherSettings settings = ProfileSettings("paper")->encoder().sift();
  for (const Region& region : {Region{.window = planted.view.box, .mask = planted.mask},
                               Region{.window = {{}, image.size()}}}) {
    const Matrix expected = VlfeatRootSift(image, region, settings);
    ForEachInstructionSet([&] {
      const Matrix found = Descriptors(PatchKind::kSift, settings, image, region);
      ASSERT_EQ(found.rows(), expected.rows());
      const Eigen::VectorXf cosines = found.cwiseProduct(expected).rowwise().sum();
      EXPECT_GT(cosines.mean(), 0.999);
      EXPECT_GT(cosines.minCoeff(),
                region.mask.empty() ? 0.9 : 0.999);  // The two treat the image's edge differently.
    });
    settings.set_step_px(4);
  }
}

TEST(ColourPatches, AreWeightedMeansAndDeviations) {
  Random random = RandomStream(2, 0);
  const Image image = RandomImage({50, 50}, random);
  cv::Mat3b lab;
  cv::cvtColor(image, lab, cv::COLOR_RGB2Lab);
  v1::FisherSettings settings;
  settings.add_cell_sizes_px(4);
  settings.set_step_px(3);
  std::vector<float> expected;
  for (int cell = 0; cell < kPatchCells; ++cell) {
    Eigen::Array4f mean = Eigen::Array4f::Zero();
    Eigen::Array4f square = mean;
    for (int i = 0; i < 49; ++i) {
      const cv::Point offset(i % 7 - 3, i / 7 - 3);
      const cv::Vec3f pixel =
          cv::Vec3f(lab(cv::Point(24 - 6 + cell % 4 * 4, 21 - 6 + cell / 4 * 4) + offset)) -
          cv::Vec3f::all(128);
      const Eigen::Array4f value(pixel[0] / 255, pixel[1] / 100, pixel[2] / 100,
                                 std::hypot(pixel[1], pixel[2]) / 100);
      const float weight = (4 - std::abs(offset.x)) * (4 - std::abs(offset.y)) / 256.0F;
      mean += weight * value;
      square += weight * value.square();
    }
    const Eigen::Array4f deviation = (square - mean.square()).sqrt();
    expected.insert(expected.end(), mean.begin(), mean.end());
    expected.insert(expected.end(), deviation.begin(), deviation.end());
  }
  ForEachInstructionSet([&] {
    const Matrix found =
        Descriptors(PatchKind::kColour, settings, image, {.window = {24, 21, 1, 1}});
    EXPECT_THAT(Values(found), testing::Pointwise(testing::FloatNear(1e-4F), expected));
  });
}

TEST(Fisher, AgreesWithVlfeatFromThePixels) {
  Random random = RandomStream(3, 0);
  const PlantedView planted = CreatureView(3, 0.5);
  const Region region{.window = planted.view.box, .mask = planted.mask};
  v1::FisherSettings settings = ProfileSettings("paper")->encoder().sift();
  const View other = CreatureView(4, 0.4).view;
  const Matrix training = VlfeatRootSift(other.pixels, {.window = other.box}, settings);
  const Pca pca = FitPca(training, 21);
  const Gmm gmm = FitGmm(pca.Project(training), 19, 5, random);
  const Matrix samples = pca.Project(VlfeatRootSift(planted.view.pixels, region, settings));
  const std::vector<float> expected = VlfeatFisher(gmm, samples);
  ForEachInstructionSet([&] {
    GmmAccumulator accumulator(gmm, 1e-6F);
    for (int i = 0; i < samples.rows(); ++i) accumulator.Add(Row(samples, i));
    EXPECT_GT(Dot(FisherVector(gmm, accumulator.Finish()), expected), 0.99999);
    const FisherCoder coder(PatchKind::kSift, settings, pca, {gmm});
    EXPECT_GT(
        Dot(coder.Encode(GroupBySide(planted.view.pixels, {&region, 1}).front(), std::array{0})
                .front(),
            expected),
        0.999);
  });
}

TEST(Fisher, NormalisingEachGaussianEvensThemOut) {
  Random random = RandomStream(5, 0);
  const Gmm gmm = FitGmm(RandomMatrix(500, 3, random), 4, 3, random);
  const Matrix samples = RandomMatrix(200, 3, random).array() + 1;
  GmmAccumulator accumulator(gmm, 1e-6F);
  for (int i = 0; i < samples.rows(); ++i) accumulator.Add(Row(samples, i));
  const std::vector<float> plain = VlfeatFisher(gmm, samples);
  Matrix expected = Matrix::Map(plain.data(), 8, 3);
  for (int k = 0; k < 4; ++k) {
    const std::array own = {k, k + 4};
    expected(own, Eigen::placeholders::all) /= 2 * expected(own, Eigen::placeholders::all).norm();
  }
  EXPECT_GT(Dot(FisherVector(gmm, accumulator.Finish(), 1), Values(expected)), 0.9999);
}

TEST(Llc, MaxPoolingIgnoresHowOftenAColourOccurs) {
  Random random = RandomStream(6, 0);
  const Matrix words = 40 * RandomMatrix(12, 3, random);
  const Matrix colours{{19.5F, 203.5F, 51.5F}, {235.5F, 11.5F, 99.5F}};  // Centres of their bins.
  RowVector expected = RowVector::Zero(words.rows());
  for (const LlcCode& code : LlcCodes(ToLab(colours), words)) {
    for (int j = 0; j < LlcCode::kNeighbours; ++j) {
      expected[code.words[j]] = std::max(expected[code.words[j]], code.weights[j]);
    }
  }
  expected.normalize();
  Image image(9, 9, cv::Vec3b(19, 203, 51));
  image(4, 4) = {235, 11, 99};
  const Region region{.window = {0, 0, 9, 9}};
  const std::vector<float> found =
      LlcCoder({&words, 1}, 5, true).Encode(GroupBySide(image, {&region, 1})[0], std::array{0})[0];
  EXPECT_THAT(found, testing::Pointwise(testing::FloatNear(1e-4F), Values(expected)));
}

TEST(Llc, AgreesWithTheDirectSolution) {
  Random random = RandomStream(4, 0);
  const Matrix words = RandomMatrix(40, 3, random);
  const Matrix colours = RandomMatrix(300, 3, random);
  const std::vector<LlcCode> codes = LlcCodes(colours, words);
  for (int i = 0; i < colours.rows(); ++i) {
    const Eigen::MatrixXd offsets = (words.rowwise() - colours.row(i)).cast<double>();
    std::vector<int> nearest(words.rows());
    std::iota(nearest.begin(), nearest.end(), 0);
    std::ranges::sort(nearest, {}, [&](int word) { return offsets.row(word).norm(); });
    nearest.resize(LlcCode::kNeighbours);
    ASSERT_THAT(codes[i].words, testing::ElementsAreArray(nearest));
    Eigen::Matrix<double, LlcCode::kNeighbours, LlcCode::kNeighbours> gram;
    for (int j = 0; j < gram.size(); ++j)
      gram(j) = offsets.row(nearest[j % 5]).dot(offsets.row(nearest[j / 5]));
    gram.diagonal().array() += 0.01 * gram.trace();
    const Eigen::VectorXd weights = gram.inverse().rowwise().sum();
    for (int j = 0; j < LlcCode::kNeighbours; ++j)
      ASSERT_NEAR(codes[i].weights[j], weights[j] / weights.sum(), 1e-4);
  }
}

class Encoding : public testing::Test {
 protected:
  static std::vector<Region> RegionsOn(const PlantedView& planted) {
    return {{kForegroundName, planted.view.box, planted.mask},
            {.name = "part", .window = {70, 50, 50, 50}, .weight = 0.5}};
  }

  static std::shared_ptr<const Encoder> Train() {
    v1::EncoderSettings settings = ProfileSettings("default")->encoder();
    settings.mutable_sift()->set_gaussians(8);
    settings.mutable_colour()->set_gaussians(4);
    settings.mutable_lab()->set_words(16);
    settings.set_vocabulary_samples(1000);
    const auto load = [](int seed) {
      const PlantedView planted = CreatureView(seed, 0.5);
      return RegionSample{planted.view, RegionsOn(planted)};
    };
    return Encoder::Create(
               TrainVocabularies({{kForegroundName, "part"}, 4, load, settings}).value())
        .value();
  }

  const std::shared_ptr<const Encoder> encoder_ = Train();
  const PlantedView planted_ = CreatureView(9, 0.5);
};

TEST_F(Encoding, ARegionHasItsWeightAndIgnoresTheOthers) {
  const std::vector<Region> regions = RegionsOn(planted_);
  const Signature together = encoder_->Encode(planted_.view, regions).value();
  for (int i = 0; i < 2; ++i) {
    const Signature alone = encoder_->Encode(planted_.view, {&regions[i], 1}).value();
    float agreement = 0;
    for (int j = 0; j < 3; ++j) agreement += Dot(alone[j].values, together[3 * i + j].values);
    EXPECT_NEAR(agreement, regions[i].weight * regions[i].weight, 1e-4);
  }
}

TEST_F(Encoding, AMirroredRegionIsTheRegionOfTheMirrorImage) {
  std::vector<Region> regions = RegionsOn(planted_);
  const Signature expected = encoder_->Encode(planted_.view, regions).value();
  View flipped;
  cv::flip(planted_.view.pixels, flipped.pixels, 1);
  for (Region& region : regions) {
    region.mirrored = true;
    region.window.x = flipped.pixels.cols - region.window.br().x;
    if (!region.mask.empty()) cv::flip(region.mask, region.mask, 1);
  }
  const Signature found = encoder_->Encode(flipped, regions).value();
  for (int i = 0; i < expected.size(); ++i)
    EXPECT_EQ(found[i].values, expected[i].values) << expected[i].name;
}

TEST_F(Encoding, ARegionOutsideTheViewIsZeroAndAnUnknownOneAnError) {
  for (const bool mirrored : {false, true}) {
    const Region outside{.name = "part", .window = {-90, 400, 50, 50}, .mirrored = mirrored};
    const Signature signature = encoder_->Encode(planted_.view, {&outside, 1}).value();
    for (const Block& block : signature) EXPECT_THAT(block.values, testing::Each(0));
  }
  EXPECT_THAT(encoder_->Encode(planted_.view, std::array{Region{"wing"}}),
              Refused("no region 'wing'"));
}

}  // namespace
}  // namespace symbio
