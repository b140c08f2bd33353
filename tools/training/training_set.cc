#include "tools/training/training_set.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "absl/strings/str_format.h"
#include "common/base/digest.h"
#include "common/base/parallel.h"
#include "common/base/random.h"
#include "tools/datasets/part_points.h"

namespace symbio {
namespace {

// A piece of background must have this share of its photo's longer side.
constexpr double kLeastBackgroundShare = 0.15;

}  // namespace

TrainingSet::TrainingSet(std::vector<SoundPhoto> photos, const v1::Settings& settings,
                         uint64_t seed, int threads)
    : photos_(std::move(photos)), crop_(settings.crop()), seed_(seed), threads_(threads) {
  std::set<std::string> labels;
  for (const SoundPhoto& photo : photos_) {
    for (const LabelledObject& object : photo.objects) labels.insert(object.label);
  }
  labels_.assign(labels.begin(), labels.end());
  for (int i = 0; i < photos_.size(); ++i) {
    for (const LabelledObject& given : std::exchange(photos_[i].objects, {})) {
      const int label = std::ranges::lower_bound(labels_, given.label) - labels_.begin();
      Object& object = objects_.emplace_back(i, label, given.box, given.boxed);
      for (int part = 0; part < settings.detector().part_points_size(); ++part) {
        if (const auto point = MeanPoint(given, settings.detector().part_points(part))) {
          object.points[part] = *point;
        }
      }
    }
  }
}

std::vector<int> TrainingSet::ObjectsIn(int photo) const {
  const auto own = std::ranges::equal_range(objects_, photo, {}, &Object::photo);
  std::vector<int> numbers(own.size());
  std::iota(numbers.begin(), numbers.end(), own.begin() - objects_.begin());
  return numbers;
}

TrainingSet TrainingSet::WithBoxes(const v1::ObjectBoxes& boxes) const {
  TrainingSet moved = *this;
  for (int i = 0; i < objects_.size(); ++i) moved.objects_[i].box = FromMessage(boxes.boxes(i));
  return moved;
}

v1::ObjectBoxes TrainingSet::Boxes() const {
  v1::ObjectBoxes boxes;
  for (const Object& object : objects_) ToMessage(object.box, *boxes.add_boxes());
  return boxes;
}

TrainingSet TrainingSet::Background(int limit) const {
  TrainingSet background = *this;
  background.objects_.clear();
  for (const int photo : SamplePhotos(limit)) {
    const Box frame({}, cv::Size2d(photos_[photo].size));
    std::vector<Box> taken = photos_[photo].difficult;
    for (const int object : ObjectsIn(photo)) taken.push_back(objects_[object].box);
    const Box box = taken.empty() ? frame : BoxBeside(taken, frame) & frame;
    if (std::min(box.width, box.height) >=
        kLeastBackgroundShare * std::max(frame.width, frame.height)) {
      background.objects_.push_back({photo, 0, box, !taken.empty()});
    }
  }
  return background;
}

std::string TrainingSet::Digest() const {
  std::string text;
  const auto add = [&](const Box& box) {
    absl::StrAppendFormat(&text, " %a %a %a %a", box.x, box.y, box.width, box.height);
  };
  for (const SoundPhoto& photo : photos_) {
    absl::StrAppend(&text, "\nphoto ", photo.fingerprint);
    std::ranges::for_each(photo.difficult, add);
  }
  for (const Object& object : objects_) {
    absl::StrAppend(&text, object.boxed ? "\nboxed " : "\nunboxed ", object.photo);
    add(object.box);
    for (const auto& [part, point] : object.points) {
      absl::StrAppendFormat(&text, " %d %a %a", part, point.x, point.y);
    }
  }
  return Sha256(text);
}

std::vector<int> TrainingSet::Sample(int limit) const {
  Random random = RandomStream(seed_, 0);
  return SampleIndices(objects_.size(), limit, random);
}

std::vector<int> TrainingSet::SamplePhotos(int limit) const {
  Random random = RandomStream(seed_, 1);
  return SampleIndices(photos_.size(), limit, random);
}

absl::Status TrainingSet::WithPhoto(
    int photo, const std::function<absl::Status(const EncodedImage&)>& use) const {
  const Path& file = photos_[photo].file;
  ASSIGN_OR_RETURN(const std::string bytes, ReadPhotoFile(file));
  // A stage is stored under the fingerprints, so it must not be computed from other bytes.
  if (Fingerprint(bytes) != photos_[photo].fingerprint) {
    return absl::AbortedError(file.string() + ": the file changed during training; train again");
  }
  ASSIGN_OR_RETURN(const EncodedImage image, EncodedImage::Open(bytes));
  return About(file.string(), use(image));
}

absl::Status TrainingSet::ForEachCrop(std::span<const int> objects, std::string_view task,
                                      const CropVisitor& visit) const {
  std::vector<int> starts;  // Where in `objects` each photo begins.
  for (int i = 0; i < objects.size(); ++i) {
    if (i == 0 || objects_[objects[i]].photo != objects_[objects[i - 1]].photo) starts.push_back(i);
  }
  starts.push_back(objects.size());
  return ParallelTry(starts.size() - 1, threads_, task, [&](int run) {
    return WithPhoto(objects_[objects[starts[run]]].photo, [&](const EncodedImage& image) {
      return ForEachCropIn(image, objects.subspan(starts[run], starts[run + 1] - starts[run]),
                           [&](int i, const Crop& crop) { return visit(starts[run] + i, crop); });
    });
  });
}

absl::Status TrainingSet::ForEachCropIn(const EncodedImage& image, std::span<const int> objects,
                                        const CropVisitor& visit) const {
  std::vector<Box> boxes;
  for (const int object : objects) boxes.push_back(objects_[object].box);
  Cropper cropper(image, crop_, std::move(boxes));
  for (int i = 0; i < objects.size(); ++i) {
    ASSIGN_OR_RETURN(const Crop crop, cropper.Cut(i));
    RETURN_IF_ERROR(visit(i, crop));
  }
  return absl::OkStatus();
}

}  // namespace symbio
