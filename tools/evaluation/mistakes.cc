#include "tools/evaluation/mistakes.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "common/base/parallel.h"
#include "common/image/codec.h"
#include "tools/drawing/answer_picture.h"

namespace symbio {
namespace {

constexpr double kThumbnailSidePx = 360;
constexpr double kMarginShare = 0.15;

// What lies round `subject`, in a picture of a photo of size `photo`.
Image Thumbnail(const Image& picture, cv::Size photo, const Box& subject) {
  const Box frame({}, cv::Size2d(picture.size()));
  const Box box = MapOnto(Box({}, cv::Size2d(photo)), frame)(subject);
  const cv::Point2d margin = cv::Point2d(1, 1) * (kMarginShare * std::max(box.width, box.height));
  const Image area = picture(Covering(Box(box.tl() - margin, box.br() + margin)) & cv::Rect(frame));
  const double scale = std::min(1.0, kThumbnailSidePx / std::max(area.cols, area.rows));
  Image small;
  cv::resize(area, small, {cvCeil(area.cols * scale), cvCeil(area.rows * scale)}, 0, 0,
             cv::INTER_AREA);
  return small;
}

absl::StatusOr<std::string> DrawMistake(const LocalModel& model, const SoundPhoto& photo,
                                        int object, const BoxOptions& boxes) {
  v1::Extras extras;
  extras.set_mask(true);
  extras.set_parts(true);
  ASSIGN_OR_RETURN(const auto answers, AnswerObjects(model, photo, {&object, 1}, boxes, extras));
  v1::ClassifyResponse response;
  v1::Object& answer = *response.add_objects() = answers.front();
  answer.clear_predictions();  // The page gives the label as text.
  ASSIGN_OR_RETURN(const std::string bytes, ReadPhotoFile(photo.file));
  ASSIGN_OR_RETURN(const Image picture, About(photo.file.string(), DrawAnswer(bytes, response)));
  const Box subject = FromMessage(answer.box()) | photo.objects[object].box;
  return EncodeImage(Thumbnail(picture, photo.size, subject), ".jpg[Q=80]");
}

}  // namespace

absl::StatusOr<std::vector<Mistake>> WorstMistakes(const LocalModel& model,
                                                   const EvaluationOptions& options,
                                                   const Outcomes& outcomes, int limit) {
  std::vector<Mistake> mistakes;
  for (const Outcome& outcome : outcomes.scored) {
    if (!outcome.right()) mistakes.push_back({outcome});
  }
  std::ranges::stable_sort(mistakes, std::greater(), [](const Mistake& mistake) {
    return std::pair(mistake.outcome.confidence, mistake.outcome.probability);
  });
  mistakes.resize(std::min<int>(limit, mistakes.size()));
  RETURN_IF_ERROR(ParallelTry(mistakes.size(), options.threads, "", [&](int i) {
    const Outcome& outcome = mistakes[i].outcome;
    ASSIGN_OR_RETURN(mistakes[i].jpeg, DrawMistake(model, outcomes.photos[outcome.photo],
                                                   outcome.object, options.boxes));
    return absl::OkStatus();
  }));
  return mistakes;
}

}  // namespace symbio
