#include "tools/tables/family.h"

#include <algorithm>

#include "common/base/parallel.h"
#include "common/stages/messages.h"
#include "tools/evaluation/answers.h"

namespace symbio {
namespace {

// The columns of a placement. The x and y of each part's centre come last.
constexpr int kComponent = 0;
constexpr int kMirrored = 1;
constexpr int kCentres = 2;

// A response does not say whether the mirrored pose was fitted, but the regions that go to the
// encoder do. Serves one request.
class PoseRecorder : public EncoderStage {
 public:
  PoseRecorder(std::shared_ptr<const EncoderStage> encoder, bool& mirrored)
      : encoder_(std::move(encoder)), mirrored_(mirrored) {}

  absl::StatusOr<Signature> Encode(const View& view,
                                   std::span<const Region> regions) const override {
    mirrored_ = regions.back().mirrored;
    return encoder_->Encode(view, regions);
  }

 private:
  std::shared_ptr<const EncoderStage> encoder_;
  bool& mirrored_;
};

std::vector<std::string> SharedContents(const v1::Manifest& manifest) {
  std::vector<std::string> contents(manifest.labels().begin(), manifest.labels().end());
  for (const v1::Manifest::File& file : manifest.files()) {
    if (file.name() != kClassifierFile) contents.push_back(file.sha256());
  }
  return contents;
}

absl::Status CheckFamily(std::span<const LocalModel> members) {
  const ModelVersion& first = members.front().version;
  for (const LocalModel& member : members) {
    if (SharedContents(member.version.manifest()) == SharedContents(first.manifest())) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        first.folder().string(), " and ", member.version.folder().string(),
        " differ in more than their classifiers; if the code has changed, delete the older"));
  }
  return absl::OkStatus();
}

absl::Status RecordPlacement(const v1::Object& answer, bool mirrored, int components,
                             std::span<float> placement) {
  if (kCentres + 2 * answer.parts_size() != placement.size())
    return absl::InternalError("an answer's parts are not those of the model's settings");
  for (int component = 0; component < components; ++component) {
    if (answer.parts(0).name() == PartName(component, 0)) placement[kComponent] = component;
  }
  placement[kMirrored] = mirrored;
  for (int i = 0; i < answer.parts_size(); ++i) {
    const Box box = FromMessage(answer.parts(i).box());
    placement[kCentres + 2 * i] = box.x + box.width / 2;
    placement[kCentres + 2 * i + 1] = box.y + box.height / 2;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FamilyScores> ScoreFamily(std::span<const LocalModel> members,
                                         std::span<const ObjectInPhoto> objects, int threads) {
  RETURN_IF_ERROR(CheckFamily(members));
  const LocalModel& widest = *std::ranges::max_element(members, {}, [](const LocalModel& member) {
    return member.version.manifest().settings().classifier().regions() ==
           v1::ClassifierSettings::ALL;
  });
  const v1::Manifest& manifest = widest.version.manifest();
  const v1::DetectorSettings& detector = manifest.settings().detector();
  FamilyScores result;
  result.scores.resize(members.size(), Matrix(objects.size(), manifest.labels_size()));
  result.placements.setZero(objects.size(), kCentres + 2 * detector.parts());
  v1::Extras extras;
  extras.set_parts(true);
  extras.set_signature(true);
  RETURN_IF_ERROR(ParallelTry(objects.size(), threads, "Classifying", [&](int i) {
    bool mirrored = false;
    LocalModel model = widest;
    model.stages.encoder = std::make_shared<PoseRecorder>(widest.stages.encoder, mirrored);
    ASSIGN_OR_RETURN(const auto answers,
                     AnswerObjects(model, *objects[i].photo, {&objects[i].index, 1}, {}, extras));
    const Signature signature = FromMessage(answers.front().signature());
    for (int member = 0; member < members.size(); ++member) {
      ASSIGN_OR_RETURN(const Scores scores, members[member].stages.classifier->Score(signature));
      if (scores.margins.size() != manifest.labels_size())
        return absl::InternalError("a classifier's labels are not its manifest's");
      std::ranges::copy(scores.margins, Row(result.scores[member], i).begin());
    }
    return RecordPlacement(answers.front(), mirrored, detector.components(),
                           Row(result.placements, i));
  }));
  return result;
}

std::vector<PlacedObject> PlacedObjects(std::span<const ObjectInPhoto> objects,
                                        const Matrix& placements) {
  std::vector<PlacedObject> placed;
  for (int i = 0; i < objects.size(); ++i) {
    const auto row = Row(placements, i);
    placed.push_back({objects[i].object(), static_cast<int>(row[kComponent]), row[kMirrored] != 0});
    for (int x = kCentres; x + 1 < row.size(); x += 2)
      placed.back().centres.emplace_back(row[x], row[x + 1]);
  }
  return placed;
}

}  // namespace symbio
