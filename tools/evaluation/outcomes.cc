#include "tools/evaluation/outcomes.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "common/base/parallel.h"
#include "common/base/text.h"
#include "tools/datasets/true_mask.h"

namespace symbio {
namespace {

void CountImages(const std::vector<uint64_t>& trained_kin, Outcomes& outcomes) {
  std::set<int> scored;
  for (const Outcome& outcome : outcomes.scored) scored.insert(outcome.photo);
  outcomes.images = scored.size();
  outcomes.images_trained_on = std::ranges::count_if(scored, [&](int photo) {
    return std::ranges::binary_search(trained_kin, outcomes.photos[photo].kin);
  });
  if (outcomes.images_trained_on == 0) return;
  Warn(absl::StrCat("the model trained on ", outcomes.images_trained_on, " of these ",
                    outcomes.images, " photos or on their groups, so the figures flatter it"));
}

// Fills in the photos, their counts, and which object each outcome is about.
absl::StatusOr<Outcomes> ListObjects(const EvaluationOptions& options, const LabelNumbers& labels,
                                     const v1::SplitRecord& split) {
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadDataset(options.data));
  Survey unknown;
  if (!options.unknown.empty()) {
    ASSIGN_OR_RETURN(unknown, SurveyFolder(options.unknown, options.threads));
  }
  for (SoundPhoto& photo : unknown.photos)
    photo.objects.push_back({.box = Box({}, cv::Size2d(photo.size)), .boxed = false});
  Survey survey = SurveyForTesting(std::move(photos), options.threads);
  const std::vector<uint64_t> trained_kin = TrainedKin(split, survey.photos);
  survey = KeepTestPhotos(std::move(survey), split);
  Outcomes outcomes{.photos = std::move(survey.photos)};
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
  CountImages(trained_kin, outcomes);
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
  return outcomes;
}

}  // namespace symbio
