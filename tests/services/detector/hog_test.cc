#include "services/detector/hog.h"

#include <opencv2/core.hpp>

#include "services/detector/correlation.h"
#include "tests/support/testing.h"

extern "C" {
#include <vl/hog.h>
}

namespace symbio {
namespace {

// VLFeat keeps images and features plane by plane.
HogMap VlfeatHog(const Image& image, int cell_px) {
  const cv::Mat1f planes = image.reshape(1, image.total()).t();
  VlHog* hog = vl_hog_new(VlHogVariantUoctti, kHogOrientations, VL_FALSE);
  vl_hog_put_image(hog, planes[0], image.cols, image.rows, 3, cell_px);
  const cv::Size cells(vl_hog_get_width(hog), vl_hog_get_height(hog));
  cv::Mat1f features = cv::Mat1f::zeros(kHogChannels, cells.area());
  vl_hog_extract(hog, features[0]);
  vl_hog_delete(hog);
  return {cv::Mat(features.t()).reshape(1, cells.height)};
}

TEST(Hog, AgreesWithVlfeat) {
  Random random = RandomStream(1, 0);
  for (const int cell_px : {4, 7, 16}) {
    const Image image = RandomImage(cv::Size(9, 5) * cell_px, random);
    const HogMap expected = VlfeatHog(image, cell_px);
    ForEachInstructionSet([&] {
      // A gradient that is exactly vertical lies between two directions, and either is right.
      EXPECT_LT(cv::norm(ComputeHog(ComputeGradients(image), cell_px).values, expected.values,
                         cv::NORM_RELATIVE | cv::NORM_L2),
                0.04);
    });
  }
}

TEST(Hog, EveryGradientTakesItsNearestDirection) {
  Random random = RandomStream(2, 0);
  Image image(40, 53);
  cv::RNG(random()).fill(image, cv::RNG::UNIFORM, 0, 256);
  ForEachInstructionSet([&] {
    const Gradients gradients = ComputeGradients(image);
    for (int i = 0; i < 38 * 51; ++i) {
      const int x = 1 + i % 51;
      const int y = 1 + i / 51;
      cv::Point2d strongest;
      for (int c = 0; c < 3; ++c) {
        const cv::Point2d gradient(image(y, x + 1)[c] - image(y, x - 1)[c],
                                   image(y + 1, x)[c] - image(y - 1, x)[c]);
        if (gradient.dot(gradient) > strongest.dot(strongest)) strongest = gradient;
      }
      ASSERT_NEAR(gradients.magnitude(y, x), cv::norm(strongest), 1e-3);
      const double turn = std::atan2(strongest.y, strongest.x) / CV_PI * kHogOrientations -
                          gradients.direction(y, x);
      ASSERT_LE(std::abs(std::remainder(turn, 2 * kHogOrientations)), 0.5001);
    }
  });
}

TEST(Hog, MirroringTheMapMirrorsTheImage) {
  Random random = RandomStream(3, 0);
  const Image image = RandomImage({64, 48}, random);
  Image flipped;
  cv::flip(image, flipped, 1);
  EXPECT_LT(
      cv::norm(ComputeHog(ComputeGradients(image), 8).Mirrored().values,
               ComputeHog(ComputeGradients(flipped), 8).values, cv::NORM_RELATIVE | cv::NORM_L2),
      0.04);
}

TEST(Correlate, AgreesWithDotProducts) {
  ForEachInstructionSet([] {
    Random random = RandomStream(4, 0);
    for (int trial = 0; trial < 40; ++trial) {
      const cv::Size size(1 + Below(70, random), 1 + Below(5, random));
      const cv::Size step(1 + Below(5, random), 1 + Below(3, random));
      const cv::Mat1f map = RandomMap(size + cv::Size(Below(20, random), Below(9, random)), random);
      const MapPair filters = {RandomMap(size, random), RandomMap(size, random)};
      const MapPair results = Correlate(map, filters, step);
      for (int i = 0; i < 2 * results[0].total(); ++i) {
        const cv::Point at(i / 2 % results[0].cols, i / 2 / results[0].cols);
        ASSERT_NEAR(results[i % 2](at),
                    filters[i % 2].dot(map({{at.x * step.width, at.y * step.height}, size})), 1e-4);
      }
    }
  });
}

}  // namespace
}  // namespace symbio
