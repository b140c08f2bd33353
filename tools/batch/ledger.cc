#include "tools/batch/ledger.h"

namespace symbio {
namespace {

// The map's keys are a state, an input's identity (but not for kDropped), and a row's number.
constexpr std::string_view kUnmatched = "u";
constexpr std::string_view kStanding = "s";
constexpr std::string_view kDropped = "d";
constexpr int kRowDigits = 12;

std::string RowNumber(int64_t row) { return absl::StrCat(absl::Hex(row, absl::kZeroPad12)); }

int64_t Pack(int64_t size, bool failed) { return 2 * size + failed; }
bool Failed(const DiskMap::Entry& entry) { return entry.value % 2 != 0; }

}  // namespace

absl::StatusOr<Ledger> Ledger::Create(bool retry_errors) {
  ASSIGN_OR_RETURN(DiskMap map, DiskMap::Create());
  return Ledger(std::move(map), retry_errors);
}

absl::Status Ledger::Add(std::string_view key, int64_t size, bool failed) {
  return map_.Put(absl::StrCat(kUnmatched, IdentityIn(key), RowNumber(rows_++)),
                  Pack(size, failed));
}

absl::Status Ledger::Drop(std::string_view entry) {
  ++counts_.dropped;
  return map_.Put(absl::StrCat(kDropped, entry.substr(entry.size() - kRowDigits)));
}

absl::Status Ledger::Match(const Input& input) {
  ASSIGN_OR_RETURN(const std::optional<DiskMap::Entry> row,
                   map_.Take(absl::StrCat(kUnmatched, IdentityIn(input.key))));
  if (!row) {
    ++counts_.pending;
    return absl::OkStatus();
  }
  const bool failed = Failed(*row);
  // A photo that has gone keeps its row: its disk may only be unmounted.
  const int64_t size = SizeOf(input);
  const bool changed = size != kNoSize && Pack(size, failed) != row->value;
  if (changed || (failed && retry_errors_)) {
    ++counts_.pending;
    counts_.changed += !failed;
    return Drop(row->key);
  }
  ++(failed ? counts_.errors : counts_.answers);
  return map_.Put(absl::StrCat(kStanding, row->key.substr(kUnmatched.size())));
}

absl::Status Ledger::Close() {
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<DiskMap::Entry> row, map_.Take(kUnmatched));
    if (!row) return absl::OkStatus();
    if (Failed(*row)) {
      RETURN_IF_ERROR(Drop(row->key));
    } else {
      ++counts_.unlisted;
    }
  }
}

absl::StatusOr<bool> Ledger::IsDropped(int64_t row) {
  ASSIGN_OR_RETURN(const auto entry, map_.Take(absl::StrCat(kDropped, RowNumber(row))));
  return entry.has_value();
}

absl::StatusOr<bool> Ledger::IsPending(std::string_view key) {
  ASSIGN_OR_RETURN(const auto entry, map_.Take(absl::StrCat(kStanding, IdentityIn(key))));
  return !entry.has_value();
}

}  // namespace symbio
