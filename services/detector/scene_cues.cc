#include "services/detector/scene_cues.h"

#include <opencv2/imgproc.hpp>

#include "absl/log/absl_check.h"
#include "common/learning/kmeans.h"
#include "common/math/kernels.h"

namespace symbio {
namespace {

constexpr int kCellPx = 4;
constexpr int kSampleStepCells = 5;
// The differences over which likeness fades: of Lab's bytes, and in cells.
constexpr float kColourSpread = 9;
constexpr float kPlaceSpread = 7;

cv::Mat1f Blurred(const cv::Mat1f& values, int side) {
  cv::Mat1f blurred;
  cv::blur(values, blurred, {side, side}, {-1, -1}, cv::BORDER_REFLECT);
  return blurred;
}

cv::Mat1f Shrunk(const cv::Mat1f& pixels) {
  cv::Mat1f cells;
  cv::resize(pixels, cells, pixels.size() / kCellPx, 0, 0, cv::INTER_AREA);
  return cells;
}

cv::Mat1f OverItsPeak(const cv::Mat1f& values) {
  return values / (cv::norm(values, cv::NORM_INF) + 1e-3);
}

cv::Mat1f Length(const cv::Mat1f& x, const cv::Mat1f& y) {
  cv::Mat1f length;
  cv::magnitude(x, y, length);
  return length;
}

// For each cell, about the least range of values along any path from the border (Zhang et al.,
// 2015): large for what is walled in.
cv::Mat1f BarrierDistance(const cv::Mat1f& values) {
  cv::Mat1f distance = cv::Mat1f::zeros(values.size());
  cv::Mat1f low = values.clone();
  cv::Mat1f high = values.clone();
  const cv::Rect inside = cv::Rect(1, 1, values.cols - 2, values.rows - 2);
  if (inside.empty()) return distance;
  distance(inside) = 1e6F;
  for (const int step : {1, -1, 1}) {
    for (int i = 0; i < inside.area(); ++i) {
      const int index = step > 0 ? i : inside.area() - 1 - i;
      const cv::Point at(1 + index % inside.width, 1 + index / inside.width);
      for (const cv::Point from : {at - cv::Point(step, 0), at - cv::Point(0, step)}) {
        const float least = std::min(low(from), values(at));
        const float most = std::max(high(from), values(at));
        if (most - least >= distance(at)) continue;
        distance(at) = most - least;
        low(at) = least;
        high(at) = most;
      }
    }
  }
  return distance;
}

// Softly assigns each cell to those of a sample whose `looks` are nearest.
Matrix Likeness(const std::vector<cv::Mat1f>& looks) {
  const cv::Size cells = looks.front().size();
  Matrix all(cells.area(), looks.size());
  for (int i = 0; i < looks.size(); ++i) {
    all.col(i) = Eigen::VectorXf::Map(looks[i][0], cells.area());
  }
  std::vector<int> sample;
  for (int y = cells.height % kSampleStepCells / 2; y < cells.height; y += kSampleStepCells) {
    for (int x = cells.width % kSampleStepCells / 2; x < cells.width; x += kSampleStepCells) {
      sample.push_back(y * cells.width + x);
    }
  }
  Matrix likeness = RelativeDistances(all, all(sample, Eigen::placeholders::all));
  // The floor keeps the weights clear of subnormal numbers, which are slow.
  for (auto row : likeness.rowwise()) row = ((row.minCoeff() - row.array()) / 2).max(-30);
  Exp(Values(likeness));
  for (auto row : likeness.rowwise()) row *= 1 / row.sum();
  return likeness;
}

// Each map's mean over the cells that are like each cell. Then how many those are, as a share.
std::vector<cv::Mat1f> Spread(const Matrix& likeness, const std::vector<cv::Mat1f>& maps) {
  Matrix rows = Matrix::Ones(maps.size() + 1, likeness.rows());
  for (int i = 0; i < maps.size(); ++i) std::copy_n(maps[i][0], rows.cols(), Row(rows, i).data());
  Matrix sums = Product(rows, likeness);
  const RowVector counts = sums.bottomRows(1).array() + 1e-6F;
  sums.array().rowwise() /= counts.array();
  sums.bottomRows(1) = counts / likeness.rows();
  Multiply(sums, likeness, rows, {.transpose_b = true});
  std::vector<cv::Mat1f> spread;
  spread.reserve(rows.rows());
  for (int i = 0; i < rows.rows(); ++i) {
    spread.push_back(cv::Mat1f(maps[0].rows, maps[0].cols, Row(rows, i).data()).clone());
  }
  return spread;
}

}  // namespace

SceneCues::SceneCues(const Image& photo) {
  const double scale = static_cast<double>(kSceneSideCells) / std::max(photo.cols, photo.rows);
  cells_ = {std::max(1, cvRound(scale * photo.cols)), std::max(1, cvRound(scale * photo.rows))};
  values_ = Matrix::Zero(kCount, cells_.area());
  Image pixels;
  cv::resize(photo, pixels, cells_ * kCellPx);
  cv::Mat1f lightness;
  cv::Mat1b grey;
  cv::cvtColor(pixels, grey, cv::COLOR_RGB2GRAY);
  grey.convertTo(lightness, CV_32F);
  cv::resize(pixels, pixels, cells_, 0, 0, cv::INTER_AREA);
  cv::cvtColor(pixels, pixels, cv::COLOR_RGB2Lab);
  std::vector<cv::Mat1f> looks;  // L, a, b, and then texture.
  cv::split(cv::Mat3f(pixels) - cv::Scalar::all(128), looks);
  looks[0] *= 0.5;
  for (const cv::Mat1f& channel : looks) AddAtScales(channel, {1, 5});
  Add(Length(looks[1], looks[2]));
  AddTexture(lightness, looks);
  AddContrast(looks);
  AddLayout(looks);
  own_cues_ = added_;
}

void SceneCues::Add(const cv::Mat1f& cue) {
  ABSL_CHECK(added_ < kCount);
  std::copy_n(cue[0], cue.total(), Row(values_, added_++).data());
}

void SceneCues::AddAtScales(const cv::Mat1f& cue, std::initializer_list<int> sides) {
  for (const int side : sides) Add(side == 1 ? cue : Blurred(cue, side));
}

// Objects are usually in focus, and their edges turn every way, unlike those of stems and wires.
void SceneCues::AddTexture(const cv::Mat1f& lightness, std::vector<cv::Mat1f>& looks) {
  cv::Mat1f dx;
  cv::Mat1f dy;
  cv::Mat1f bends;
  cv::Sobel(lightness, dx, CV_32F, 1, 0, 1);
  cv::Sobel(lightness, dy, CV_32F, 0, 1, 1);
  cv::Laplacian(lightness, bends, CV_32F);
  const cv::Mat1f strength = Length(dx, dy) + 1;
  const cv::Mat1f edges = Shrunk(strength);
  const cv::Mat1f detail = Shrunk(cv::abs(bends)) + 1;
  AddAtScales(edges, {1, 5});
  AddAtScales(detail / cv::mean(detail)[0], {1, 5, 13});
  Add(OverItsPeak(Blurred(edges, 9)));
  AddAtScales(detail / edges, {1, 5});
  // The gradient with its angle doubled, so that opposite ones add up.
  const cv::Mat1f upright = Shrunk((dx.mul(dx) - dy.mul(dy)) / strength);
  const cv::Mat1f slanted = Shrunk(2 * dx.mul(dy) / strength);
  for (const int side : {1, 3, 7, 15}) {
    const cv::Mat1f all = Blurred(edges, side);
    Add(Length(Blurred(upright, side), Blurred(slanted, side)) / all);
    Add(Blurred(upright, side) / all);
  }
  cv::log(Blurred(detail, 3), looks.emplace_back());
  looks.back() *= 1.5 * kColourSpread;
}

void SceneCues::AddContrast(const std::vector<cv::Mat1f>& looks) {
  for (const auto& [centre, surround] : {std::pair(1, 5), {3, 13}, {7, 31}}) {
    const auto difference = [&](int i) -> cv::Mat1f {
      return Blurred(looks[i], centre) - Blurred(looks[i], surround);
    };
    Add(difference(0));
    Add(Length(difference(1), difference(2)));
  }
  const cv::Mat1f in_lightness = BarrierDistance(looks[0]);
  const cv::Mat1f in_colour = BarrierDistance(looks[1]) + BarrierDistance(looks[2]);
  Add(in_lightness);
  Add(in_colour);
  AddAtScales(OverItsPeak(in_lightness + 2 * in_colour), {1, 7});
}

// The background's looks are widespread, and reach the border.
void SceneCues::AddLayout(const std::vector<cv::Mat1f>& looks) {
  cv::Mat1f x(cells_);
  cv::Mat1f y(cells_);
  cv::Mat1f depth(cells_);
  for (int i = 0; i < cells_.area(); ++i) {
    const cv::Point at(i % cells_.width, i / cells_.width);
    x(at) = at.x - (cells_.width - 1) / 2.0F;
    y(at) = at.y - (cells_.height - 1) / 2.0F;
    depth(at) = std::min({at.x, at.y, cells_.width - 1 - at.x, cells_.height - 1 - at.y});
  }
  Add(depth);
  Add(cv::abs(x) / cells_.width);
  Add(y / cells_.height);

  std::vector<cv::Mat1f> scaled;
  scaled.reserve(looks.size() + 2);
  for (const cv::Mat1f& look : looks) scaled.emplace_back(look / kColourSpread);
  alike_ = Likeness(scaled);
  scaled.emplace_back(x / kPlaceSpread);
  scaled.emplace_back(y / kPlaceSpread);
  near_and_alike_ = Likeness(scaled);

  const cv::Mat1f border = cv::Mat1f(depth < 3) / 255;
  const std::vector<cv::Mat1f> means = Spread(alike_, {x, y, x.mul(x) + y.mul(y), border});
  const cv::Mat1f scatter = means[2] - means[0].mul(means[0]) - means[1].mul(means[1]);
  AddAtScales(scatter, {1, 5, 13});
  Add(Length(x - means[0], y - means[1]));
  AddAtScales(means[3], {1, 5, 13});
  AddAtScales(means[4], {1, 5});
  const std::vector<cv::Mat1f> nearby = Spread(near_and_alike_, {border, scatter, looks[3]});
  Add(nearby[0]);
  Add(nearby[1]);
  Add(nearby[2] - cv::mean(looks[3]));
}

void SceneCues::SetGuess(const cv::Mat1f& chances) {
  added_ = own_cues_;
  AddAtScales(chances, {1, 3, 7, 15, 31});
  const cv::Mat1f smooth = Blurred(chances, 5);
  Add(OverItsPeak(smooth));
  Add(OverItsPeak(Blurred(chances, 15)));
  Add(cv::Mat1f(cells_, cv::norm(smooth, cv::NORM_INF)));
  const cv::Mat1f by_looks = Spread(alike_, {chances})[0];
  AddAtScales(by_looks, {1, 5});
  Add(Spread(near_and_alike_, {chances})[0]);
  for (const auto& [operation, side] : {std::pair(cv::MORPH_OPEN, 5),
                                        {cv::MORPH_CLOSE, 9},
                                        {cv::MORPH_DILATE, 7},
                                        {cv::MORPH_DILATE, 19}}) {
    cv::Mat1f shaped;
    cv::morphologyEx(smooth, shaped, operation, cv::Mat1b::ones(side, side));
    Add(shaped);
  }
  constexpr int kReach = 5;
  cv::Mat1f padded;
  cv::copyMakeBorder(smooth, padded, kReach, kReach, kReach, kReach, cv::BORDER_CONSTANT);
  const auto shifted = [&](int x, int y) -> cv::Mat1f {
    return padded(cv::Rect({kReach + x, kReach + y}, cells_)).clone();
  };
  Add(shifted(0, -kReach));
  Add(shifted(0, kReach));
  Add(cv::max(shifted(-kReach, 0), shifted(kReach, 0)));
  Add(cv::min(shifted(-kReach, 0), shifted(kReach, 0)));
  ABSL_CHECK(added_ == kCount);
}

}  // namespace symbio
