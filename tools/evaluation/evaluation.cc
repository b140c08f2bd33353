#include "tools/evaluation/evaluation.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "absl/strings/ascii.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/learning/metrics.h"
#include "services/coordinator/pipeline.h"
#include "tools/datasets/survey.h"
#include "tools/datasets/true_mask.h"

namespace symbio {
namespace {

// Labels that differ only in letter case are one label.
struct IgnoringCase {
  bool operator()(std::string_view a, std::string_view b) const {
    return std::ranges::lexicographical_compare(a, b, {}, absl::ascii_tolower, absl::ascii_tolower);
  }
};

using LabelNumbers = std::map<std::string, int, IgnoringCase>;

bool Holds(const google::protobuf::RepeatedField<uint64_t>& sorted, const SoundPhoto& photo) {
  return std::ranges::binary_search(sorted, photo.fingerprint);
}

absl::StatusOr<Survey> TestPhotos(const Path& data, const v1::SplitRecord& split, int threads) {
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadDataset(data));
  const bool has_split = photos.front().split != Split::kNone;
  std::erase_if(photos, [](const Photo& photo) { return photo.split == Split::kTrain; });
  Survey survey = SurveyPhotos(std::move(photos), threads);
  if (!has_split && std::ranges::any_of(survey.photos, [&](const auto& photo) {
        return Holds(split.held_out(), photo);
      })) {
    std::erase_if(survey.photos, [&](const auto& photo) { return Holds(split.trained(), photo); });
  }
  return survey;
}

void DropUnknownLabels(const LabelNumbers& labels, Survey& survey) {
  std::map<std::string, int> unknown;
  for (SoundPhoto& photo : survey.photos) {
    survey.objects_skipped += std::erase_if(photo.objects, [&](const LabelledObject& object) {
      return !labels.contains(object.label) && ++unknown[object.label] > 0;
    });
  }
  for (const auto& [label, count] : unknown) {
    WarnSkipped(InvalidArgument(count, " objects labelled '", label, "', which the model lacks"));
  }
  std::erase_if(survey.photos, [](const SoundPhoto& photo) { return photo.objects.empty(); });
}

absl::StatusOr<double> MaskOverlap(const Photo& photo, const LabelledObject& object,
                                   const v1::Mask& found, cv::Size size) {
  ASSIGN_OR_RETURN(const TrueMask truth, TrueMask::Read(photo, object));
  if (truth.object.size() != size)
    return InvalidArgument(photo.mask.string(), ": the mask's size is not its photo's");
  ASSIGN_OR_RETURN(const Mask mask, FromMessage(found));
  return truth.Overlap(PlaceMask(mask, FromMessage(found.box()), size));
}

// Fills a row of `scores` for each of the photo's objects, and lists their masks' overlaps.
absl::Status ScorePhoto(const SoundPhoto& photo, const LocalModel& model,
                        const LabelNumbers& labels, MatrixRef scores,
                        std::vector<double>& overlaps) {
  v1::ClassifyRequest request;
  ASSIGN_OR_RETURN(*request.mutable_image(), ReadFile(photo.file));
  request.set_top_k(labels.size());
  for (int first = 0; first < photo.objects.size(); first += kMaxBoxes) {
    const auto objects =
        std::span(photo.objects)
            .subspan(first, std::min<int>(kMaxBoxes, photo.objects.size() - first));
    request.clear_boxes();
    for (const LabelledObject& object : objects) ToMessage(object.box, *request.add_boxes());
    ASSIGN_OR_RETURN(const auto response,
                     About(photo.file.string(), Classify(model.version, model.stages, request)));
    for (int i = 0; i < objects.size(); ++i) {
      for (const v1::Prediction& prediction : response.objects(i).predictions()) {
        scores(first + i, labels.at(prediction.label())) = prediction.score();
      }
      if (photo.mask.empty()) continue;
      const absl::StatusOr<double> overlap =
          MaskOverlap(photo, objects[i], response.objects(i).mask(), photo.size);
      overlap.ok() ? overlaps.push_back(*overlap) : WarnSkipped(overlap.status());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Evaluation> Evaluate(const Path& data, const LocalModel& model, int threads) {
  v1::SplitRecord split;
  RETURN_IF_ERROR(model.version.Read(kSplitFile, split));
  LabelNumbers labels;
  for (const std::string& label : model.version.manifest().labels())
    labels.emplace(label, labels.size());
  ASSIGN_OR_RETURN(Survey survey, TestPhotos(data, split, threads));
  DropUnknownLabels(labels, survey);
  const std::vector<SoundPhoto>& photos = survey.photos;
  if (photos.empty())
    return InvalidArgument(data.string(),
                           ": the test split has no usable object with a label of the model's");

  std::vector<int> first_rows;
  std::vector<int> truth;
  for (const SoundPhoto& photo : photos) {
    first_rows.push_back(truth.size());
    for (const LabelledObject& object : photo.objects) truth.push_back(labels[object.label]);
  }
  Matrix scores(truth.size(), labels.size());
  std::vector<std::vector<double>> overlaps(photos.size());
  RETURN_IF_ERROR(ParallelTry(photos.size(), threads, "Classifying", [&](int i) {
    return ScorePhoto(photos[i], model, labels,
                      scores.middleRows(first_rows[i], photos[i].objects.size()), overlaps[i]);
  }));

  v1::Evaluation result;
  result.set_images(photos.size());
  result.set_objects(truth.size());
  result.set_mean_accuracy(MeanAccuracy(scores, truth));
  result.set_mean_average_precision(MeanAveragePrecision(scores, truth));
  std::vector<double> all;
  for (const std::vector<double>& some : overlaps) all.insert(all.end(), some.begin(), some.end());
  if (!all.empty()) result.set_mask_iou(std::reduce(all.begin(), all.end()) / all.size());
  result.set_images_trained_on(std::ranges::count_if(
      photos, [&](const auto& photo) { return Holds(split.trained(), photo); }));
  result.set_images_skipped(survey.photos_skipped);
  result.set_objects_skipped(survey.objects_skipped);
  if (result.images_trained_on() > 0) {
    Warn(absl::StrCat("the model trained on ", result.images_trained_on(), " of these ",
                      result.images(), " photos, so the figures flatter it"));
  }
  return result;
}

}  // namespace symbio
