#include "services/detector/finder.h"

#include <algorithm>
#include <cmath>

#include "services/detector/blobs.h"

namespace symbio {
namespace {

// In log-odds. Even a doubtful best blob is a better guess at the object than the whole frame.
constexpr float kLeastFirstScore = -2;
constexpr float kLeastScore = 0;
// A box with more than this share inside a better one is a piece of that object.
constexpr double kMaxSharedArea = 0.5;
constexpr int kMaxDepth = 8;

void ToMessage(const Forest& forest, v1::Forest& message) {
  message.set_depth(forest.depth);
  message.mutable_features()->Assign(forest.features.begin(), forest.features.end());
  message.mutable_thresholds()->Assign(forest.thresholds.begin(), forest.thresholds.end());
  message.mutable_leaves()->Assign(forest.leaves.begin(), forest.leaves.end());
}

absl::StatusOr<Forest> FromMessage(const v1::Forest& message, int features) {
  Forest forest{message.depth(),
                {message.features().begin(), message.features().end()},
                {message.thresholds().begin(), message.thresholds().end()},
                {message.leaves().begin(), message.leaves().end()}};
  const size_t tests = forest.features.size();
  if (forest.depth < 1 || forest.depth > kMaxDepth || forest.thresholds.size() != tests ||
      tests % forest.depth != 0 || forest.leaves.size() != tests / forest.depth << forest.depth ||
      !std::ranges::all_of(forest.features, [&](int i) { return i >= 0 && i < features; }) ||
      !std::ranges::all_of(forest.leaves, [](float leaf) { return std::abs(leaf) < 1e6F; })) {
    return InvalidArgument("a forest is not valid");
  }
  return forest;
}

}  // namespace

cv::Mat1f MapForeground(std::span<const Forest> passes, SceneCues& cues) {
  cv::Mat1f chances;
  for (const Forest& pass : passes) {
    if (!chances.empty()) cues.SetGuess(chances);
    chances.create(cues.cells());
    RowVector::Map(chances[0], chances.total()) = pass.Predict(cues.values()).array().logistic();
  }
  return chances;
}

std::vector<Detection> Finder::Find(const Image& photo) const {
  if (passes.empty()) return {};
  SceneCues cues(photo);
  const Blobs blobs(MapForeground(passes, cues));
  const RowVector scores = score.Predict(blobs.measures);
  Matrix beyond(margins.size(), scores.size());
  for (int side = 0; side < margins.size(); ++side) {
    beyond.row(side) = margins[side].Predict(blobs.measures).cwiseMax(-0.4F);
  }
  const Box frame({}, cv::Size2d(photo.size()));
  const Transform to_photo = MapOnto(Box({}, cv::Size2d(cues.cells())), frame);
  std::vector<Detection> all;
  for (int i = 0; i < scores.size(); ++i) {
    const Box blob = to_photo(blobs.bounds[i]);
    const Box box(blob.tl() - cv::Point2d(beyond(0, i) * blob.width, beyond(1, i) * blob.height),
                  blob.br() + cv::Point2d(beyond(2, i) * blob.width, beyond(3, i) * blob.height));
    if (const Box inside = box & frame; !inside.empty()) all.push_back({inside, scores[i]});
  }
  std::ranges::stable_sort(all, std::greater(), &Detection::score);
  std::vector<Detection> kept;
  for (const Detection& next : all) {
    if (kept.size() == kMaxDetections) break;
    if (next.score < (kept.empty() ? kLeastFirstScore : kLeastScore)) break;
    const auto covers = [&](const Detection& better) {
      return (better.box & next.box).area() > kMaxSharedArea * next.box.area();
    };
    if (std::ranges::none_of(kept, covers)) kept.push_back(next);
  }
  return kept;
}

v1::FinderModel ToMessage(const Finder& finder) {
  v1::FinderModel message;
  for (const Forest& pass : finder.passes) ToMessage(pass, *message.add_passes());
  ToMessage(finder.score, *message.mutable_score());
  for (const Forest& margin : finder.margins) ToMessage(margin, *message.add_margins());
  return message;
}

absl::StatusOr<Finder> FromMessage(const v1::FinderModel& message) {
  Finder finder;
  if (message.passes().empty()) return finder;
  for (const v1::Forest& pass : message.passes()) {
    ASSIGN_OR_RETURN(finder.passes.emplace_back(), FromMessage(pass, SceneCues::kCount));
  }
  ASSIGN_OR_RETURN(finder.score, FromMessage(message.score(), Blobs::kMeasures));
  if (message.margins_size() != finder.margins.size()) {
    return InvalidArgument("the finder needs a margin for each side");
  }
  for (int side = 0; side < finder.margins.size(); ++side) {
    ASSIGN_OR_RETURN(finder.margins[side], FromMessage(message.margins(side), Blobs::kMeasures));
  }
  return finder;
}

}  // namespace symbio
