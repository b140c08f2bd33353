#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace symbio {

// A sorted map from bytes to numbers that holds under a megabyte in memory. The rest is in a
// nameless file in $TMPDIR.
class DiskMap {
 public:
  struct Entry {
    std::string key;
    int64_t value;
  };

  static absl::StatusOr<DiskMap> Create();

  absl::Status Put(std::string_view key, int64_t value = 0);
  // The first entry whose key is not before `key`.
  absl::StatusOr<std::optional<Entry>> From(std::string_view key);
  // Removes the first entry whose key starts with `prefix`.
  absl::StatusOr<std::optional<Entry>> Take(std::string_view prefix);

 private:
  struct Closer {
    void operator()(sqlite3* database) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  DiskMap() = default;
  absl::Status Check(int result) const;
  absl::StatusOr<std::optional<Entry>> Run(const Statement& statement, std::string_view key);

  std::unique_ptr<sqlite3, Closer> database_;
  Statement put_;
  Statement from_;
  Statement erase_;
};

}  // namespace symbio
