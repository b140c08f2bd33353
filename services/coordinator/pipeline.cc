#include "services/coordinator/pipeline.h"

#include <algorithm>
#include <numeric>

#include "common/stages/messages.h"
#include "services/coordinator/cropper.h"
#include "services/coordinator/symbiotic_fit.h"

namespace symbio {
namespace {

constexpr int kDefaultTopK = 5;

absl::StatusOr<std::vector<Box>> BoxesOf(const v1::ClassifyRequest& request, cv::Size image) {
  if (request.boxes().empty()) return std::vector{Box({}, cv::Size2d(image))};
  std::vector<Box> boxes;
  for (const v1::Box& box : request.boxes()) {
    ASSIGN_OR_RETURN(boxes.emplace_back(), ClipBox(FromMessage(box), image));
  }
  return boxes;
}

absl::Status AddPredictions(const Scores& scores, const v1::Manifest& manifest, int top_k,
                            v1::Object& object) {
  const int labels = manifest.labels_size();
  if (scores.margins.size() != labels || scores.probabilities.size() != labels) {
    return absl::InternalError("the classifier's labels are not the manifest's");
  }
  std::vector<int> order(labels);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int label) { return scores.margins[label]; });
  order.resize(std::min(labels, top_k == 0 ? kDefaultTopK : top_k));
  for (const int label : order) {
    v1::Prediction& prediction = *object.add_predictions();
    prediction.set_label(manifest.labels(label));
    prediction.set_probability(scores.probabilities[label]);
    prediction.set_score(scores.margins[label]);
  }
  return absl::OkStatus();
}

absl::Status ClassifyObject(const Crop& crop, const v1::Manifest& manifest, const Stages& stages,
                            const v1::ClassifyRequest& request, const FitObserver& after_fit,
                            v1::Object& object) {
  const v1::FitSettings& settings = manifest.settings().fit();
  ASSIGN_OR_RETURN(const SymbioticFit fit,
                   FitObject(*stages.detector, *stages.segmenter, crop.view, settings));
  if (after_fit) {
    RETURN_IF_ERROR(after_fit(fit.rounds));
  }
  ASSIGN_OR_RETURN(
      const Signature signature,
      stages.encoder->Encode(crop.view, RegionsOf(crop.view, fit.layout, fit.mask, settings)));
  ASSIGN_OR_RETURN(const Scores scores, stages.classifier->Score(signature));
  RETURN_IF_ERROR(AddPredictions(scores, manifest, request.top_k(), object));
  object.set_detection_score(fit.score);

  if (!request.has_extras() || request.extras().parts()) {
    for (int i = 0; i < fit.layout.parts.size(); ++i) {
      v1::Part& part = *object.add_parts();
      part.set_name(PartName(fit.layout.component, i));
      ToMessage(crop.to_photo(fit.layout.parts[i]), *part.mutable_box());
    }
  }
  if (!request.has_extras() || request.extras().mask()) {
    ToMessage(fit.mask(crop.view.box), *object.mutable_mask());
    ToMessage(crop.to_photo(crop.view.box), *object.mutable_mask()->mutable_box());
  }
  if (request.extras().signature()) ToMessage(signature, *object.mutable_signature());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ClassifyResponse> Classify(const ModelVersion& model, const Stages& stages,
                                              const v1::ClassifyRequest& request,
                                              const FitObserver& after_fit) {
  if (request.top_k() < 0)
    return InvalidArgument("top_k must not be negative, but is ", request.top_k());
  if (request.boxes_size() > kMaxBoxes) {
    return InvalidArgument(request.boxes_size(), " boxes are past the limit of ", kMaxBoxes);
  }
  ASSIGN_OR_RETURN(const EncodedImage photo, EncodedImage::Open(request.image()));
  ASSIGN_OR_RETURN(const std::vector<Box> boxes, BoxesOf(request, photo.size()));

  v1::ClassifyResponse response;
  response.set_model(model.name());
  response.set_model_version(model.version());
  Cropper cropper(photo, model.manifest().settings().crop(), boxes);
  for (int i = 0; i < boxes.size(); ++i) {
    ASSIGN_OR_RETURN(const Crop crop, cropper.Cut(i));
    v1::Object& object = *response.add_objects();
    ToMessage(boxes[i], *object.mutable_box());
    RETURN_IF_ERROR(ClassifyObject(crop, model.manifest(), stages, request, after_fit, object));
  }
  return response;
}

}  // namespace symbio
