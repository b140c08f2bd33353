#include "tools/datasets/survey.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/base/digest.h"
#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/base/text.h"
#include "common/image/codec.h"

namespace symbio {
namespace {

constexpr int kShrink = 8;  // Damage shows at any size, and this is the cheapest.

absl::StatusOr<cv::Size> CheckPixels(std::string_view bytes) {
  ASSIGN_OR_RETURN(const EncodedImage image, EncodedImage::Open(bytes));
  RETURN_IF_ERROR(image.Decode(image.ShrinkFor(kShrink)).status());
  return image.size();
}

absl::Status Examine(SoundPhoto& photo) {
  RETURN_IF_ERROR(photo.fault);
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(photo.file));
  photo.fingerprint = Fingerprint(bytes);
  photo.kin = photo.fingerprint;
  ASSIGN_OR_RETURN(photo.size, About(photo.file.string(), CheckPixels(bytes)));
  return absl::OkStatus();
}

}  // namespace

Survey SurveyPhotos(std::vector<Photo> photos, int threads) {
  std::vector<SoundPhoto> all(photos.size());
  std::vector<absl::Status> faults(photos.size());
  {
    Progress progress("Reading the photos", photos.size());
    ParallelFor(photos.size(), threads, [&](int i) {
      all[i] = {std::move(photos[i])};
      faults[i] = Examine(all[i]);
      progress.Advance();
    });
  }
  Survey survey;
  for (int i = 0; i < all.size(); ++i) {
    if (!faults[i].ok()) {
      WarnSkipped(faults[i]);
      ++survey.photos_skipped;
      continue;
    }
    SoundPhoto& photo = survey.photos.emplace_back(std::move(all[i]));
    for (LabelledObject& object : std::exchange(photo.objects, {})) {
      const absl::StatusOr<Box> clipped = ClipBox(object.box, photo.size);
      if (clipped.ok()) {
        object.box = *clipped;
        photo.objects.push_back(std::move(object));
      } else {
        WarnSkipped(About(photo.file.string(), clipped.status()));
        ++survey.objects_skipped;
        photo.difficult.emplace_back(cv::Point2d(),
                                     cv::Size2d(photo.size));  // It could be anywhere.
      }
    }
  }
  return survey;
}

std::vector<uint64_t> HoldOut(const std::vector<SoundPhoto>& photos, double fraction,
                              uint64_t seed) {
  std::map<std::string, std::set<std::pair<uint64_t, uint64_t>>> classes;  // Lots and fingerprints.
  for (const SoundPhoto& photo : photos) {
    if (photo.objects.empty()) continue;
    classes[photo.objects.front().label].emplace(
        Fingerprint(absl::StrCat(seed, " ", photo.fingerprint)), photo.fingerprint);
  }
  std::vector<uint64_t> held_out;
  for (const auto& [label, members] : classes) {
    const int count = std::min<int>(cvRound(fraction * members.size()), members.size() - 1);
    std::transform(members.begin(), std::next(members.begin(), count), std::back_inserter(held_out),
                   [](const auto& member) { return member.second; });
  }
  std::ranges::sort(held_out);
  return held_out;
}

}  // namespace symbio
