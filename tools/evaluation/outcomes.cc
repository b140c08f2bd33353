#include "tools/evaluation/outcomes.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "common/base/parallel.h"
#include "common/base/text.h"
#include "tools/datasets/true_mask.h"

namespace symbio {
namespace {

// Each photo gets one object, without a box or a label.
absl::StatusOr<Survey> SurveyUnknown(const Path& folder, int threads) {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListFilesBelow(folder));
  std::vector<Photo> photos(files.size());
  for (int i = 0; i < files.size(); ++i) photos[i].file = files[i];
  Survey survey = SurveyPhotos(std::move(photos), threads);
  if (survey.photos.empty()) return InvalidArgument(folder.string(), ": there is no photo here");
  for (SoundPhoto& photo : survey.photos)
    photo.objects.push_back({.box = Box({}, cv::Size2d(photo.size)), .boxed = false});
  return survey;
}

// Fills in the photos, what was skipped, and which object each outcome is about.
absl::StatusOr<Outcomes> ListObjects(const EvaluationOptions& options, const LabelNumbers& labels,
                                     const v1::SplitRecord& split) {
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadDataset(options.data));
  std::erase_if(photos, [](const Photo& photo) { return photo.split == Split::kTrain; });
  Survey unknown;
  if (!options.unknown.empty()) {
    ASSIGN_OR_RETURN(unknown, SurveyUnknown(options.unknown, options.threads));
  }
  Survey survey = SurveyPhotos(std::move(photos), options.threads);
  Outcomes outcomes{.photos = TestPhotos(std::move(survey.photos), split)};
  ASSIGN_OR_RETURN(const int lacking,
                   About(options.data.string(), CountStrangers(outcomes.photos, labels)));
  outcomes.images_skipped = survey.photos_skipped + unknown.photos_skipped;
  outcomes.objects_skipped = survey.objects_skipped + lacking;

  const int labelled = outcomes.photos.size();
  std::ranges::move(unknown.photos, std::back_inserter(outcomes.photos));
  for (int photo = 0; photo < outcomes.photos.size(); ++photo) {
    const std::vector<LabelledObject>& objects = outcomes.photos[photo].objects;
    for (int object = 0; object < objects.size(); ++object) {
      const int label = photo < labelled ? labels(objects[object].label) : kStranger;
      (label == kStranger ? outcomes.strangers : outcomes.scored).push_back({photo, object, label});
    }
  }
  return outcomes;
}

absl::StatusOr<double> MaskOverlap(const SoundPhoto& photo, int object, const v1::Mask& found) {
  ASSIGN_OR_RETURN(const TrueMask truth, TrueMask::Read(photo, photo.objects[object]));
  if (truth.object.size() != photo.size)
    return InvalidArgument(photo.mask.string(), ": the mask's size is not its photo's");
  ASSIGN_OR_RETURN(const Mask mask, FromMessage(found));
  return truth.Overlap(PlaceMask(mask, FromMessage(found.box()), photo.size));
}

void Record(const v1::Object& answer, const LabelNumbers& labels, Outcome& outcome) {
  outcome.answer = labels(answer.predictions(0).label());
  outcome.probability = answer.predictions(0).probability();
  outcome.confidence = answer.confidence();
  outcome.unknown = answer.unknown();
}

void RecordOverlaps(const v1::Object& answer, const SoundPhoto& photo, const BoxOptions& boxes,
                    Outcome& outcome) {
  if (const LabelledObject& truth = photo.objects[outcome.object]; truth.boxed && !boxes.send)
    outcome.box_overlap = Overlap(FromMessage(answer.box()), truth.box);
  if (photo.mask.empty()) return;
  if (const auto overlap = MaskOverlap(photo, outcome.object, answer.mask()); overlap.ok()) {
    outcome.mask_overlap = *overlap;
  } else {
    WarnSkipped(overlap.status());
  }
}

// Writes only to the outcomes and the scores of the photo at `index`.
absl::Status ClassifyPhoto(const LocalModel& model, const BoxOptions& boxes,
                           const LabelNumbers& labels, int index, Outcomes& outcomes) {
  const SoundPhoto& photo = outcomes.photos[index];
  std::vector<int> objects(photo.objects.size());
  std::iota(objects.begin(), objects.end(), 0);
  v1::Extras extras;
  extras.set_mask(!photo.mask.empty());
  ASSIGN_OR_RETURN(const auto answers, AnswerObjects(model, photo, objects, boxes, extras));
  for (Outcome& outcome : std::ranges::equal_range(outcomes.strangers, index, {}, &Outcome::photo))
    Record(answers[outcome.object], labels, outcome);
  for (Outcome& outcome : std::ranges::equal_range(outcomes.scored, index, {}, &Outcome::photo)) {
    const v1::Object& answer = answers[outcome.object];
    Record(answer, labels, outcome);
    RecordOverlaps(answer, photo, boxes, outcome);
    const int row = &outcome - outcomes.scored.data();
    for (const v1::Prediction& prediction : answer.predictions())
      outcomes.scores(row, labels(prediction.label())) = prediction.score();
  }
  return absl::OkStatus();
}

void CountImages(const v1::SplitRecord& split, Outcomes& outcomes) {
  std::set<int> scored;
  for (const Outcome& outcome : outcomes.scored) scored.insert(outcome.photo);
  outcomes.images = scored.size();
  outcomes.images_trained_on = std::ranges::count_if(
      scored, [&](int photo) { return TrainedOn(split, outcomes.photos[photo]); });
  if (outcomes.images_trained_on == 0) return;
  Warn(absl::StrCat("the model trained on ", outcomes.images_trained_on, " of these ",
                    outcomes.images, " photos, so the figures flatter it"));
}

}  // namespace

absl::StatusOr<Outcomes> CollectOutcomes(const LocalModel& model,
                                         const EvaluationOptions& options) {
  v1::SplitRecord split;
  RETURN_IF_ERROR(model.version.Read(kSplitFile, split));
  const LabelNumbers labels(model.version.manifest());
  ASSIGN_OR_RETURN(Outcomes outcomes, ListObjects(options, labels, split));
  outcomes.scores.setZero(outcomes.scored.size(), model.version.manifest().labels_size());
  RETURN_IF_ERROR(ParallelTry(outcomes.photos.size(), options.threads, "Classifying", [&](int i) {
    return ClassifyPhoto(model, options.boxes, labels, i, outcomes);
  }));
  CountImages(split, outcomes);
  return outcomes;
}

}  // namespace symbio
