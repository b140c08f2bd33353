#include "tools/tables/experiments.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/digest.h"
#include "common/base/random.h"
#include "common/model/matrix_message.h"
#include "common/model/settings.h"
#include "tools/evaluation/test_split.h"
#include "tools/training/trainer.h"

namespace symbio {
namespace {

constexpr std::string_view kModelsFolder = "models";
constexpr std::string_view kCacheFolder = "cache";
constexpr std::string_view kResultsFolder = "results";
constexpr int kNameDigestLength = 12;

std::string DataDigest(const std::vector<SoundPhoto>& photos) {
  std::string text;
  const auto add = [&](const Box& box) {
    absl::StrAppendFormat(&text, " [%a %a %a %a]", box.x, box.y, box.width, box.height);
  };
  for (const SoundPhoto& photo : photos) {
    absl::StrAppend(&text, "\n", photo.fingerprint, " ", photo.kin, " ",
                    static_cast<int>(photo.split));
    for (const Box& box : photo.difficult) add(box);
    for (const LabelledObject& object : photo.objects) {
      absl::StrAppend(&text, "\n\t", object.label, object.boxed ? " boxed" : " unboxed");
      add(object.box);
      for (const auto& [name, point] : object.points)
        absl::StrAppendFormat(&text, " %s %a %a", name, point.x, point.y);
    }
  }
  return Sha256(text);
}

std::vector<std::string> FamilySettings(v1::Settings settings) {
  settings.clear_classifier();
  return Assignments(settings);
}

// As in "symbiotic-1x4-all-0123456789ab".
std::string ModelName(const v1::Settings& settings, std::string_view data_digest) {
  const std::string digest =
      Sha256(absl::StrCat(data_digest, absl::StrJoin(Assignments(settings), "\n")));
  return absl::AsciiStrToLower(
      absl::StrCat(v1::FitSettings::Method_Name(settings.fit().method()), "-",
                   settings.detector().components(), "x", settings.detector().parts(), "-",
                   v1::ClassifierSettings::Regions_Name(settings.classifier().regions()), "-",
                   digest.substr(0, kNameDigestLength)));
}

absl::StatusOr<FamilyScores> LoadAndScore(std::span<const ModelVersion> members,
                                          std::span<const ObjectInPhoto> objects, int threads) {
  std::vector<LocalModel> models;
  for (const ModelVersion& member : members) {
    ASSIGN_OR_RETURN(LocalModel model, LocalModel::Load(member));
    models.push_back(std::move(model));
  }
  return ScoreFamily(models, objects, threads);
}

void DeleteSignatures(const Path& cache) {
  std::error_code ignored;
  for (const Path& file : ListFolder(cache).value_or(std::vector<Path>())) {
    if (file.filename().native().starts_with("signatures-")) std::filesystem::remove(file, ignored);
  }
}

}  // namespace

Experiments::Experiments(ExperimentOptions options, StageCache results,
                         std::vector<SoundPhoto> photos)
    : options_(std::move(options)),
      results_(std::move(results)),
      photos_(std::move(photos)),
      data_digest_(DataDigest(photos_)) {}

absl::StatusOr<Experiments> Experiments::Open(ExperimentOptions options) {
  ASSIGN_OR_RETURN(std::vector<Photo> photos, ReadDataset(options.data));
  ASSIGN_OR_RETURN(StageCache results, StageCache::Open(options.work / kResultsFolder));
  Survey survey = SurveyPhotos(std::move(photos), options.threads);
  return Experiments(std::move(options), std::move(results), std::move(survey.photos));
}

absl::StatusOr<ModelVersion> Experiments::ModelOf(const v1::Settings& variant) const {
  const Path folder = options_.work / kModelsFolder / ModelName(variant, data_digest_);
  if (!ListModel(folder).ok()) {
    std::cerr << "Training " << folder.filename().string() << '\n';
    RETURN_IF_ERROR(Train({.data = options_.data,
                           .model = folder,
                           .cache = options_.work / kCacheFolder,
                           .profile = options_.profile,
                           .settings = variant,
                           .threads = options_.threads})
                        .status());
  }
  return ModelVersion::Open(folder);
}

absl::StatusOr<std::vector<ModelVersion>> Experiments::FamilyOf(const v1::Settings& variant) const {
  std::vector<ModelVersion> members;
  for (const v1::Settings& other : options_.variants) {
    if (FamilySettings(other) != FamilySettings(variant)) continue;
    ASSIGN_OR_RETURN(ModelVersion model, ModelOf(other));
    if (std::ranges::count(members, model.digest(), &ModelVersion::digest) == 0)
      members.push_back(std::move(model));
  }
  return members;
}

absl::StatusOr<Matrix> Experiments::Stored(
    std::string_view name, const ModelVersion& model,
    const std::function<absl::StatusOr<Matrix>()>& compute) const {
  const auto compute_message = [&]() -> absl::StatusOr<v1::Matrix> {
    ASSIGN_OR_RETURN(const Matrix matrix, compute());
    v1::Matrix message;
    ToMessage(matrix, message);
    return message;
  };
  const StageKey key(name, {model.digest(), data_digest_});
  ASSIGN_OR_RETURN(const auto message, results_.Run<v1::Matrix>(key, compute_message));
  return FromMessage(message, kAnySize, kAnySize);
}

absl::StatusOr<FamilyScores> Experiments::TestFamily(std::span<const ModelVersion> members,
                                                     const ModelVersion& wanted,
                                                     std::span<const ObjectInPhoto> objects) const {
  FamilyScores fresh;  // Empty until something is found not to be stored.
  const auto score_once = [&] {
    if (!fresh.scores.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(fresh, LoadAndScore(members, objects, options_.threads));
    DeleteSignatures(options_.work / kCacheFolder);
    return absl::OkStatus();
  };
  FamilyScores result;
  for (int i = 0; i < members.size(); ++i) {
    ASSIGN_OR_RETURN(Matrix scores, Stored("scores", members[i], [&]() -> absl::StatusOr<Matrix> {
                       RETURN_IF_ERROR(score_once());
                       return fresh.scores[i];
                     }));
    ASSIGN_OR_RETURN(Matrix placements,
                     Stored("placements", members[i], [&]() -> absl::StatusOr<Matrix> {
                       RETURN_IF_ERROR(score_once());
                       return fresh.placements;
                     }));
    if (members[i].digest() == wanted.digest())
      result = {{std::move(scores)}, std::move(placements)};
  }
  return result;
}

absl::StatusOr<Trial> Experiments::Test(const v1::Settings& variant) const {
  ASSIGN_OR_RETURN(const ModelVersion model, ModelOf(variant));
  v1::SplitRecord split;
  RETURN_IF_ERROR(model.Read(kSplitFile, split));
  const std::vector<SoundPhoto> photos = TestPhotos(photos_, split);
  const LabelNumbers labels(model.manifest());
  RETURN_IF_ERROR(About(options_.data.string(), CountStrangers(photos, labels)).status());
  Trial trial;
  std::vector<ObjectInPhoto> objects;
  for (int photo = 0; photo < photos.size(); ++photo) {
    for (int i = 0; i < photos[photo].objects.size(); ++i) {
      const int label = labels(photos[photo].objects[i].label);
      if (label == kStranger) continue;
      objects.push_back({&photos[photo], i});
      trial.labels.push_back(label);
      trial.photos.push_back(photo);
    }
  }
  ASSIGN_OR_RETURN(const std::vector<ModelVersion> members, FamilyOf(variant));
  ASSIGN_OR_RETURN(FamilyScores own, TestFamily(members, model, objects));
  trial.scores = std::move(own.scores.front());
  trial.placed = PlacedObjects(objects, own.placements);
  return trial;
}

absl::StatusOr<std::vector<PlacedObject>> Experiments::PlaceTrainingSample(
    const v1::Settings& variant, int limit) const {
  ASSIGN_OR_RETURN(const ModelVersion model, ModelOf(variant));
  v1::SplitRecord split;
  RETURN_IF_ERROR(model.Read(kSplitFile, split));
  std::vector<ObjectInPhoto> annotated;
  for (const SoundPhoto& photo : photos_) {
    if (photo.split == Split::kTest || !TrainedOn(split, photo)) continue;
    for (int i = 0; i < photo.objects.size(); ++i) {
      if (photo.objects[i].boxed && !photo.objects[i].points.empty())
        annotated.push_back({&photo, i});
    }
  }
  if (annotated.empty()) return std::vector<PlacedObject>();
  Random random = RandomStream(model.manifest().seed(), 0);
  std::vector<ObjectInPhoto> sample;
  for (const int i : SampleIndices(annotated.size(), limit, random)) sample.push_back(annotated[i]);
  const auto place = [&]() -> absl::StatusOr<Matrix> {
    ASSIGN_OR_RETURN(FamilyScores fresh, LoadAndScore({&model, 1}, sample, options_.threads));
    return std::move(fresh.placements);
  };
  ASSIGN_OR_RETURN(const Matrix placements, Stored(absl::StrCat("sample-", limit), model, place));
  return PlacedObjects(sample, placements);
}

}  // namespace symbio
