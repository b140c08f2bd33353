#include "tools/training/training_set.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "common/base/digest.h"
#include "common/base/parallel.h"
#include "common/base/random.h"
#include "services/coordinator/cropper.h"

namespace symbio {
namespace {

constexpr int kSceneSidePx = 480;

absl::StatusOr<std::vector<SoundPhoto>> ReadNegatives(const Path& folder, int threads) {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListFilesBelow(folder));
  std::vector<Photo> photos;
  photos.reserve(files.size());
  for (const Path& file : files) photos.push_back({file});
  Survey survey = SurveyPhotos(std::move(photos), threads);
  if (survey.photos.empty())
    return InvalidArgument(folder.string(), ": there is no photo here to take negatives from");
  return std::move(survey.photos);
}

absl::Status WithCropper(const SoundPhoto& photo, const v1::CropSettings& settings,
                         std::vector<Box> boxes, const std::function<absl::Status(Cropper&)>& use) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(photo.file));
  // A stage is stored under the fingerprints, so it must not be computed from other bytes.
  if (Fingerprint(bytes) != photo.fingerprint) {
    return absl::AbortedError(photo.file.string() +
                              ": the file changed during training; train again");
  }
  ASSIGN_OR_RETURN(const EncodedImage image, EncodedImage::Open(bytes));
  Cropper cropper(image, settings, std::move(boxes));
  return About(photo.file.string(), use(cropper));
}

}  // namespace

absl::StatusOr<TrainingSet> TrainingSet::Read(const Path& data, const Path& negatives,
                                              const v1::Settings& settings, uint64_t seed,
                                              int threads) {
  TrainingSet set;
  set.crop_ = settings.crop();
  set.seed_ = seed;
  set.threads_ = threads;
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadDataset(data));
  if (!negatives.empty()) {
    ASSIGN_OR_RETURN(set.negatives_, ReadNegatives(negatives, threads));
  }
  const bool has_split = photos.front().split != Split::kNone;
  std::erase_if(photos, [](const Photo& photo) { return photo.split == Split::kTest; });
  set.photos_ = SurveyPhotos(std::move(photos), threads).photos;
  if (!has_split) {
    const std::vector<uint64_t> held_out = HoldOut(set.photos_, settings.test_fraction(), seed);
    set.split_.mutable_held_out()->Assign(held_out.begin(), held_out.end());
    std::erase_if(set.photos_, [&](const SoundPhoto& photo) {
      return std::ranges::binary_search(held_out, photo.fingerprint);
    });
  }
  for (const SoundPhoto& photo : set.photos_) set.split_.add_trained(photo.fingerprint);
  std::ranges::sort(*set.split_.mutable_trained());
  set.NumberObjects();
  if (set.labels_.size() < 2) {
    return InvalidArgument(
        data.string(),
        ": training needs objects of at least two classes, but the training split has ",
        set.objects_.size(), " usable objects of ", set.labels_.size());
  }
  return set;
}

void TrainingSet::NumberObjects() {
  std::set<std::string> labels;
  for (const SoundPhoto& photo : photos_) {
    for (const LabelledObject& object : photo.objects) labels.insert(object.label);
  }
  labels_.assign(labels.begin(), labels.end());
  for (int i = 0; i < photos_.size(); ++i) {
    for (const LabelledObject& object : photos_[i].objects) {
      const int label = std::ranges::lower_bound(labels_, object.label) - labels_.begin();
      objects_.push_back({i, label, object.box});
    }
  }
}

std::string TrainingSet::Digest(const std::vector<SoundPhoto>& photos) {
  std::string text;
  const auto add = [&](char kind, const Box& box) {
    absl::StrAppendFormat(&text, " %c %a %a %a %a", kind, box.x, box.y, box.width, box.height);
  };
  for (const SoundPhoto& photo : photos) {
    absl::StrAppend(&text, "\n", photo.fingerprint);
    for (const LabelledObject& object : photo.objects) add('o', object.box);
    for (const Box& box : photo.difficult) add('d', box);
  }
  return Sha256(text);
}

std::vector<int> TrainingSet::Sample(int limit) const {
  Random random = RandomStream(seed_, 0);
  return SampleIndices(objects_.size(), limit, random);
}

absl::StatusOr<View> TrainingSet::LoadView(int object) const {
  View loaded;
  RETURN_IF_ERROR(ForEachView({&object, 1}, "", [&](int, const View& view) {
    loaded = view;
    return absl::OkStatus();
  }));
  return loaded;
}

absl::Status TrainingSet::ForEachView(
    std::span<const int> objects, std::string_view task,
    const std::function<absl::Status(int, const View&)>& visit) const {
  std::vector<int> starts;  // Where in `objects` each photo begins.
  for (int i = 0; i < objects.size(); ++i) {
    if (i == 0 || objects_[objects[i]].photo != objects_[objects[i - 1]].photo) starts.push_back(i);
  }
  starts.push_back(objects.size());
  return ParallelTry(starts.size() - 1, threads_, task, [&](int run) {
    std::vector<Box> boxes;
    for (int i = starts[run]; i < starts[run + 1]; ++i) boxes.push_back(objects_[objects[i]].box);
    return WithCropper(photos_[objects_[objects[starts[run]]].photo], crop_, boxes,
                       [&](Cropper& cropper) {
                         for (int i = starts[run]; i < starts[run + 1]; ++i) {
                           ASSIGN_OR_RETURN(const Crop crop, cropper.Cut(i - starts[run]));
                           RETURN_IF_ERROR(visit(i, crop.view));
                         }
                         return absl::OkStatus();
                       });
  });
}

absl::StatusOr<std::vector<Scene>> TrainingSet::LoadScenes(int limit) const {
  const std::vector<SoundPhoto>& photos = negatives_.empty() ? photos_ : negatives_;
  Random random = RandomStream(seed_, 1);
  const std::vector<int> sample = SampleIndices(photos.size(), limit, random);
  v1::CropSettings whole;
  whole.set_box_side_px(kSceneSidePx);
  std::vector<Scene> scenes(sample.size());
  RETURN_IF_ERROR(ParallelTry(sample.size(), threads_, "", [&](int i) {
    const SoundPhoto& photo = photos[sample[i]];
    return WithCropper(photo, whole, {Box({}, cv::Size2d(photo.size))}, [&](Cropper& cropper) {
      ASSIGN_OR_RETURN(const Crop crop, cropper.Cut(0));
      const Transform to_scene = crop.to_photo.Inverse();
      scenes[i].pixels = crop.view.pixels;
      for (const LabelledObject& object : photo.objects)
        scenes[i].objects.push_back(to_scene(object.box));
      for (const Box& box : photo.difficult) scenes[i].objects.push_back(to_scene(box));
      return absl::OkStatus();
    });
  }));
  return scenes;
}

}  // namespace symbio
