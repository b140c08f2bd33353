#include "tools/batch/shrink.h"

#include <bit>

#include "common/image/codec.h"
#include "common/image/geometry.h"

namespace symbio {
namespace {

int64_t MaxPixels(const v1::RequestLimits& limits) { return limits.megapixels() * 1'000'000LL; }

// Even if the pixels do not compress.
bool Fits(double width, double height, const v1::RequestLimits& limits) {
  return width * height <= MaxPixels(limits) &&
         1.01 * (3 * width + 1) * height + 4096 <= limits.image_bytes();
}

// A model looks a little beyond a box. The corner is on the grid of any shrinking that the box's
// size allows, so that the server averages the same pixels as it would in the whole photo.
Box Surroundings(const Box& box, const Box& frame) {
  const int side = cvCeil(std::max(box.width, box.height));
  const double step = std::bit_ceil<unsigned>(std::max(1, side / 32));
  const Box wide = Grown(Covering(box), side / 2 + 1);
  const auto down = [&](double at) { return std::floor(at / step) * step; };
  return frame & Box(cv::Point2d(down(wide.x), down(wide.y)),
                     cv::Point2d(down(wide.br().x) + step, down(wide.br().y) + step));
}

absl::StatusOr<v1::ClassifyResponse> ClassifyShrunk(const v1::RequestLimits& limits,
                                                    const ClassifyFunction& classify,
                                                    const EncodedImage& photo,
                                                    v1::ClassifyRequest& request) {
  const Box frame({}, cv::Size2d(photo.size()));
  Box box = frame;
  if (!request.boxes().empty()) {
    ASSIGN_OR_RETURN(box, ClipBox(FromMessage(request.boxes(0)), photo.size()));
  }
  const Box area = Surroundings(box, frame);
  int shrink = 1;
  while (shrink < kMaxImageSide && !Fits(area.width / shrink + 2, area.height / shrink + 2, limits))
    shrink *= 2;
  Transform to_sent;
  ASSIGN_OR_RETURN(const EncodedImage::Piece piece,
                   photo.DecodePiece(photo.ShrinkFor(shrink), [&](cv::Size shrunk) {
                     to_sent = MapOnto(frame, Box({}, cv::Size2d(shrunk)));
                     return Covering(to_sent(area)) & cv::Rect({}, shrunk);
                   }));
  to_sent.shift -= cv::Point2d(piece.area.tl());
  ASSIGN_OR_RETURN(*request.mutable_image(), EncodeImage(piece.pixels, ".png[compression=1]"));
  if (!request.boxes().empty()) ToMessage(to_sent(box), *request.mutable_boxes(0));

  ASSIGN_OR_RETURN(v1::ClassifyResponse response, classify(request));
  response.set_image_width(frame.width);
  response.set_image_height(frame.height);
  for (v1::Object& object : *response.mutable_objects()) {
    const bool found = object.box_source() == v1::BOX_SOURCE_FOUND;
    ToMessage(found ? to_sent.Inverse()(FromMessage(object.box())) & frame : box,
              *object.mutable_box());
  }
  return response;
}

}  // namespace

absl::StatusOr<v1::ClassifyResponse> ClassifyWithin(const v1::RequestLimits& limits,
                                                    const ClassifyFunction& classify,
                                                    v1::ClassifyRequest request) {
  // Few photos have too many pixels, so the header is read here only once the server has refused.
  absl::StatusOr<v1::ClassifyResponse> answer;
  const bool sent = request.image().size() <= limits.image_bytes();
  if (sent) {
    answer = classify(request);
    if (!absl::IsInvalidArgument(answer.status())) return answer;
  }
  const std::string bytes = std::move(*request.mutable_image());
  ASSIGN_OR_RETURN(const EncodedImage photo, EncodedImage::Open(bytes));
  if (sent && cv::Size2d(photo.size()).area() <= MaxPixels(limits)) return answer;
  return ClassifyShrunk(limits, classify, photo, request);
}

}  // namespace symbio
