#include "tools/training/finding.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "common/base/parallel.h"
#include "common/base/random.h"
#include "common/base/text.h"
#include "services/coordinator/object_search.h"
#include "services/coordinator/symbiotic_fit.h"
#include "services/segmenter/segmenter.h"

namespace symbio {
namespace {

// A box that was found stands in for a true one that it overlaps by this much.
constexpr double kLeastOverlap = 0.3;
constexpr int kLeastBoxedPhotos = 30;
constexpr int kGuessRounds = 4;
// In shares of a side: the strip of a photo that is first taken for background, and the room that a
// discovered box leaves round its mask, for thin parts that the mask misses.
constexpr double kFirstBorder = 0.1;
constexpr double kRoomRoundMask = 0.08;

Box Widened(const Box& box, double share) {
  const cv::Point2d margin(share * box.width, share * box.height);
  return {box.tl() - margin, box.br() + margin};
}

// Those with an unboxed object, or those with only boxed ones.
std::vector<int> PhotosThatAre(bool boxed, const TrainingSet& data) {
  std::vector<int> photos;
  for (int photo = 0; photo < data.photos().size(); ++photo) {
    const std::vector<int> objects = data.ObjectsIn(photo);
    const auto has_box = [&](int object) { return data.objects()[object].boxed; };
    if (!objects.empty() && std::ranges::all_of(objects, has_box) == boxed) photos.push_back(photo);
  }
  return photos;
}

std::vector<int> SampleOf(const std::vector<int>& all, int limit, Random random) {
  std::vector<int> sample = SampleIndices(all.size(), limit, random);
  for (int& index : sample) index = all[index];
  return sample;
}

// Keeps the boxes that the data gives.
v1::ObjectBoxes WhereUnboxed(const TrainingSet& data, v1::ObjectBoxes boxes) {
  for (int i = 0; i < data.objects().size(); ++i) {
    if (data.objects()[i].boxed) ToMessage(data.objects()[i].box, *boxes.mutable_boxes(i));
  }
  return boxes;
}

// The object's box among those that are `left`, which no other object can then take.
Box TakeBox(const TrainingSet::Object& object, cv::Size photo, std::vector<Detection>& left) {
  const auto overlap = [&](const Detection& other) { return Overlap(other.box, object.box); };
  const auto chosen = object.boxed ? std::ranges::max_element(left, {}, overlap) : left.begin();
  if (chosen == left.end()) return object.boxed ? object.box : Box({}, cv::Size2d(photo));
  if (object.boxed && overlap(*chosen) < kLeastOverlap) return object.box;
  Box box = chosen->box;
  left.erase(chosen);
  return box;
}

absl::StatusOr<Finder> LearnFromGuesses(const TrainingSet& data, std::span<const int> photos,
                                        const v1::Settings& settings) {
  const Segmenter segmenter(settings.segmenter());
  ASSIGN_OR_RETURN(std::vector<SegmentedScene> scenes,
                   LoadScenes(data, photos, kSearchSidePx, [&](int, const View& view) {
                     return SegmentAlone(segmenter, view, kGuessRounds);
                   }));
  for (int i = 0; i < scenes.size(); ++i) {
    SegmentedScene& scene = scenes[i];
    const cv::Rect frame({}, scene.pixels.size());
    const std::vector<int> objects = data.ObjectsIn(photos[i]);
    for (int j = 0; j < objects.size(); ++j) {
      const cv::Rect area = Covering(scene.objects[j]) & frame;
      if (data.objects()[objects[j]].boxed || area.empty()) continue;
      const cv::Rect bounds = cv::boundingRect(scene.foreground(area)) + area.tl();
      if (!bounds.empty()) scene.objects[j] = Widened(bounds, kRoomRoundMask) & Box(frame);
    }
  }
  return TrainFinder(std::move(scenes), settings.finder(), data.seed(), data.threads());
}

}  // namespace

absl::StatusOr<std::vector<SegmentedScene>> LoadScenes(const TrainingSet& data,
                                                       std::span<const int> photos, int side_px,
                                                       const MaskSource& masks) {
  std::vector<SegmentedScene> scenes(photos.size());
  const auto load = [&](int i, const EncodedImage& image) {
    ASSIGN_OR_RETURN(const Crop whole, CutWhole(image, side_px));
    const Transform to_scene = whole.to_photo.Inverse();
    SegmentedScene& scene = scenes[i];
    scene.pixels = whole.view.pixels;
    const std::vector<int> objects = data.ObjectsIn(photos[i]);
    for (const int object : objects) scene.objects.push_back(to_scene(data.objects()[object].box));
    std::ranges::transform(data.photos()[photos[i]].difficult, std::back_inserter(scene.doubtful),
                           to_scene);
    if (!masks) return absl::OkStatus();
    scene.foreground = Mask::zeros(scene.pixels.size());
    return data.ForEachCropIn(image, objects, [&](int j, const Crop& crop) {
      ASSIGN_OR_RETURN(const Mask mask, masks(objects[j], crop.view));
      scene.foreground |= PlaceMask(mask(crop.view.box), to_scene(crop.to_photo(crop.view.box)),
                                    scene.pixels.size());
      return absl::OkStatus();
    });
  };
  RETURN_IF_ERROR(
      ParallelTry(photos.size(), data.threads(), masks ? "Placing masks" : "", [&](int i) {
        return data.WithPhoto(photos[i], [&](const EncodedImage& image) { return load(i, image); });
      }));
  return scenes;
}

absl::StatusOr<v1::ObjectBoxes> FindBoxes(const TrainingSet& data, std::span<const int> photos,
                                          const Finder& finder) {
  v1::ObjectBoxes boxes = data.Boxes();
  const auto search = [&](int photo, const EncodedImage& image) {
    ASSIGN_OR_RETURN(std::vector<Detection> found, SearchPhoto(image, [&](const View& view) {
                       return finder.Find(view.pixels);
                     }));
    std::vector<int> objects = data.ObjectsIn(photo);
    std::ranges::stable_partition(objects, [&](int i) { return data.objects()[i].boxed; });
    for (const int i : objects) {
      ToMessage(TakeBox(data.objects()[i], image.size(), found), *boxes.mutable_boxes(i));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ParallelTry(
      photos.size(), data.threads(), photos.empty() ? "" : "Finding objects", [&](int i) {
        if (data.ObjectsIn(photos[i]).empty()) return absl::OkStatus();
        return data.WithPhoto(photos[i],
                              [&](const EncodedImage& image) { return search(photos[i], image); });
      }));
  return boxes;
}

absl::StatusOr<v1::ObjectBoxes> CompleteBoxes(const TrainingSet& data, const Finder& finder) {
  ASSIGN_OR_RETURN(v1::ObjectBoxes boxes, FindBoxes(data, PhotosThatAre(false, data), finder));
  return WhereUnboxed(data, std::move(boxes));
}

absl::StatusOr<v1::ObjectBoxes> DiscoverBoxes(const TrainingSet& data,
                                              const v1::Settings& settings) {
  const v1::FinderSettings& options = settings.finder();
  if (options.passes() == 0 || options.discovery_rounds() == 0) {
    Warn("with no finder or no discovery rounds, an object without a box is its whole photo");
    return data.Boxes();
  }
  const std::vector<int> sample = data.SamplePhotos(options.max_photos());
  const std::vector<int> boxed =
      SampleOf(PhotosThatAre(true, data), options.max_photos(), RandomStream(data.seed(), 2));
  v1::ObjectBoxes boxes;
  for (const TrainingSet::Object& object : data.objects()) {
    ToMessage(Widened(object.box, -kFirstBorder), *boxes.add_boxes());
  }
  for (int round = 1;; ++round) {
    const bool from_boxed = round == 1 && boxed.size() >= kLeastBoxedPhotos;
    ASSIGN_OR_RETURN(const Finder finder,
                     LearnFromGuesses(data.WithBoxes(WhereUnboxed(data, boxes)),
                                      from_boxed ? boxed : sample, settings));
    // With a full sample of true boxes, further rounds would only add guesses.
    if (round == options.discovery_rounds() || boxed.size() == options.max_photos()) {
      return CompleteBoxes(data, finder);
    }
    ASSIGN_OR_RETURN(boxes, FindBoxes(data, sample, finder));
  }
}

}  // namespace symbio
