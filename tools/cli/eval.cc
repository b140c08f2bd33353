#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "common/model/json.h"
#include "common/server/process.h"
#include "tools/cli/commands.h"
#include "tools/evaluation/figures.h"
#include "tools/evaluation/report.h"

namespace symbio {
namespace {

struct Flags {
  EvaluationOptions options;
  Path model;
  Path report;
  bool json = false;
};

absl::Status Run(const Flags& flags) {
  if (!flags.report.empty()) {
    RETURN_IF_ERROR(CheckReportFile(flags.report));
  }
  ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Open(flags.model));
  ASSIGN_OR_RETURN(const Outcomes outcomes, CollectOutcomes(model, flags.options));
  const v1::Evaluation figures = Summarise(outcomes);
  if (flags.json) {
    ASSIGN_OR_RETURN(const std::string json, ToJson(figures));
    std::cout << json << '\n';
  } else {
    for (const auto& [name, value] : Headlines(figures))
      std::cout << absl::StrFormat("%-24s%s\n", name, value);
  }
  if (flags.report.empty()) return absl::OkStatus();
  return WriteReport(flags.report, model, flags.options, outcomes);
}

}  // namespace

Action DefineEval(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  EvaluationOptions& options = flags->options;
  command.add_option("DATA", options.data, "Photos in any layout that train reads")->required();
  command.add_option("--model", flags->model, kModelHelp)->type_name("MODEL")->required();
  CLI::Option* no_boxes = command.add_flag_callback(
      "--no-boxes", [&options] { options.boxes.send = false; },
      "Lets the model find the objects itself");
  command
      .add_option("--jitter", options.boxes.jitter,
                  "Moves each edge of each box by up to this share of its width or height")
      ->type_name("SHARE")
      ->check(Between(0, kMaxJitter))
      ->excludes(no_boxes);
  command
      .add_option("--unknown", options.unknown,
                  "Photos of none of the model's labels, which it should call unknown")
      ->type_name("DIR");
  command.add_flag("--json", flags->json, "Prints one JSON object, with fractions");
  command
      .add_option("--report", flags->report,
                  "Also writes a page with each class's accuracy and the worst mistakes")
      ->type_name("FILE.html");
  AddThreadsFlag(command, options.threads);
  AddFileLimitFlags(command);
  return [flags] { return Run(*flags); };
}

}  // namespace symbio
