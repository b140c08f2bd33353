#include "tools/cli/request_flags.h"

#include "common/base/lines.h"
#include "services/coordinator/pipeline.h"
#include "tools/cli/commands.h"
#include "tools/datasets/text_table.h"
#include "tools/local/local_model.h"

namespace symbio {
namespace {

absl::Status AddLabels(const RequestFlags& flags, v1::ClassifyRequest& request) {
  for (const std::string& label : flags.labels) {
    RETURN_IF_ERROR(About("--label", CheckUtf8(label)));
    request.add_labels(label);
  }
  if (flags.label_file.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(flags.label_file));
  if (lines.empty()) return InvalidArgument(flags.label_file.string(), ": it lists no label");
  for (const Line& line : lines) {
    request.add_labels(Unquote(line.text.substr(0, line.text.find_last_not_of(",;") + 1)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ClassifyRequest> RequestFlags::Request() const {
  v1::ClassifyRequest request;
  request.set_model(name);
  request.set_top_k(top_k);
  if (min_confidence) request.set_min_confidence(*min_confidence);
  RETURN_IF_ERROR(AddLabels(*this, request));
  return request;
}

absl::StatusOr<ClassifyFunction> RequestFlags::LoadModel() const {
  ASSIGN_OR_RETURN(const LocalModel local,
                   LocalModel::Open(model.empty() ? ShippedModel() : model));
  return [local](const v1::ClassifyRequest& request) {
    return Classify(local.version, local.stages, request);
  };
}

void AddRequestFlags(CLI::App& command, RequestFlags& flags) {
  CLI::Option* model =
      command.add_option("--model", flags.model, absl::StrCat(kModelHelp, " (default: birds-200)"))
          ->type_name("MODEL");
  CLI::Option* server =
      command.add_option("--server", flags.server.target, "A coordinator, or symbio serve")
          ->type_name("HOST:PORT")
          ->excludes(model);
  command.add_option("--name", flags.name, "The server's model: NAME, NAME@ALIAS or NAME@VERSION")
      ->needs(server);
  AddTlsFlags(command, "tls", "the server", flags.server.tls);
  command
      .add_option("--token-file", flags.server.token_file, "Sends the bearer token in this file")
      ->type_name("FILE")
      ->needs(server);
  command.add_option("--label", flags.labels, "Answers with these labels only; may be repeated")
      ->allow_extra_args(false);
  command.add_option("--labels", flags.label_file, "The same, from a file with a label a line")
      ->type_name("FILE");
  command
      .add_option("--min-confidence", flags.min_confidence,
                  "An answer of less confidence is unknown (default: the model's threshold)")
      ->check(Between(0, 1));
  command.add_option("--top-k", flags.top_k, "Predictions for each object (default: 5)")
      ->check(CLI::Range(0, 1 << 30));
  AddThreadsFlag(command, flags.threads);
  AddFileLimitFlags(command);
}

}  // namespace symbio
