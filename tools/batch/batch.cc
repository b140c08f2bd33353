#include "tools/batch/batch.h"

#include <climits>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "common/base/progress.h"
#include "common/base/text.h"
#include "tools/batch/ledger.h"
#include "tools/batch/ordered_work.h"
#include "tools/batch/output.h"

namespace symbio {
namespace {

constexpr int64_t kBytesInFlight = 512 << 20;
constexpr int kErrorsShown = 10;

using OpenOutput = decltype(&CsvOutput);

absl::StatusOr<OpenOutput> FormatOf(const Path& output) {
  static const std::map<std::string, OpenOutput> kFormats = {{".csv", CsvOutput},
                                                             {".jsonl", JsonLinesOutput},
                                                             {".ndjson", JsonLinesOutput},
                                                             {".parquet", ParquetOutput}};
  const auto found = kFormats.find(absl::AsciiStrToLower(output.extension().native()));
  if (found != kFormats.end()) return found->second;
  return InvalidArgument("'", output.string(), "' must end with .csv, .jsonl or .parquet");
}

class Batch {
 public:
  Batch(const BatchOptions& options, const Source& source, const Scorer& scorer,
        const RowFormat& format, Output& output, Ledger& ledger)
      : options_(options),
        source_(source),
        scorer_(scorer),
        format_(format),
        output_(output),
        ledger_(ledger) {}

  // Decides which rows stand. The output changes only once every check has passed.
  absl::Status Plan() {
    RETURN_IF_ERROR(output_.Scan([&](const StoredRow& row) { return Recall(row); }));
    bool saw_other_shards = false;
    RETURN_IF_ERROR(source_.visit({.take = [&](const Input& input) { return ledger_.Match(input); },
                                   .saw_other_shards = &saw_other_shards}));
    RETURN_IF_ERROR(ledger_.Close());
    const Ledger::Counts& counts = ledger_.counts();
    if (counts.answers + counts.errors + counts.pending == 0 && !saw_other_shards)
      return InvalidArgument(options_.input.string(), ": there is no photo here");
    if (counts.answers == counts.missing && counts.changed > 0 &&
        counts.changed + counts.unlisted + counts.missing > 1) {
      return absl::FailedPreconditionError(options_.output.string() +
                                           ": it has the answers for other photos of the same "
                                           "names; write to another file");
    }
    summary_ = {.answers = counts.answers,
                .errors = counts.errors,
                .unlisted = counts.unlisted,
                .missing = counts.missing};
    if (counts.dropped == 0) return absl::OkStatus();
    return output_.Drop([&](int64_t row) { return ledger_.IsDropped(row); });
  }

  absl::Status ScorePending() {
    if (ledger_.counts().pending == 0) return absl::OkStatus();
    Progress progress("scoring", std::min<int64_t>(ledger_.counts().pending, INT_MAX));
    OrderedWork work(options_.in_flight, kBytesInFlight);
    absl::Status read = source_.visit(
        {.wants = [&](std::string_view key) { return ledger_.IsPending(key); },
         .reads_members = true,
         .take =
             [&](Input input) {
               const int64_t bytes = std::max<int64_t>(SizeOf(input), 0);
               const auto held = std::make_shared<Input>(std::move(input));
               return work.Add([held, this, &progress] { return Score(*held, progress); }, bytes);
             }});
    RETURN_IF_ERROR(work.Finish());
    return read;
  }

  const BatchSummary& summary() const { return summary_; }

 private:
  absl::Status Recall(const StoredRow& row) {
    const auto& [key, error, bytes, digest, settings] = row;
    int64_t size = kNoSize;
    const std::string_view digits = absl::StripSuffix(bytes, ".0");  // As pandas saves them.
    if (!IsKey(key) || (!digits.empty() && (!absl::SimpleAtoi(digits, &size) || size >> 60 != 0)))
      return absl::DataLossError("a row is damaged, or symbio batch did not write it");
    RETURN_IF_ERROR(format_.CheckSameRun(row));
    return ledger_.Add(key, size, !error.empty());
  }

  absl::StatusOr<OrderedWork::Sequel> Score(Input& input, Progress& progress) {
    const absl::StatusOr<Scored> scored = scorer_.Score(input);
    progress.Advance();
    const std::string name = AsUtf8(input.name);
    if (absl::IsAborted(scored.status()))
      return [this, fault = About(name, scored.status())] { return Defer(fault); };
    RETURN_IF_ERROR(scored.status());
    ASSIGN_OR_RETURN(Cells row, format_.Row(input, *scored));
    return [this, row = std::move(row), fault = About(name, scored->answer.status())] {
      return Record(row, fault);
    };
  }

  absl::Status Defer(const absl::Status& fault) {
    if (++summary_.deferred <= kErrorsShown)
      Warn(absl::StrCat("left for the next run: ", fault.message()));
    return absl::OkStatus();
  }

  absl::Status Record(const Cells& row, const absl::Status& fault) {
    RETURN_IF_ERROR(output_.Append(row));
    ++summary_.scored;
    ++(fault.ok() ? summary_.answers : summary_.errors);
    if (!fault.ok() && summary_.errors - ledger_.counts().errors <= kErrorsShown)
      Warn(fault.message());
    return absl::OkStatus();
  }

  const BatchOptions& options_;
  const Source& source_;
  const Scorer& scorer_;
  const RowFormat& format_;
  Output& output_;
  Ledger& ledger_;
  BatchSummary summary_;
};

}  // namespace

absl::Status CheckOutputName(const Path& output) { return FormatOf(output).status(); }

absl::StatusOr<BatchSummary> RunBatch(const BatchOptions& options,
                                      const std::function<absl::StatusOr<Scorer>()>& make_scorer) {
  ASSIGN_OR_RETURN(const OpenOutput open_output, FormatOf(options.output));
  ASSIGN_OR_RETURN(const Source source, OpenSource(options.input, options.shard));
  ASSIGN_OR_RETURN(const auto workspace, Workspace::Lock(options.output));
  ASSIGN_OR_RETURN(const Scorer scorer, make_scorer());
  ASSIGN_OR_RETURN(Ledger ledger, Ledger::Create(options.retry_errors));
  const RowFormat format(source.carried, scorer, options.shard);
  const std::unique_ptr<Output> output = open_output(*workspace, format.schema());
  Batch batch(options, source, scorer, format, *output, ledger);
  RETURN_IF_ERROR(batch.Plan());
  absl::Status status = batch.ScorePending();
  status.Update(status.ok() ? output->Finish() : output->Suspend());
  if (status.ok()) return batch.summary();
  return absl::Status(status.code(),
                      absl::StrCat(status.message(), "; run the same command again to go on"));
}

}  // namespace symbio
