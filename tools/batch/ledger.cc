#include "tools/batch/ledger.h"

namespace symbio {
namespace {

// The map's keys are a state, an input's identity (but not for kDropped), and a row's number or,
// for kPlaced, the input's place in the visit.
constexpr std::string_view kUnmatched = "u";
constexpr std::string_view kPlaced = "p";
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

absl::Status Ledger::Place(std::string_view identity, bool pending) {
  counts_.pending += pending;
  return map_.Put(absl::StrCat(kPlaced, identity, RowNumber(places_++)), pending);
}

absl::Status Ledger::Match(const Input& input) {
  unread_ |= absl::IsAborted(input.fault);
  const std::string_view identity = IdentityIn(input.key);
  ASSIGN_OR_RETURN(const std::optional<DiskMap::Entry> row,
                   map_.Take(absl::StrCat(kUnmatched, identity)));
  if (!row) return Place(identity, /*pending=*/true);
  const bool failed = Failed(*row);
  // A photo that has gone keeps its row: its disk may only be unmounted.
  const int64_t size = SizeOf(input);
  const bool changed = size != kNoSize && Pack(size, failed) != row->value;
  if (changed || (failed && retry_errors_ && !absl::IsAborted(input.fault))) {
    counts_.changed += !failed;
    RETURN_IF_ERROR(Drop(row->key));
    return Place(identity, /*pending=*/true);
  }
  ++(failed ? counts_.errors : counts_.answers);
  counts_.missing += !failed && size == kNoSize;
  return Place(identity, /*pending=*/false);
}

absl::Status Ledger::Close() {
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<DiskMap::Entry> row, map_.Take(kUnmatched));
    if (!row) return absl::OkStatus();
    if (Failed(*row) && !unread_) {
      RETURN_IF_ERROR(Drop(row->key));
      continue;
    }
    counts_.unlisted += !Failed(*row);
    // Its input may be back by the next visit.
    const std::string identity = row->key.substr(0, row->key.size() - kRowDigits);
    RETURN_IF_ERROR(Place(identity.substr(kUnmatched.size()), /*pending=*/false));
  }
}

absl::StatusOr<bool> Ledger::IsDropped(int64_t row) {
  ASSIGN_OR_RETURN(const auto entry, map_.Take(absl::StrCat(kDropped, RowNumber(row))));
  return entry.has_value();
}

absl::StatusOr<bool> Ledger::IsPending(std::string_view key) {
  ASSIGN_OR_RETURN(const auto entry, map_.Take(absl::StrCat(kPlaced, IdentityIn(key))));
  return !entry || entry->value != 0;
}

}  // namespace symbio
