#include "tools/batch/disk_map.h"

#include <sqlite3.h>

namespace symbio {

void DiskMap::Closer::operator()(sqlite3* database) const { sqlite3_close_v2(database); }
void DiskMap::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

absl::StatusOr<DiskMap> DiskMap::Create() {
  constexpr const char* kSetUp =
      "PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; PRAGMA cache_size = -512;"
      "CREATE TABLE map (key BLOB PRIMARY KEY, value INTEGER) WITHOUT ROWID; BEGIN";
  DiskMap map;
  sqlite3* database = nullptr;
  const int opened = sqlite3_open("", &database);
  map.database_.reset(database);
  RETURN_IF_ERROR(map.Check(opened));
  RETURN_IF_ERROR(map.Check(sqlite3_exec(database, kSetUp, nullptr, nullptr, nullptr)));
  for (const auto& [statement, text] :
       {std::pair(&map.put_, "REPLACE INTO map VALUES (?, ?)"),
        {&map.from_, "SELECT key, value FROM map WHERE key >= ? ORDER BY key LIMIT 1"},
        {&map.erase_, "DELETE FROM map WHERE key = ?"}}) {
    sqlite3_stmt* prepared = nullptr;
    RETURN_IF_ERROR(map.Check(sqlite3_prepare_v2(database, text, -1, &prepared, nullptr)));
    statement->reset(prepared);
  }
  return map;
}

absl::Status DiskMap::Check(int result) const {
  if (result == SQLITE_OK) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      "cannot keep an index in the temporary folder (TMPDIR): ", sqlite3_errmsg(database_.get())));
}

absl::StatusOr<std::optional<DiskMap::Entry>> DiskMap::Run(const Statement& statement,
                                                           std::string_view key) {
  sqlite3_stmt* query = statement.get();
  RETURN_IF_ERROR(
      Check(sqlite3_bind_blob(query, 1, key.empty() ? "" : key.data(), key.size(), SQLITE_STATIC)));
  std::optional<Entry> entry;
  if (sqlite3_step(query) == SQLITE_ROW) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(query, 0));
    entry = {{bytes, bytes + sqlite3_column_bytes(query, 0)}, sqlite3_column_int64(query, 1)};
  }
  RETURN_IF_ERROR(Check(sqlite3_reset(query)));  // It repeats the step's error.
  return entry;
}

absl::Status DiskMap::Put(std::string_view key, int64_t value) {
  RETURN_IF_ERROR(Check(sqlite3_bind_int64(put_.get(), 2, value)));
  return Run(put_, key).status();
}

absl::StatusOr<std::optional<DiskMap::Entry>> DiskMap::From(std::string_view key) {
  return Run(from_, key);
}

absl::StatusOr<std::optional<DiskMap::Entry>> DiskMap::Take(std::string_view prefix) {
  ASSIGN_OR_RETURN(std::optional<Entry> entry, From(prefix));
  if (!entry || !entry->key.starts_with(prefix)) return std::nullopt;
  RETURN_IF_ERROR(Run(erase_, entry->key).status());
  return entry;
}

}  // namespace symbio
