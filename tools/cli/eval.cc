#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "common/model/json.h"
#include "common/server/process.h"
#include "tools/cli/commands.h"
#include "tools/evaluation/evaluation.h"

namespace symbio {
namespace {

struct Flags {
  Path data;
  Path model;
  bool json = false;
  int threads = 1;
};

void Print(const v1::Evaluation& result) {
  const auto count = [](std::string_view name, int value) {
    if (value > 0) std::cout << absl::StrFormat("%-24s%d\n", name, value);
  };
  const auto share = [](std::string_view name, double value) {
    std::cout << absl::StrFormat("%-24s%.1f%%\n", name, 100 * value);
  };
  count("images", result.images());
  count("objects", result.objects());
  count("images trained on", result.images_trained_on());
  count("images skipped", result.images_skipped());
  count("objects skipped", result.objects_skipped());
  share("mean accuracy", result.mean_accuracy());
  share("mean average precision", result.mean_average_precision());
  if (result.has_mask_iou()) share("mask IoU", result.mask_iou());
}

absl::Status Run(const Flags& flags) {
  ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Open(flags.model));
  ASSIGN_OR_RETURN(const v1::Evaluation result, Evaluate(flags.data, model, flags.threads));
  if (flags.json) {
    ASSIGN_OR_RETURN(const std::string json, ToJson(result));
    std::cout << json << '\n';
  } else {
    Print(result);
  }
  return absl::OkStatus();
}

}  // namespace

Action DefineEval(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  command.add_option("DATA", flags->data, "Photos in any layout that train reads")->required();
  command.add_option("--model", flags->model, kModelHelp)->type_name("MODEL")->required();
  command.add_flag("--json", flags->json, "Prints one JSON object, with fractions");
  AddThreadsFlag(command, flags->threads);
  return [flags] { return Run(*flags); };
}

}  // namespace symbio
