#pragma once

#include <cstdint>
#include <string_view>

#include "tools/batch/disk_map.h"
#include "tools/batch/input.h"

namespace symbio {

// Pairs the rows of earlier runs with the inputs, one to one, so that equal inputs each keep a row.
// Add every row, Match every input, Close, and then ask.
class Ledger {
 public:
  struct Counts {
    int64_t answers = 0;   // Rows that stand, with an answer
    int64_t errors = 0;    // or an error.
    int64_t missing = 0;   // Of those answers, the ones whose photos cannot be found to check.
    int64_t changed = 0;   // Answers to drop, whose photos now have another size.
    int64_t dropped = 0;   // Those, and errors that are to be tried again or have no input.
    int64_t unlisted = 0;  // Answers that have no input. They stay.
    int64_t pending = 0;   // Inputs to score.
  };

  // With `retry_errors`, no error stands.
  static absl::StatusOr<Ledger> Create(bool retry_errors);

  absl::Status Add(std::string_view key, int64_t size, bool failed);
  absl::Status Match(const Input& input);
  absl::Status Close();

  const Counts& counts() const { return counts_; }
  absl::StatusOr<bool> IsDropped(int64_t row);
  // Whether an input lacks a row. Ask once for each, in the order of Match.
  absl::StatusOr<bool> IsPending(std::string_view key);

 private:
  Ledger(DiskMap map, bool retry_errors) : map_(std::move(map)), retry_errors_(retry_errors) {}
  absl::Status Drop(std::string_view entry);
  absl::Status Place(std::string_view identity, bool pending);

  DiskMap map_;
  bool retry_errors_;
  int64_t rows_ = 0;
  int64_t places_ = 0;
  bool unread_ = false;  // Whether a fault of the disk has hidden some inputs.
  Counts counts_;
};

}  // namespace symbio
