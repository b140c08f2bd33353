// symbio-batch, which `symbio batch` runs.
#include "tools/batch/batch.h"

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "common/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/request_flags.h"
#include "tools/client/patient_client.h"

namespace symbio {
namespace {

struct Flags : RequestFlags {
  BatchOptions batch;
  std::string shard = "0/1";
  bool signatures = false;
  bool allow_errors = false;
  int streams = 16;
  double wait_seconds = 120;
};

absl::StatusOr<Scorer> ScorerOf(const Flags& flags) {
  ASSIGN_OR_RETURN(v1::ClassifyRequest request, flags.Request());
  request.mutable_extras()->set_signature(flags.signatures);
  if (!flags.remote()) {
    ASSIGN_OR_RETURN(const ClassifyFunction classify, flags.LoadModel());
    return Scorer::Create(classify, request, std::nullopt);
  }
  ASSIGN_OR_RETURN(
      const PatientClient client,
      PatientClient::Connect(flags.server, std::chrono::duration<double>(flags.wait_seconds)));
  return Scorer::Create(client.classify, request, client.limits);
}

absl::Status Run(const Flags& flags) {
  BatchOptions options = flags.batch;
  ASSIGN_OR_RETURN(options.shard, Shard::Parse(flags.shard));
  options.in_flight = flags.remote() ? flags.streams : flags.threads;
  ASSIGN_OR_RETURN(const BatchSummary summary, RunBatch(options, [&] { return ScorerOf(flags); }));

  const int64_t inputs = summary.answers + summary.errors + summary.deferred;
  std::cout << Printable(options.output.string()) << ": " << inputs << " inputs, "
            << summary.answers << " answered, " << summary.errors << " failed; " << summary.scored
            << " scored in this run\n";
  if (summary.unlisted > 0)
    Warn(absl::StrCat("earlier answers kept for what is no longer in the input: ",
                      summary.unlisted));
  if (summary.missing > 0)
    Warn(absl::StrCat("earlier answers kept for files that are missing: ", summary.missing));
  if (summary.deferred > 0) {
    return absl::AbortedError(absl::StrCat(summary.deferred, " of ", inputs,
                                           " inputs have no row yet; run the same command again"));
  }
  if (summary.errors == 0 || flags.allow_errors) return absl::OkStatus();
  return absl::AbortedError(
      absl::StrCat(summary.errors, " of ", inputs, " inputs failed; the error column says why"));
}

Action Define(CLI::App& app) {
  const auto flags = std::make_shared<Flags>();
  app.add_option("INPUT", flags->batch.input,
                 "A folder, a tar file, a list of paths, or a CSV or Parquet manifest")
      ->required();
  app.add_option("--out", flags->batch.output,
                 "A .csv, .jsonl or .parquet file, new or to go on with")
      ->type_name("FILE")
      ->required()
      ->check([](const std::string& text) { return std::string(CheckOutputName(text).message()); });
  app.add_option("--shard", flags->shard, "Scores only share I of N, counted from 0")
      ->type_name("I/N")
      ->check([](const std::string& text) {
        return std::string(Shard::Parse(text).status().message());
      });
  app.add_flag("--signatures", flags->signatures,
               "Adds a vector for similarity search to each row");
  app.add_flag("--retry-errors", flags->batch.retry_errors,
               "Scores the inputs that failed again, even if their files look the same");
  app.add_flag("--allow-errors", flags->allow_errors,
               "Exits with 0 once every input has a row, even if some failed");
  AddRequestFlags(app, *flags);
  app.add_option("--streams", flags->streams, "Photos at the server at once")
      ->capture_default_str()
      ->check(CLI::Range(1, 1024))
      ->needs("--server");
  app.add_option("--wait-seconds", flags->wait_seconds, "How long the server may be away")
      ->capture_default_str()
      ->check(Between(0, 1e6))
      ->needs("--server");
  return [flags] { return Run(*flags); };
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the output's size is then reported like a full disk.
  // Arrow's own allocator would keep a second pool of freed memory.
  setenv("ARROW_DEFAULT_MEMORY_POOL", "system", 0);
  return symbio::RunProgram("symbio batch", symbio::kBatchPurpose, argc, argv, symbio::Define);
}
