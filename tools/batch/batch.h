// Scores many photos into one file, resumably. docs/batch.md is the manual.
#pragma once

#include <cstdint>
#include <functional>

#include "tools/batch/input.h"
#include "tools/batch/scorer.h"

namespace symbio {

struct BatchOptions {
  Path input;
  Path output;  // Its extension names the format.
  Shard shard;
  bool retry_errors = false;
  int in_flight = 1;  // Photos being scored at once.
};

struct BatchSummary {
  int64_t answers = 0;  // Inputs, whether of this run or an earlier one,
  int64_t errors = 0;
  int64_t deferred = 0;  // and those left without a row by a fault that was not theirs.
  int64_t scored = 0;    // Rows that this run added.
  int64_t unlisted = 0;  // Earlier answers to what is no longer in the input,
  int64_t missing = 0;   // and to what is, but has no file.
};

absl::Status CheckOutputName(const Path& output);

// Gives a row to each input that lacks one. After an error, the same call goes on where it stopped.
// `make_scorer` may wait for a server, so it is called once the paths are known to be sound.
absl::StatusOr<BatchSummary> RunBatch(const BatchOptions& options,
                                      const std::function<absl::StatusOr<Scorer>()>& make_scorer);

}  // namespace symbio
