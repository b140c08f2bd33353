#include "services/coordinator/pipeline.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "common/base/limits.h"
#include "common/stages/messages.h"
#include "services/coordinator/object_search.h"
#include "services/coordinator/symbiotic_fit.h"
#include "services/coordinator/verdict.h"

namespace symbio {
namespace {

// For each of the request's boxes, the positions given for its parts.
absl::StatusOr<std::vector<PartPoints>> PartPointsOf(const v1::ClassifyRequest& request,
                                                     int parts) {
  std::vector<PartPoints> points(request.boxes_size());
  for (const v1::PartPosition& given : request.part_positions()) {
    if (given.box() < 0 || given.box() >= points.size()) {
      return InvalidArgument("a part's position is for box ", given.box(), ", but the request has ",
                             points.size(), " boxes, counted from 0");
    }
    if (given.part() < 0 || given.part() >= parts) {
      return InvalidArgument("a position is for part ", given.part(), ", but the model has ", parts,
                             " parts, counted from 0");
    }
    if (!std::isfinite(given.x()) || !std::isfinite(given.y())) {
      return InvalidArgument("the position of part ", given.part(), " is not finite");
    }
    if (!points[given.box()].emplace(given.part(), cv::Point2d(given.x(), given.y())).second) {
      return InvalidArgument("part ", given.part(), " of box ", given.box(), " has two positions");
    }
  }
  return points;
}

// Adds an object, with its box and the box's source, for each thing to classify.
absl::Status AddObjects(const EncodedImage& photo, const v1::Settings& settings,
                        const DetectorStage& detector, const v1::ClassifyRequest& request,
                        v1::ClassifyResponse& response) {
  const auto add = [&](const Box& box, v1::BoxSource source) {
    v1::Object* object = response.add_objects();
    ToMessage(box, *object->mutable_box());
    object->set_box_source(source);
    return object;
  };
  for (const v1::Box& box : request.boxes()) {
    ASSIGN_OR_RETURN(const Box clipped, ClipBox(FromMessage(box), photo.size()));
    add(clipped, v1::BOX_SOURCE_REQUEST);
  }
  if (request.boxes().empty() && settings.finder().passes() > 0) {
    ASSIGN_OR_RETURN(const std::vector<Detection> found,
                     SearchPhoto(photo, [&](const View& view) { return detector.Detect(view); }));
    for (const auto& [box, score] : found) {
      add(box, v1::BOX_SOURCE_FOUND)->set_detection_score(score);
    }
  }
  if (response.objects().empty()) add({{}, cv::Size2d(photo.size())}, v1::BOX_SOURCE_WHOLE_FRAME);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Preview(const EncodedImage& photo) {
  constexpr int kSidePx = 1280;
  const int side = std::max(photo.size().width, photo.size().height);
  ASSIGN_OR_RETURN(Image pixels, photo.Decode(photo.ShrinkFor(side / kSidePx)));
  if (side > kSidePx) {
    const auto scaled = [&](int length) { return std::max(1, length * kSidePx / side); };
    cv::resize(pixels, pixels, {scaled(photo.size().width), scaled(photo.size().height)}, 0, 0,
               cv::INTER_AREA);
  }
  return EncodeImage(pixels, ".jpg[Q=85]");
}

void AddExtras(const v1::ClassifyRequest& request, const Crop& crop, const SymbioticFit& fit,
               const Signature& signature, v1::Object& object) {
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
}

}  // namespace

absl::StatusOr<v1::ClassifyResponse> Classify(const ModelVersion& model, const Stages& stages,
                                              const v1::ClassifyRequest& request,
                                              const FitObserver& after_fit) {
  const v1::Settings& settings = model.manifest().settings();
  ASSIGN_OR_RETURN(const Verdict verdict, Verdict::For(request, model.manifest()));
  RETURN_IF_ERROR(Limits::Get().CheckBoxes(request.boxes_size()));
  ASSIGN_OR_RETURN(std::vector<PartPoints> points,
                   PartPointsOf(request, settings.detector().parts()));
  ASSIGN_OR_RETURN(const EncodedImage photo, EncodedImage::Open(request.image()));
  v1::ClassifyResponse response;
  response.set_model(model.name());
  response.set_model_version(model.version());
  response.set_model_digest(model.digest());
  response.set_image_width(photo.size().width);
  response.set_image_height(photo.size().height);
  if (request.extras().preview()) {
    ASSIGN_OR_RETURN(*response.mutable_preview(), Preview(photo));
  }
  RETURN_IF_ERROR(AddObjects(photo, settings, *stages.detector, request, response));

  std::vector<Box> boxes;
  for (const v1::Object& object : response.objects()) boxes.push_back(FromMessage(object.box()));
  points.resize(boxes.size());
  Cropper cropper(photo, settings.crop(), boxes);
  for (int i = 0; i < boxes.size(); ++i) {
    v1::Object& object = *response.mutable_objects(i);
    ASSIGN_OR_RETURN(const Crop crop, cropper.Cut(i));
    ASSIGN_OR_RETURN(const SymbioticFit fit,
                     FitObject(*stages.detector, *stages.segmenter, crop.view, settings.fit(),
                               crop.Pins(points[i])));
    if (after_fit) {
      RETURN_IF_ERROR(after_fit(fit.rounds));
    }
    ASSIGN_OR_RETURN(const Signature signature,
                     stages.encoder->Encode(
                         crop.view, RegionsOf(crop.view, fit.layout, fit.mask, settings.fit())));
    ASSIGN_OR_RETURN(const Scores scores,
                     stages.classifier->Score(signature, {fit.score, request.boxes().empty()},
                                              request.extras().contributions()));
    RETURN_IF_ERROR(verdict.Write(scores, object));
    if (request.extras().contributions()) {
      RETURN_IF_ERROR(verdict.WriteContributions(scores, signature, object));
    }
    if (object.box_source() != v1::BOX_SOURCE_FOUND) object.set_detection_score(fit.score);
    AddExtras(request, crop, fit, signature, object);
  }
  return response;
}

}  // namespace symbio
