#include "services/detector/finder_training.h"

#include <opencv2/imgproc.hpp>

#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/learning/boosting.h"
#include "services/detector/blobs.h"

namespace symbio {
namespace {

constexpr int kScenesPerPair = 4;
constexpr int kScenesPerBackground = 8;
constexpr int kScenesPerBlank = 40;
constexpr int kLeastBackgroundPx = 40;
constexpr int kCellSamples = 600'000;
constexpr int kMaxCellsPerScene = 1000;
// A blob stands for the object that it overlaps most, if by this much.
constexpr double kLeastOverlap = 0.3;

// Both at one height, and shrunk to the first one's longer side.
SegmentedScene SideBySide(const SegmentedScene& left, const SegmentedScene& right) {
  const int side = std::max(left.pixels.cols, left.pixels.rows);
  const double left_aspect = left.pixels.size().aspectRatio();
  const double aspect = left_aspect + right.pixels.size().aspectRatio();
  const cv::Size size(std::max(2, side), std::clamp(cvRound(side / aspect), 1, side));
  const int seam = std::clamp(cvRound(size.width * left_aspect / aspect), 1, size.width - 1);
  SegmentedScene pair{Image(size), Mask(size)};
  const auto paste = [&](const SegmentedScene& scene, const cv::Rect& place) {
    cv::resize(scene.pixels, pair.pixels(place), place.size(), 0, 0, cv::INTER_AREA);
    cv::resize(scene.foreground, pair.foreground(place), place.size(), 0, 0, cv::INTER_AREA);
    const Transform onto = MapOnto(Box({}, cv::Size2d(scene.pixels.size())), place);
    std::ranges::transform(scene.objects, std::back_inserter(pair.objects), onto);
    std::ranges::transform(scene.doubtful, std::back_inserter(pair.doubtful), onto);
  };
  paste(left, {0, 0, seam, size.height});
  paste(right, {seam, 0, size.width - seam, size.height});
  return pair;
}

// Photos as a data set has them always show one object or more, mostly in the middle.
void AddOtherScenes(std::vector<SegmentedScene>& scenes, Random& random) {
  const std::vector<int> order = Permutation(scenes.size(), random);
  for (int i = 0; i < order.size(); ++i) {
    const SegmentedScene scene = scenes[order[i]];
    const auto add_empty = [&](const Image& pixels) {
      scenes.push_back({pixels, Mask::zeros(pixels.size())});
    };
    if (i % kScenesPerPair == 1) scenes.push_back(SideBySide(scenes[order[i - 1]], scene));
    if (i % kScenesPerBlank == 0) add_empty(Image(scene.pixels.size(), scene.pixels(0, 0)));
    if (i % kScenesPerBackground != 0 || !scene.doubtful.empty()) continue;
    const cv::Rect frame({}, scene.pixels.size());
    const cv::Rect beside = cv::Rect(BoxBeside(scene.objects, frame)) & frame;
    if (std::min(beside.width, beside.height) >= kLeastBackgroundPx) {
      add_empty(scene.pixels(beside).clone());
    }
  }
}

// Samples with a column each, as Boost takes them.
struct Examples {
  Matrix samples;
  std::vector<float> targets;
};

Forest BoostOn(std::vector<Examples> pieces, const BoostingOptions& options, Random& random) {
  Examples all;
  for (const Examples& piece : pieces) {
    all.targets.insert(all.targets.end(), piece.targets.begin(), piece.targets.end());
  }
  all.samples.resize(pieces.front().samples.rows(), all.targets.size());
  Eigen::Index column = 0;
  for (Examples& piece : pieces) {
    all.samples.middleCols(column, piece.targets.size()) = std::exchange(piece.samples, {});
    column += piece.targets.size();
  }
  return Boost(all.samples, all.targets, options, random);
}

Transform ToCells(const SegmentedScene& scene, cv::Size cells) {
  return MapOnto(Box({}, cv::Size2d(scene.pixels.size())), Box({}, cv::Size2d(cells)));
}

// Cells as the pass after `passes` would see them, with their share of foreground.
Examples SampleCells(const SegmentedScene& scene, std::span<const Forest> passes, int count,
                     Random random) {
  SceneCues cues(scene.pixels);
  if (!passes.empty()) cues.SetGuess(MapForeground(passes, cues));
  cv::Mat1f truth;
  cv::resize(cv::Mat1f(scene.foreground), truth, cues.cells(), 0, 0, cv::INTER_AREA);
  std::vector<int> cells = SampleIndices(truth.total(), count, random);
  const Transform to_cells = ToCells(scene, cues.cells());
  std::erase_if(cells, [&](int cell) {
    const cv::Point2d centre = cv::Point2d(cv::Point(cell % truth.cols, cell / truth.cols));
    return truth(cell) == 0 && std::ranges::any_of(scene.doubtful, [&](const Box& box) {
             return to_cells(box).contains(centre + cv::Point2d(0.5, 0.5));
           });
  });
  Examples examples{cues.values()(Eigen::placeholders::all, cells)};
  for (const int cell : cells) examples.targets.push_back(truth(cell));
  return examples;
}

// The examples of the score, then of each margin.
std::array<Examples, 5> SampleBlobs(const SegmentedScene& scene, std::span<const Forest> passes) {
  SceneCues cues(scene.pixels);
  const Blobs blobs(MapForeground(passes, cues));
  const Transform to_scene = ToCells(scene, cues.cells()).Inverse();
  std::array<Examples, 5> examples;
  std::vector<int> judged;
  std::vector<int> matched;
  for (int i = 0; i < blobs.bounds.size(); ++i) {
    const Box blob = to_scene(blobs.bounds[i]);
    const auto overlap = [&](const Box& box) { return Overlap(blob, box); };
    const auto object = std::ranges::max_element(scene.objects, {}, overlap);
    const bool match = object != scene.objects.end() && overlap(*object) >= kLeastOverlap;
    const auto holds = [&](const Box& box) { return (box & blob).area() > blob.area() / 2; };
    if (!match && std::ranges::any_of(scene.doubtful, holds)) continue;
    judged.push_back(i);
    examples[0].targets.push_back(match ? 1 : 0);
    if (!match) continue;
    matched.push_back(i);
    examples[1].targets.push_back((blob.x - object->x) / blob.width);
    examples[2].targets.push_back((blob.y - object->y) / blob.height);
    examples[3].targets.push_back((object->br().x - blob.br().x) / blob.width);
    examples[4].targets.push_back((object->br().y - blob.br().y) / blob.height);
  }
  for (int i = 0; i < examples.size(); ++i) {
    examples[i].samples = blobs.measures(Eigen::placeholders::all, i == 0 ? judged : matched);
  }
  return examples;
}

}  // namespace

Finder TrainFinder(std::vector<SegmentedScene> scenes, const v1::FinderSettings& settings,
                   uint64_t seed, int threads) {
  Progress progress("Training the finder", settings.passes() + 1);
  Random random = RandomStream(seed, 0);
  AddOtherScenes(scenes, random);

  Finder finder;
  while (finder.passes.size() < settings.passes()) {
    const uint64_t pass_seed = random();
    std::vector<Examples> cells(scenes.size());
    ParallelFor(scenes.size(), threads, [&](int i) {
      cells[i] = SampleCells(scenes[i], finder.passes,
                             std::min<int>(kMaxCellsPerScene, kCellSamples / scenes.size() + 1),
                             RandomStream(pass_seed, i));
    });
    finder.passes.push_back(BoostOn(
        std::move(cells), {.trees = settings.trees(), .rate = 0.25F, .threads = threads}, random));
    progress.Advance();
  }

  std::array<std::vector<Examples>, 5> blobs;
  blobs.fill(std::vector<Examples>(scenes.size()));
  ParallelFor(scenes.size(), threads, [&](int i) {
    std::array<Examples, 5> examples = SampleBlobs(scenes[i], finder.passes);
    for (int j = 0; j < blobs.size(); ++j) blobs[j][i] = std::move(examples[j]);
  });
  finder.score = BoostOn(std::move(blobs[0]), {.depth = 3, .rate = 0.1F}, random);
  for (int side = 0; side < finder.margins.size(); ++side) {
    finder.margins[side] =
        BoostOn(std::move(blobs[side + 1]),
                {.loss = BoostingOptions::Loss::kHuber, .depth = 3, .rate = 0.15F}, random);
  }
  return finder;
}

}  // namespace symbio
