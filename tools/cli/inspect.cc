#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "common/base/text.h"
#include "common/image/codec.h"
#include "common/model/settings.h"
#include "services/detector/detector.h"
#include "services/encoder/encoder.h"
#include "tools/cli/commands.h"
#include "tools/drawing/model_pictures.h"
#include "tools/local/local_model.h"

namespace symbio {
namespace {

struct Flags {
  Path model;
  Path draw;
};

void Describe(const ModelVersion& version, const Dpm& dpm, const std::vector<BlockShape>& layout) {
  const v1::Manifest& manifest = version.manifest();
  const v1::Validation& validation = manifest.validation();
  std::cout
      << absl::StrFormat(
             "model       %s, version %d, format %d\ndigest      %s\nprofile     %s, seed %d\n",
             Printable(version.name()), version.version(), manifest.format_version(),
             version.digest(), Printable(manifest.profile()), manifest.seed())
      << absl::StrFormat(
             "trained on  %d objects in %d photos\nvalidation  mA %.1f%%, mAP %.1f%%, at C = %g\n",
             validation.objects(), validation.photos(), 100 * validation.mean_accuracy(),
             100 * validation.mean_average_precision(), validation.cost());
  for (const v1::Validation::Candidate& tried : validation.candidates()) {
    std::cout << absl::StrFormat("tried       %d x %d parts: mA %.1f%%\n", tried.components(),
                                 tried.parts(), 100 * tried.mean_accuracy());
  }
  std::cout << "\ncomponents\n";
  for (const Component& component : dpm) {
    const cv::Size cells = component.root.filter.cells();
    std::cout << absl::StrFormat("  a root of %d x %d cells, and %d parts\n", cells.width,
                                 cells.height, component.parts.size());
  }
  std::cout << "\nsignature: " << TotalLength(layout) << " numbers\n";
  for (const BlockShape& block : layout)
    std::cout << absl::StrFormat("  %-20s%d\n", Printable(block.name), block.size);
  std::cout << "\nsettings\n";
  for (const std::string& assignment : Assignments(manifest.settings()))
    std::cout << "  " << Printable(assignment) << '\n';
  std::cout << "\nlabels: " << manifest.labels_size() << '\n';
  for (const std::string& label : manifest.labels()) std::cout << "  " << Printable(label) << '\n';
}

absl::Status Run(const Flags& flags) {
  ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Open(flags.model));
  const Dpm& dpm = dynamic_cast<const Detector&>(*model.stages.detector).dpm();
  Describe(model.version, dpm, dynamic_cast<const Encoder&>(*model.stages.encoder).Layout());
  for (int i = 0; i < dpm.size() && !flags.draw.empty(); ++i) {
    RETURN_IF_ERROR(WriteImage(flags.draw / absl::StrCat("component-", i, "-filters.png"),
                               DrawFilters(dpm[i])));
    RETURN_IF_ERROR(WriteImage(flags.draw / absl::StrCat("component-", i, "-saliency.png"),
                               DrawSaliency(dpm[i])));
  }
  return absl::OkStatus();
}

}  // namespace

Action DefineInspect(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  command.add_option("MODEL", flags->model, kModelHelp)->required();
  command
      .add_option("--draw", flags->draw, "Writes pictures of the filters and saliency maps here")
      ->type_name("DIR");
  return [flags] { return Run(*flags); };
}

}  // namespace symbio
