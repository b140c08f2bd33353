#include "tools/tables/steadiness.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_split.h"
#include "common/learning/least_squares.h"

namespace symbio {
namespace {

struct Sighting {
  RowVector centres;
  RowVector point;
  cv::Size2d box;
};

// By component and point's name.
using Sightings = std::map<std::pair<int, std::string>, std::vector<Sighting>>;

std::string MirroredName(std::string_view name) {
  std::string mirrored;
  for (const std::string_view word : absl::StrSplit(name, absl::ByAnyChar(" _-"))) {
    absl::StrAppend(&mirrored, word == "left" ? "right" : (word == "right" ? "left" : word),
                    name.substr(word.data() + word.size() - name.data(), 1));
  }
  return mirrored;
}

// The x and y of each point, from the box's centre, in shares of its width and height.
RowVector InBox(std::span<const cv::Point2d> points, const Box& box, bool mirrored) {
  RowVector values(2 * points.size());
  for (int i = 0; i < points.size(); ++i) {
    values[2 * i] = ((points[i].x - box.x) / box.width - 0.5) * (mirrored ? -1 : 1);
    values[2 * i + 1] = (points[i].y - box.y) / box.height - 0.5;
  }
  return values;
}

Sightings Gather(std::span<const PlacedObject> objects, Clues clues) {
  Sightings sightings;
  for (const PlacedObject& placed : objects) {
    if (!placed.object.boxed) continue;
    const Box& box = placed.object.box;
    const bool mirrored = clues != Clues::kNone && placed.mirrored;
    const int component = clues != Clues::kNone ? placed.component : 0;
    const RowVector centres =
        clues == Clues::kParts ? InBox(placed.centres, box, mirrored) : RowVector();
    for (const auto& [name, point] : placed.object.points) {
      sightings[{component, mirrored ? MirroredName(name) : name}].push_back(
          {centres, InBox({&point, 1}, box, mirrored), box.size()});
    }
  }
  return sightings;
}

LinearMap FitPredictor(std::span<const Sighting> sightings) {
  Matrix centres(sightings.size(), sightings.front().centres.size());
  Matrix points(sightings.size(), 2);
  for (int i = 0; i < sightings.size(); ++i) {
    centres.row(i) = sightings[i].centres;
    points.row(i) = sightings[i].point;
  }
  return FitLeastSquares(centres, points);
}

}  // namespace

std::optional<double> PointError(std::span<const PlacedObject> train,
                                 std::span<const PlacedObject> test, Clues clues) {
  const Sightings examples = Gather(train, clues);
  double total = 0;
  int count = 0;
  for (const auto& [key, sightings] : Gather(test, clues)) {
    if (!examples.contains(key)) continue;
    const LinearMap predict = FitPredictor(examples.at(key));
    for (const auto& [centres, point, box] : sightings) {
      const RowVector miss = predict(centres) - point;
      total +=
          std::hypot(miss[0] * box.width, miss[1] * box.height) / std::max(box.width, box.height);
      ++count;
    }
  }
  if (count == 0) return std::nullopt;
  return total / count;
}

}  // namespace symbio
