#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "common/base/text.h"
#include "common/model/model_store.h"
#include "common/model/settings.h"
#include "common/server/process.h"
#include "tools/cli/commands.h"
#include "tools/training/extension.h"
#include "tools/training/trainer.h"

namespace symbio {
namespace {

struct Flags {
  TrainingOptions options{.profile = "default"};
  std::vector<std::string> overrides;
  Path from;
};

absl::StatusOr<v1::Settings> SettingsOf(const Flags& flags) {
  v1::Settings settings;
  if (flags.options.from) {
    settings = flags.options.from->manifest().settings();
  } else {
    ASSIGN_OR_RETURN(settings, ProfileSettings(flags.options.profile));
  }
  for (const std::string& assignment : flags.overrides)
    RETURN_IF_ERROR(Override(assignment, settings));
  RETURN_IF_ERROR(Validate(settings));
  if (flags.options.from) {
    RETURN_IF_ERROR(CheckKeptSettings(flags.options.from->manifest(), settings));
  }
  return settings;
}

void ReportWorseClasses(const v1::Manifest& before, const v1::Manifest& after) {
  if (before.validation().classes().empty()) {
    std::cerr << "The earlier model has no figures by class to compare with.\n";
    return;
  }
  if (!ValidatedAlike(before, after)) {
    Warn("the two versions were cross-validated differently, so their figures compare poorly");
  }
  const std::vector<ClassChange> worse = WorseClasses(before, after);
  std::cerr << worse.size() << " of the earlier " << before.labels_size()
            << " classes got worse in cross-validation.\n";
  for (const ClassChange& change : worse) {
    std::cerr << absl::StrFormat("  %5.1f%% of %d, now %5.1f%% of %d  %s\n",
                                 100 * Accuracy(change.before), change.before.objects(),
                                 100 * Accuracy(change.after), change.after.objects(),
                                 Printable(change.label));
  }
}

absl::Status Run(Flags& flags) {
  if (!flags.from.empty()) {
    ASSIGN_OR_RETURN(const ModelVersion from, ModelVersion::Open(flags.from));
    flags.options.profile = from.manifest().profile();
    flags.options.from = from;
  }
  const absl::StatusOr<v1::Settings> settings = SettingsOf(flags);
  if (!settings.ok()) return UsageError(settings.status());
  flags.options.settings = *settings;
  ASSIGN_OR_RETURN(const Path folder, Train(flags.options));
  ASSIGN_OR_RETURN(const ModelVersion model, ModelVersion::Open(folder));
  const v1::Validation& validation = model.manifest().validation();
  std::cerr << absl::StrFormat(
      "Trained on %d objects of %d classes. Cross-validated with C = %g: mA %.1f%%, mAP %.1f%%\n",
      validation.objects(), model.manifest().labels_size(), validation.cost(),
      100 * validation.mean_accuracy(), 100 * validation.mean_average_precision());
  if (flags.options.from) ReportWorseClasses(flags.options.from->manifest(), model.manifest());
  std::cout << folder.string() << '\n';
  return absl::OkStatus();
}

}  // namespace

Action DefineTrain(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  TrainingOptions& options = flags->options;
  command
      .add_option("DATA", options.data,
                  "A folder for each class, a CSV, or COCO, YOLO, VOC, CUB or Stanford Dogs")
      ->required();
  command.add_option("--out", options.model, "The model's folder, which gains the next version")
      ->type_name("MODEL")
      ->required();
  CLI::Option* profile = command.add_option("--profile", options.profile, "The preset of settings")
                             ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case));
  command
      .add_option("--from", flags->from,
                  "Adds classes or photos to this model, keeping its detector and vocabularies")
      ->type_name("MODEL")
      ->excludes(profile);
  command
      .add_option("--set", flags->overrides,
                  "Overrides one setting, as in detector.parts=8; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--negatives", options.negatives,
                  "Photos without any of the objects (default: outside the boxes)")
      ->type_name("DIR");
  command
      .add_option("--cache", options.cache,
                  "Keeps finished stages here for later trainings to reuse")
      ->type_name("DIR");
  command.add_option("--seed", options.seed,
                     "The same seed and data give the same model (default: 0)");
  AddThreadsFlag(command, options.threads);
  AddFileLimitFlags(command);
  return [flags] { return Run(*flags); };
}

}  // namespace symbio
