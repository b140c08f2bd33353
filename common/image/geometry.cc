#include "common/image/geometry.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "symbio/v1/geometry.pb.h"

namespace symbio {

double Overlap(const Box& a, const Box& b) {
  const double shared = (a & b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

absl::StatusOr<Box> ClipBox(const Box& box, cv::Size image) {
  const auto fault = [&](std::string_view cause) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the box (x %g, y %g, width %g, height %g) %s", box.x, box.y, box.width,
                        box.height, cause));
  };
  for (const double value : {box.x, box.y, box.width, box.height}) {
    if (!std::isfinite(value)) return fault("is not finite");
  }
  if (box.empty()) return fault("is empty");
  const Box frame(0, 0, image.width, image.height);
  if (box.x >= frame.width || box.y >= frame.height || box.br().x <= 0 || box.br().y <= 0) {
    return fault(absl::StrFormat("lies outside the %d x %d image", image.width, image.height));
  }
  const Box clipped = box & frame;
  if (clipped.empty()) return fault("is empty");
  return clipped;
}

Box Transform::operator()(const Box& box) const {
  return {box.x * scale.x + shift.x, box.y * scale.y + shift.y, box.width * scale.x,
          box.height * scale.y};
}

Transform Transform::Inverse() const {
  return {{1 / scale.x, 1 / scale.y}, {-shift.x / scale.x, -shift.y / scale.y}};
}

Transform MapOnto(const Box& from, const Box& to) {
  const cv::Point2d scale(to.width / from.width, to.height / from.height);
  return {scale, {to.x - from.x * scale.x, to.y - from.y * scale.y}};
}

cv::Rect Grown(const cv::Rect& rect, int margin) {
  return rect - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin);
}

cv::Rect Covering(const Box& box) {
  const cv::Point corner(cvFloor(box.x), cvFloor(box.y));
  return {corner.x, corner.y, std::max(1, cvCeil(box.br().x) - corner.x),
          std::max(1, cvCeil(box.br().y) - corner.y)};
}

Box BoxBeside(std::span<const Box> objects, const Box& frame) {
  constexpr double kMaxAspect = 4.0 / 3;
  Box all;
  for (const Box& object : objects) all |= object & frame;
  if (all.empty()) all = {frame.tl(), frame.tl()};
  Box best;
  for (const Box& strip :
       {Box(frame.tl(), cv::Point2d(all.x, frame.br().y)),
        Box(frame.tl(), cv::Point2d(frame.br().x, all.y)), Box({all.br().x, frame.y}, frame.br()),
        Box({frame.x, all.br().y}, frame.br())}) {
    const cv::Point2d size(std::min(strip.width, kMaxAspect * strip.height),
                           std::min(strip.height, kMaxAspect * strip.width));
    const Box piece((strip.tl() + strip.br() - size) / 2, cv::Size2d(size));
    if (piece.area() > best.area()) best = piece;
  }
  return best;
}

Box FromMessage(const v1::Box& message) {
  return {message.x(), message.y(), message.width(), message.height()};
}

void ToMessage(const Box& box, v1::Box& message) {
  message.set_x(box.x);
  message.set_y(box.y);
  message.set_width(box.width);
  message.set_height(box.height);
}

}  // namespace symbio
