#include "tools/demo/creature.h"

#include <array>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace symbio {
namespace {

constexpr int kWidthPx = 400;
constexpr int kHeightPx = 320;
constexpr int kClutter = 90;

double Between(double low, double high, Random& random) {
  return std::uniform_real_distribution(low, high)(random);
}

cv::Scalar Near(const cv::Scalar& colour, double spread, Random& random) {
  cv::Scalar near = colour;
  for (int i = 0; i < 3; ++i) near[i] += Between(-spread, spread, random);
  return near;
}

cv::Scalar MarkColour(int index) {
  const std::array<cv::Scalar, 5> colours = {
      {{200, 50, 45}, {235, 200, 60}, {60, 90, 190}, {240, 240, 235}, {30, 30, 35}}};
  return colours[index % colours.size()];
}

struct Marks {
  // The first species differ in one or two marks. Every mark takes its turn before any repeats.
  explicit Marks(int species)
      : crown(species % 2 + species / 8 % 2 * 2),
        wing_bars(species / 2 % 2 * 2 + species / 16 % 2),
        throat(species / 4 % 2 + species / 32 % 2 * 2),
        tail(species / 64 % 4),
        eye_ring(species / 256 == 1) {}

  int crown;
  int wing_bars;
  int throat;
  int tail;
  bool eye_ring;
};

Image DrawClutter(Random& random) {
  const cv::Scalar ground = Near({105, 135, 105}, 35, random);
  Image pixels(kHeightPx, kWidthPx);
  pixels.setTo(ground);
  for (int i = 0; i < kClutter; ++i) {
    const cv::Point2d at{Between(0, kWidthPx, random), Between(0, kHeightPx, random)};
    const cv::Point2d reach{Between(-70, 70, random), Between(-70, 70, random)};
    if (i % 3 == 0) {
      cv::line(pixels, at - reach, at + reach, Near({95, 80, 60}, 25, random), 1 + i % 5,
               cv::LINE_AA);
    } else if (i % 8 == 1) {  // Berries in the colours of the marks.
      cv::circle(pixels, at, 4 + i % 7, Near(MarkColour(random() % 5), 15, random), cv::FILLED,
                 cv::LINE_AA);
    } else {
      const cv::Size2d axes(8 + std::abs(reach.x) / 2, 4 + std::abs(reach.y) / 5);
      cv::ellipse(pixels, at, axes, 4 * i, 0, 360, Near(ground, 35, random), cv::FILLED,
                  cv::LINE_AA);
    }
  }
  return pixels;
}

// Draws in the creature's own coordinates: the body's centre is 0, and it faces +x.
class Pen {
 public:
  Pen(CreaturePicture& picture, Random& random) : picture_(picture) {
    const cv::Point2d centre{Between(165, 235, random), Between(145, 175, random)};
    const double tilt = Between(-12, 12, random);
    to_picture_ = cv::getRotationMatrix2D_({}, tilt, Between(0.75, 1.05, random));
    if (random() % 2 == 0) to_picture_ = cv::Matx22d(-1, 0, 0, 1) * to_picture_;
    to_picture_(0, 2) = centre.x;
    to_picture_(1, 2) = centre.y;
  }

  void Polygon(const std::vector<cv::Point2d>& corners, const cv::Scalar& colour) {
    std::vector<cv::Point> placed;
    placed.reserve(corners.size());
    for (const cv::Point2d corner : corners)
      placed.emplace_back(cv::Point2d(to_picture_ * cv::Vec3d(corner.x, corner.y, 1)));
    cv::fillConvexPoly(picture_.pixels, placed, colour, cv::LINE_AA);
    cv::fillConvexPoly(picture_.mask, placed, 1);
  }

  void Ellipse(cv::Point2d centre, cv::Size2d axes, int degrees, const cv::Scalar& colour) {
    std::vector<cv::Point2d> outline;
    cv::ellipse2Poly(centre, axes, degrees, 0, 360, 10, outline);
    Polygon(outline, colour);
  }

 private:
  CreaturePicture& picture_;
  cv::Matx23d to_picture_;
};

void DrawBody(const Marks& marks, Pen& pen, Random& random) {
  const cv::Scalar coat = Near({170, 130, 125}, 25, random);
  const cv::Scalar dark = coat * 0.5;
  const cv::Point2d tail{-140, Between(15, 50, random)};
  const cv::Point2d head{Between(55, 75, random), Between(-62, -42, random)};
  for (const double x : {-8.0, 16.0})
    pen.Polygon({{x, 35}, {x + 5, 35}, {x + 9, 88}, {x + 3, 88}}, dark);
  pen.Polygon({{-50, -5}, {-50, 30}, tail + cv::Point2d(8, 14), tail - cv::Point2d(0, 14)}, dark);
  pen.Ellipse(tail + cv::Point2d(8, 0), {9, 15}, 0, Near(MarkColour(marks.tail + 3), 12, random));
  pen.Ellipse({0, 0}, {75, 48}, -18, coat);
  pen.Ellipse({-14, -2}, {50, 24}, -18, dark);
  for (int bar = 0; bar < marks.wing_bars; ++bar)
    pen.Ellipse({8.0 - 17 * bar, -9 + 5.5 * bar}, {3, 19}, -18, MarkColour(3));
  pen.Polygon({head + cv::Point2d(26, -8), head + cv::Point2d(58, 2), head + cv::Point2d(26, 9)},
              dark);
  pen.Ellipse(head, {33, 31}, 0, coat);
  pen.Ellipse(head + cv::Point2d(-3, -22), {19, 9}, -8, Near(MarkColour(marks.crown), 12, random));
  pen.Ellipse(head + cv::Point2d(8, 22), {14, 9}, -20,
              Near(MarkColour(marks.throat + 1), 12, random));
  if (marks.eye_ring) pen.Ellipse(head + cv::Point2d(12, -3), {9, 9}, 0, MarkColour(3));
  pen.Ellipse(head + cv::Point2d(12, -3), {5, 5}, 0, MarkColour(4));
}

}  // namespace

CreaturePicture DrawCreature(int species, Random& random) {
  CreaturePicture picture{DrawClutter(random), Mask::zeros(kHeightPx, kWidthPx)};
  Pen pen(picture, random);
  DrawBody(Marks(species), pen, random);
  cv::Mat grain(picture.pixels.size(), CV_16SC3);
  cv::RNG(random()).fill(grain, cv::RNG::UNIFORM, -9, 10);
  cv::add(picture.pixels, grain, picture.pixels, cv::noArray(), CV_8U);
  return picture;
}

}  // namespace symbio
