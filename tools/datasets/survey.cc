#include "tools/datasets/survey.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "common/base/digest.h"
#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/image/codec.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/stated_boxes.h"

namespace symbio {
namespace {

constexpr int kShrink = 8;  // Damage shows at any size, and this is the cheapest.
// The share of a box that may lie outside a photo of no stated size, and outside a turned one.
constexpr double kMaxOverhang = 0.5;
constexpr double kMaxTurnedOverhang = 0.02;

absl::Status Examine(SoundPhoto& photo, bool decode) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadPhotoFile(photo.file));
  photo.fingerprint = Fingerprint(bytes);
  const absl::StatusOr<EncodedImage> image = EncodedImage::Open(bytes);
  if (!image.ok()) return decode ? About(photo.file.string(), image.status()) : absl::OkStatus();
  photo.size = image->size();
  photo.turned = image->turned();
  if (!decode) return absl::OkStatus();
  return About(photo.file.string(), image->Decode(image->ShrinkFor(kShrink)).status());
}

// Where no size is stated, only the boxes themselves can show that they are for another picture.
absl::Status CheckBoxesFit(const SoundPhoto& photo) {
  const auto overhangs = [](const Box& frame, double share) {
    return [=](const LabelledObject& object) {
      return (object.box & frame).area() < (1 - share) * object.box.area();
    };
  };
  const auto [width, height] = photo.size;
  const Box frame(0, 0, width, height);
  if (photo.turned && std::ranges::any_of(photo.objects, overhangs(frame, kMaxTurnedOverhang)) &&
      std::ranges::none_of(photo.objects,
                           overhangs(Box(0, 0, height, width), kMaxTurnedOverhang))) {
    return InvalidArgument(photo.file.string(), ": its boxes fit a picture of ", height, " x ",
                           width, ", but its EXIF orientation turns it to ", width, " x ", height);
  }
  for (const LabelledObject& object : photo.objects) {
    // A box that misses the photo is left out by itself, and one round all of it is right anyway.
    const Box inside = ClipBox(object.box, photo.size).value_or(frame);
    if (inside == frame || !overhangs(frame, kMaxOverhang)(object)) continue;
    return InvalidArgument(photo.file.string(), ": most of a box lies outside its ", width, " x ",
                           height, " pixels; if it was resized, state the size that it had");
  }
  return absl::OkStatus();
}

// Takes the boxes from the data's units to the displayed photo's pixels.
absl::Status ScaleBoxes(SoundPhoto& photo) {
  const bool normalised = std::exchange(photo.normalised, false);
  const cv::Size2d stated = std::exchange(photo.stated_size, {});
  const cv::Size2d size = photo.size;
  const bool has_size = stated.width > 0 && stated.height > 0 && std::isfinite(stated.area());
  if (!normalised && !has_size) return CheckBoxesFit(photo);
  if (photo.difficult.empty() && std::ranges::none_of(photo.objects, &LabelledObject::boxed))
    return absl::OkStatus();
  if (!normalised) {
    RETURN_IF_ERROR(About(photo.file.string(), CheckSameShape(stated, size)));
  }
  const Transform to_pixels =
      MapOnto(Box({}, normalised ? cv::Size2d(1, 1) : stated), Box({}, size));
  for (LabelledObject& object : photo.objects) object.box = to_pixels(object.box);
  for (Box& box : photo.difficult) box = to_pixels(box);
  return absl::OkStatus();
}

absl::StatusOr<Box> CheckBox(const Box& box, cv::Size size) {
  ASSIGN_OR_RETURN(const Box clipped, ClipBox(box, size));
  if (size.area() > 1 && SeemsFractional(box))
    return InvalidArgument(
        "the box is at most a pixel wide; its numbers may be fractions, not pixels");
  return clipped;
}

// Returns the number of objects left out.
int ClipBoxes(SoundPhoto& photo, Problems& problems) {
  const Box whole({}, cv::Size2d(photo.size));
  int skipped = 0;
  for (LabelledObject& object : std::exchange(photo.objects, {})) {
    const absl::StatusOr<Box> clipped = object.boxed ? CheckBox(object.box, photo.size) : whole;
    if (clipped.ok()) {
      object.box = *clipped;
      photo.objects.push_back(std::move(object));
    } else {
      problems.Add(Problem::kBadBox, About(photo.file.string(), clipped.status()));
      ++skipped;
      photo.difficult.push_back(whole);  // It could be anywhere.
    }
  }
  return skipped;
}

// Union-find, in which a set's root is its photo with the least fingerprint.
void FindKin(std::vector<SoundPhoto>& photos) {
  std::vector<int> parents(photos.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  const auto join = [&](int a, int b) {
    a = root(a);
    b = root(b);
    if (photos[b].fingerprint < photos[a].fingerprint) std::swap(a, b);
    parents[b] = a;
  };
  std::unordered_map<uint64_t, int> first_copies;
  std::unordered_map<std::string, int> first_members;
  for (int i = 0; i < photos.size(); ++i) {
    join(first_copies.try_emplace(photos[i].fingerprint, i).first->second, i);
    for (const std::string& group : photos[i].groups)
      join(first_members.try_emplace(absl::AsciiStrToLower(group), i).first->second, i);
  }
  for (int i = 0; i < photos.size(); ++i) photos[i].kin = photos[root(i)].fingerprint;
}

// Photos of the split `undecoded` are kept for their kin, whatever their bytes are.
Survey TakeSurvey(std::vector<Photo> photos, int threads, std::optional<Split> undecoded,
                  Problems& problems) {
  const auto decodes = [&](const Photo& photo) { return photo.split != undecoded; };
  std::vector<SoundPhoto> all(photos.size());
  std::vector<absl::Status> faults(photos.size());
  {
    Progress progress("Reading the photos", photos.size());
    ParallelFor(photos.size(), threads, [&](int i) {
      all[i] = {std::move(photos[i])};
      if (all[i].fault.ok()) faults[i] = Examine(all[i], decodes(all[i]));
      progress.Advance();
    });
  }
  Survey survey;
  for (int i = 0; i < all.size(); ++i) {
    SoundPhoto& photo = all[i];
    if (!faults[i].ok() && undecoded == Split::kTrain && !decodes(photo)) continue;
    if (faults[i].ok() && photo.fault.ok() && decodes(photo)) photo.fault = ScaleBoxes(photo);
    problems.Add(Problem::kUnreadablePhoto, faults[i]);
    problems.Add(Problem::kBadAnnotation, photo.fault);
    if (!faults[i].ok() || !photo.fault.ok()) {
      ++survey.photos_skipped;
      continue;
    }
    if (!decodes(photo)) {
      const absl::Status scaled = photo.size.empty() ? absl::OkStatus() : ScaleBoxes(photo);
      problems.Add(Problem::kBadAnnotation, scaled);
      if (photo.size.empty() || !scaled.ok()) photo.objects.clear();
    }
    survey.objects_skipped += ClipBoxes(photo, problems);
    survey.photos.push_back(std::move(photo));
  }
  FindKin(survey.photos);
  return survey;
}

Survey SurveyAndReport(std::vector<Photo> photos, int threads, std::optional<Split> undecoded) {
  Problems problems;
  Survey survey = TakeSurvey(std::move(photos), threads, undecoded, problems);
  problems.Report();
  return survey;
}

}  // namespace

Survey SurveyPhotos(std::vector<Photo> photos, int threads) {
  return SurveyAndReport(std::move(photos), threads, std::nullopt);
}

Survey SurveyForTraining(std::vector<Photo> photos, int threads, Problems& problems) {
  return TakeSurvey(std::move(photos), threads, Split::kTest, problems);
}

Survey SurveyForTesting(std::vector<Photo> photos, int threads) {
  std::erase_if(photos, [](const Photo& photo) {
    return photo.split == Split::kTrain && photo.groups.empty();
  });
  for (Photo& photo : photos) {
    if (photo.split == Split::kTrain)
      photo = {.file = photo.file, .split = photo.split, .groups = photo.groups};
  }
  return SurveyAndReport(std::move(photos), threads, Split::kTrain);
}

absl::StatusOr<Survey> SurveyFolder(const Path& folder, int threads) {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListDataBelow(folder));
  std::vector<Photo> photos(files.size());
  for (int i = 0; i < files.size(); ++i) photos[i].file = files[i];
  Survey survey = SurveyPhotos(std::move(photos), threads);
  if (survey.photos.empty()) return InvalidArgument(folder.string(), ": there is no photo here");
  return survey;
}

std::vector<uint64_t> KinOf(const std::vector<SoundPhoto>& photos,
                            std::span<const uint64_t> fingerprints) {
  std::vector<uint64_t> kin;
  for (const SoundPhoto& photo : photos) {
    if (std::ranges::binary_search(fingerprints, photo.fingerprint)) kin.push_back(photo.kin);
  }
  std::ranges::sort(kin);
  return kin;
}

}  // namespace symbio
