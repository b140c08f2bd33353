#include <limits>
#include <opencv2/core.hpp>

#include "common/image/codec.h"
#include "common/stages/messages.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

TEST(Geometry, ClipsBoxesAndNamesTheirFaults) {
  const cv::Size image(100, 50);
  EXPECT_EQ(ClipBox({-10, 40, 30, 30}, image).value(), Box(0, 40, 20, 10));
  EXPECT_EQ(ClipBox({-1e30, -1e30, 1e31, 1e31}, image).value(), Box(0, 0, 100, 50));
  EXPECT_THAT(ClipBox({5, 5, 0, 10}, image), Refused("is empty"));
  EXPECT_THAT(ClipBox({5, 5, 10, -1}, image), Refused("is empty"));
  EXPECT_THAT(ClipBox({100, 0, 5, 5}, image), Refused("outside the 100 x 50 image"));
  EXPECT_THAT(ClipBox({-5, 0, 5, 5}, image), Refused("outside"));
  EXPECT_THAT(ClipBox({std::nan(""), 0, 5, 5}, image), Refused("not finite"));
  EXPECT_THAT(ClipBox({0, 0, std::numeric_limits<double>::infinity(), 5}, image),
              Refused("not finite"));
}

TEST(Mask, RunsStartWithBackgroundAndCrossRows) {
  v1::Mask message;
  ToMessage(Mask((Mask(2, 3) << 1, 0, 1, 1, 0, 0)), message);
  EXPECT_THAT(message.runs(), testing::ElementsAre(0, 1, 1, 2, 2));
  message.add_runs(1);
  EXPECT_THAT(FromMessage(message), Refused("sum to 7"));
}

TEST(Mask, SurvivesRunLengthCoding) {
  Random random = RandomStream(1, 0);
  for (int trial = 0; trial < 100; ++trial) {
    const cv::Size size(1 + Below(20, random), 1 + Below(20, random));
    const Mask mask = (RandomMap(size, random) > Uniform(-1.2, 1.2, random)) & 1;
    v1::Mask message;
    ToMessage(mask, message);
    EXPECT_EQ(cv::norm(FromMessage(message).value(), mask), 0);
  }
}

TEST(Mask, IsStretchedOverItsExtent) {
  const Mask placed = PlaceMask(RectMask({4, 2}, {1, 1, 2, 1}), {10, 20, 12, 10}, {40, 40});
  EXPECT_EQ(cv::norm(placed, RectMask({40, 40}, {13, 25, 6, 5})), 0);
}

TEST(Codec, EveryCutOfAFileIsRefusedOrWhole) {
  Random random = RandomStream(2, 0);
  const Image image = RandomImage({67, 45}, random);
  for (const char* suffix : {".jpg", ".jpg[interlace]", ".png", ".webp", ".tif"}) {
    const std::string bytes = EncodeImage(image, suffix).value();
    for (const int shrink : {1, 4, 16}) {
      const Image whole = EncodedImage::Open(bytes).value().Decode(shrink).value();
      for (size_t size = 0; size < bytes.size(); size += bytes.size() / 23) {
        const auto cut = EncodedImage::Open(std::string_view(bytes).substr(0, size));
        const auto pixels = cut.ok() ? cut->Decode(shrink) : cut.status();
        if (pixels.ok()) {
          EXPECT_EQ(cv::norm(*pixels, whole), 0)
              << suffix << " cut to " << size << " of " << bytes.size() << ", shrunk by " << shrink;
        } else {
          EXPECT_THAT(pixels, Refused("the image"));
        }
      }
    }
  }
}

TEST(Codec, AJpegThatLacksItsLastRowsIsRefusedAtAnySize) {
  Random random = RandomStream(3, 0);
  const std::string bytes = EncodeImage(RandomImage({64, 65}, random), ".jpg").value();
  EXPECT_THAT(EncodedImage::Open(bytes.substr(0, bytes.size() - 10)), Refused("cut short"));
  EXPECT_TRUE(EncodedImage::Open(bytes + "a video \xFF\xDA follows").ok());
}

TEST(Codec, RefusesFormatsThatAreNotListed) {
  EXPECT_THAT(
      EncodedImage::Open(R"(<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>)"),
      Refused("it is not JPEG"));
}

TEST(Messages, RefuseWhatTheStagesCannotTake) {
  v1::View view;
  ToMessage(View{Image::zeros(4, 6), {1, 1, 5, 3}}, view);
  EXPECT_EQ(FromMessage(view).value().box, cv::Rect(1, 1, 5, 3));
  view.mutable_box()->set_width(6);
  EXPECT_THAT(FromMessage(view), Refused("must lie inside"));
  view.set_height(5);
  EXPECT_THAT(FromMessage(view), Refused("with 72 bytes"));

  v1::SaliencyMap map;
  ToMessage(SaliencyMap{{0, 4}, {0, 2, 3}, cv::Mat1f::ones(2, 1)}, map);
  EXPECT_TRUE(FromMessage(map).ok());
  map.set_values(0, std::nanf(""));
  EXPECT_THAT(FromMessage(map), Refused("out of range"));
  map.set_y_edges(1, 9);
  EXPECT_THAT(FromMessage(map), Refused("edges"));
}

}  // namespace
}  // namespace symbio
