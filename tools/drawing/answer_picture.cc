#include "tools/drawing/answer_picture.h"

#include <algorithm>
#include <bit>
#include <opencv2/imgproc.hpp>

#include "absl/strings/str_format.h"
#include "common/image/codec.h"
#include "tools/drawing/colours.h"

namespace symbio {
namespace {

constexpr int kLargeSidePx = 1024;
constexpr double kDimming = 0.4;

void DrawCaption(const std::string& text, cv::Point corner, int weight, Image& picture) {
  const double scale = 0.4 * weight;
  int descent = 0;
  const cv::Size size =
      cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, scale, weight, &descent) + cv::Size(4, 4);
  const cv::Point start(std::max(0, std::min(corner.x, picture.cols - size.width)),
                        std::max(corner.y - descent, size.height));
  cv::rectangle(picture, start - cv::Point(0, size.height), start + cv::Point(size.width, descent),
                cv::Scalar(), cv::FILLED);
  cv::putText(picture, text, start + cv::Point(2, -1), cv::FONT_HERSHEY_SIMPLEX, scale,
              cv::Scalar::all(255), weight, cv::LINE_AA);
}

}  // namespace

absl::StatusOr<Image> DrawAnswer(std::string_view photo, const v1::ClassifyResponse& response) {
  ASSIGN_OR_RETURN(const EncodedImage encoded, EncodedImage::Open(photo));
  const cv::Size size = encoded.size();
  ASSIGN_OR_RETURN(
      const Image pixels,
      encoded.Decode(encoded.ShrinkFor(std::max(size.width, size.height) / kLargeSidePx)));
  const Transform to_picture =
      MapOnto(Box({}, cv::Size2d(size)), Box({}, cv::Size2d(pixels.size())));
  const int weight = 1 + std::max(pixels.cols, pixels.rows) / kLargeSidePx;

  Image picture = pixels * kDimming;
  for (const v1::Object& object : response.objects()) {
    ASSIGN_OR_RETURN(const Mask cells, FromMessage(object.mask()));
    const Mask mask =
        PlaceMask(cells, to_picture(FromMessage(object.mask().box())), picture.size());
    pixels.copyTo(picture, mask);
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(mask, outlines, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    cv::drawContours(picture, outlines, -1, cv::Scalar::all(255), weight);
  }
  for (const v1::Object& object : response.objects()) {
    const cv::Rect box = to_picture(FromMessage(object.box()));
    cv::rectangle(picture, box, cv::Scalar::all(160), weight);
    for (int i = 0; i < object.parts_size(); ++i) {
      cv::rectangle(picture, to_picture(FromMessage(object.parts(i).box())), PartColour(i),
                    2 * weight);
    }
    if (object.predictions().empty()) continue;
    const v1::Prediction& best = object.predictions(0);
    DrawCaption(object.unknown()
                    ? "unknown"
                    : absl::StrFormat("%s %.0f%%", best.label(), 100 * best.probability()),
                box.tl(), weight, picture);
  }
  return picture;
}

}  // namespace symbio
