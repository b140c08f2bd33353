#include "tools/training/extension.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "common/base/text.h"
#include "common/model/settings.h"

namespace symbio {
namespace {

// Only the classes that were scored, by their labels in lower case.
std::map<std::string, v1::Validation::ClassFigures> FiguresOf(const v1::Manifest& model) {
  std::map<std::string, v1::Validation::ClassFigures> figures;
  for (int i = 0; i < std::min(model.labels_size(), model.validation().classes_size()); ++i) {
    const v1::Validation::ClassFigures& own = model.validation().classes(i);
    if (own.objects() > 0) figures[absl::AsciiStrToLower(model.labels(i))] = own;
  }
  return figures;
}

}  // namespace

absl::Status CheckKeptSettings(const v1::Manifest& model, const v1::Settings& settings) {
  const std::vector<std::string> before = Assignments(model.settings());
  const std::vector<std::string> after = Assignments(settings);
  const bool lacks_finder = model.settings().finder().passes() == 0;
  for (int i = 0; i < before.size(); ++i) {
    if (before[i] == after[i] || after[i].starts_with("classifier.") ||
        after[i].starts_with("test_fraction=") ||
        (lacks_finder && after[i].starts_with("finder."))) {
      continue;
    }
    return InvalidArgument("the model that is extended keeps ", before[i],
                           "; only classifier.* and test_fraction can change");
  }
  return absl::OkStatus();
}

absl::Status CheckKeptData(const v1::Manifest& model, const v1::SplitRecord& split,
                           const TrainingSet& data) {
  std::set<std::string> labels;
  for (const std::string& label : data.labels()) labels.insert(absl::AsciiStrToLower(label));
  std::vector<std::string> missing(model.labels().begin(), model.labels().end());
  std::erase_if(missing, [&](const std::string& label) {
    return labels.contains(absl::AsciiStrToLower(label));
  });
  if (!missing.empty()) {
    return InvalidArgument("the data lacks ", missing.size(), " of the model's labels, such as '",
                           missing.front(),
                           "'. A model does not keep its photos, so the data must hold the earlier "
                           "ones beside the new");
  }
  std::set<uint64_t> lost(split.trained().begin(), split.trained().end());
  for (const SoundPhoto& photo : data.photos()) lost.erase(photo.fingerprint);
  if (!lost.empty()) {
    Warn(absl::StrCat("the training photos lack ", lost.size(),
                      " that the model trained on, so the new classifier forgets them"));
  }
  return absl::OkStatus();
}

bool ValidatedAlike(const v1::Manifest& before, const v1::Manifest& after) {
  const auto method = [](const v1::Manifest& model) {
    int scored = 0;
    for (const auto& figures : model.validation().classes()) scored += figures.objects();
    const v1::ClassifierSettings& settings = model.settings().classifier();
    return std::tuple(scored == model.validation().objects(), settings.loss(), settings.folds());
  };
  return method(before) == method(after);
}

double Accuracy(const v1::Validation::ClassFigures& figures) {
  return static_cast<double>(figures.right()) / figures.objects();
}

std::vector<ClassChange> WorseClasses(const v1::Manifest& before, const v1::Manifest& after) {
  const auto earlier = FiguresOf(before);
  const auto later = FiguresOf(after);
  std::vector<ClassChange> worse;
  for (const std::string& label : after.labels()) {
    const auto was = earlier.find(absl::AsciiStrToLower(label));
    const auto is = later.find(absl::AsciiStrToLower(label));
    if (was != earlier.end() && is != later.end() && Accuracy(is->second) < Accuracy(was->second)) {
      worse.push_back({label, was->second, is->second});
    }
  }
  std::ranges::stable_sort(worse, {}, [](const ClassChange& change) {
    return Accuracy(change.after) - Accuracy(change.before);
  });
  return worse;
}

}  // namespace symbio
