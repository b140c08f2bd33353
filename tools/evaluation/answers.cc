#include "tools/evaluation/answers.h"

#include <algorithm>
#include <map>

#include "common/base/limits.h"
#include "common/base/random.h"
#include "services/coordinator/pipeline.h"
#include "tools/datasets/part_points.h"

namespace symbio {

Box JitteredBox(const SoundPhoto& photo, int object, double share) {
  const Box& box = photo.objects[object].box;
  if (share == 0) return box;
  Random random = RandomStream(photo.fingerprint, object);
  std::uniform_real_distribution draw(-share, share);
  const auto moved = [&](cv::Point2d corner) {
    corner.x += draw(random) * box.width;
    corner.y += draw(random) * box.height;
    return corner;
  };
  const cv::Point2d top_left = moved(box.tl());
  return Box(top_left, moved(box.br())) & Box({}, cv::Size2d(photo.size));
}

v1::ClassifyRequest BoxedRequest(const SoundPhoto& photo, std::span<const int> objects,
                                 double jitter, const v1::Settings& settings) {
  const int given_parts = settings.fit().given_parts() ? settings.detector().part_points_size() : 0;
  v1::ClassifyRequest request;
  for (int box = 0; box < objects.size(); ++box) {
    ToMessage(JitteredBox(photo, objects[box], jitter), *request.add_boxes());
    for (int part = 0; part < given_parts; ++part) {
      const std::optional<cv::Point2d> point =
          MeanPoint(photo.objects[objects[box]], settings.detector().part_points(part));
      if (!point) continue;
      v1::PartPosition& position = *request.add_part_positions();
      position.set_box(box);
      position.set_part(part);
      position.set_x(point->x);
      position.set_y(point->y);
    }
  }
  return request;
}

const v1::Object& MatchingAnswer(const SoundPhoto& photo, int object,
                                 const v1::ClassifyResponse& response) {
  const LabelledObject& truth = photo.objects[object];
  if (photo.objects.size() == 1 || !truth.boxed) return response.objects(0);
  return *std::ranges::max_element(response.objects(), {}, [&](const v1::Object& answer) {
    return Overlap(FromMessage(answer.box()), truth.box);
  });
}

absl::StatusOr<std::vector<v1::Object>> AnswerObjects(const LocalModel& model,
                                                      const SoundPhoto& photo,
                                                      std::span<const int> objects,
                                                      const BoxOptions& boxes,
                                                      const v1::Extras& extras) {
  const v1::Manifest& manifest = model.version.manifest();
  ASSIGN_OR_RETURN(const std::string image, ReadPhotoFile(photo.file));
  const auto ask = [&](v1::ClassifyRequest request) {
    request.set_image(image);
    request.set_top_k(manifest.labels_size());
    *request.mutable_extras() = extras;
    return About(photo.file.string(), Classify(model.version, model.stages, request));
  };
  std::vector<int> boxed;
  std::vector<int> unboxed;
  for (const int object : objects)
    (boxes.send && photo.objects[object].boxed ? boxed : unboxed).push_back(object);

  std::map<int, v1::Object> answers;
  for (int first = 0; first < boxed.size(); first += Limits::Get().boxes) {
    const auto batch =
        std::span(boxed).subspan(first, std::min<int>(Limits::Get().boxes, boxed.size() - first));
    ASSIGN_OR_RETURN(v1::ClassifyResponse response,
                     ask(BoxedRequest(photo, batch, boxes.jitter, manifest.settings())));
    for (int i = 0; i < batch.size(); ++i) answers[batch[i]].Swap(response.mutable_objects(i));
  }
  if (!unboxed.empty()) {
    ASSIGN_OR_RETURN(const v1::ClassifyResponse response, ask({}));
    for (const int object : unboxed) answers[object] = MatchingAnswer(photo, object, response);
  }
  std::vector<v1::Object> in_order;
  in_order.reserve(objects.size());
  for (const int object : objects) in_order.push_back(std::move(answers[object]));
  return in_order;
}

}  // namespace symbio
