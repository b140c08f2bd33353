#include "tools/training/trainer.h"

#include <algorithm>
#include <iostream>
#include <set>

#include "absl/strings/str_format.h"
#include "tools/datasets/training_photos.h"
#include "tools/training/chain.h"
#include "tools/training/extension.h"

namespace symbio {
namespace {

constexpr std::string_view kWorkFolder = ".training";

absl::StatusOr<std::vector<SoundPhoto>> ReadNegatives(const Path& folder, int threads) {
  if (folder.empty()) return std::vector<SoundPhoto>();
  ASSIGN_OR_RETURN(Survey survey, SurveyFolder(folder, threads));
  return std::move(survey.photos);
}

// Replaces `split`, which is empty or that of the model being extended.
absl::StatusOr<TrainingSet> ReadTrainingSet(const TrainingOptions& options,
                                            v1::SplitRecord& split) {
  ASSIGN_OR_RETURN(
      TrainingPhotos read,
      ReadTrainingPhotos(options.data, {options.settings.test_fraction(),
                                        options.seed,
                                        options.threads,
                                        {split.held_out().begin(), split.held_out().end()},
                                        {split.trained().begin(), split.trained().end()}}));
  TrainingSet data(std::move(read.photos), options.settings, options.seed, options.threads);
  if (options.from) {
    RETURN_IF_ERROR(
        About(options.data.string(), CheckKeptData(options.from->manifest(), split, data)));
  }
  // What the kept detector and vocabularies saw still counts as trained on.
  std::set<uint64_t> trained(split.trained().begin(), split.trained().end());
  for (const SoundPhoto& photo : data.photos()) trained.insert(photo.fingerprint);
  split.mutable_trained()->Assign(trained.begin(), trained.end());
  split.mutable_held_out()->Assign(read.held_out.begin(), read.held_out.end());
  return data;
}

absl::Status CheckPartPoints(const TrainingSet& data, const v1::DetectorSettings& settings) {
  for (int part = 0; part < settings.part_points_size(); ++part) {
    const auto has_point = [&](const auto& object) { return object.points.contains(part); };
    if (std::ranges::any_of(data.objects(), has_point)) continue;
    return InvalidArgument("detector.part_points names '", settings.part_points(part),
                           "', but no training object has such a point");
  }
  return absl::OkStatus();
}

// Sets the numbers of components and parts to the best of those that the settings' `search` lists,
// and returns how each pair did. Of equals, the smallest wins.
absl::StatusOr<v1::Validation> Search(const TrainingSet& data, const ChainInputs& inputs,
                                      v1::Settings& settings) {
  v1::Validation search;
  const auto& [components, parts] =
      std::pair(settings.search().components(), settings.search().parts());
  if (inputs.kept || (components.empty() && parts.empty())) return search;
  const auto choices = [](const auto& listed, int otherwise) {
    return listed.empty() ? std::set{otherwise} : std::set<int>(listed.begin(), listed.end());
  };
  v1::Settings candidate = settings;
  float best = -1;
  for (const int n : choices(components, settings.detector().components())) {
    for (const int m : choices(parts, candidate.detector().parts())) {
      candidate.mutable_detector()->set_components(n);
      candidate.mutable_detector()->set_parts(m);
      ASSIGN_OR_RETURN(const float accuracy, TryChain(data, candidate, inputs));
      std::cerr << absl::StrFormat("With %d x %d parts: mA %.1f%%\n", n, m, 100 * accuracy);
      v1::Validation::Candidate& tried = *search.add_candidates();
      tried.set_components(n);
      tried.set_parts(m);
      tried.set_mean_accuracy(accuracy);
      if (accuracy <= best) continue;
      best = accuracy;
      settings = candidate;
    }
  }
  return search;
}

absl::StatusOr<Path> TrainWith(const TrainingOptions& options, const TrainingSet& given,
                               const v1::SplitRecord& split, const ChainInputs& inputs) {
  v1::Manifest manifest;
  v1::Settings& settings = *manifest.mutable_settings() = options.settings;
  ASSIGN_OR_RETURN(const TrainingSet data, WithAllBoxes(given, settings, inputs));
  ASSIGN_OR_RETURN(*manifest.mutable_validation(), Search(data, inputs, settings));
  ASSIGN_OR_RETURN(const TrainedModel model, RunChain(data, settings, inputs));
  manifest.mutable_validation()->MergeFrom(model.classifier.validation());
  manifest.mutable_labels()->Assign(data.labels().begin(), data.labels().end());
  manifest.set_profile(options.profile);
  manifest.set_seed(options.seed);
  v1::SegmenterModel segmenter;
  *segmenter.mutable_settings() = settings.segmenter();
  return AddVersion(options.model, manifest,
                    {{kDetectorFile, model.detector.SerializeAsString()},
                     {kSegmenterFile, segmenter.SerializeAsString()},
                     {kEncoderFile, model.encoder.SerializeAsString()},
                     {kClassifierFile, model.classifier.model().SerializeAsString()},
                     {kSplitFile, split.SerializeAsString()}});
}

}  // namespace

absl::StatusOr<Path> Train(const TrainingOptions& options) {
  RETURN_IF_ERROR(CheckModelFolder(options.model));
  v1::SplitRecord split;
  std::optional<Describers> kept;
  if (options.from) {
    RETURN_IF_ERROR(options.from->Read(kSplitFile, split));
    RETURN_IF_ERROR(options.from->Read(kDetectorFile, kept.emplace().detector));
    RETURN_IF_ERROR(options.from->Read(kEncoderFile, kept->encoder));
  }
  ASSIGN_OR_RETURN(const TrainingSet data, ReadTrainingSet(options, split));
  RETURN_IF_ERROR(CheckPartPoints(data, options.settings.detector()));
  ASSIGN_OR_RETURN(std::vector<SoundPhoto> empty_photos,
                   ReadNegatives(options.negatives, options.threads));
  const TrainingSet negatives(std::move(empty_photos), options.settings, options.seed,
                              options.threads);

  RETURN_IF_ERROR(CreateFolders(options.model));
  const Path work = options.model / kWorkFolder;
  ASSIGN_OR_RETURN(const StageCache cache,
                   StageCache::Open(options.cache.empty() ? work : options.cache));
  ASSIGN_OR_RETURN(Path version, TrainWith(options, data, split, {negatives, cache, kept}));
  std::error_code ignored;
  if (options.cache.empty()) std::filesystem::remove_all(work, ignored);
  return version;
}

}  // namespace symbio
