// Tables 1 to 4 of Chai et al.: the settings that repeat each row, and the figures that it has.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/status.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

inline constexpr const char* kTablesProfile = "paper";
inline constexpr int kPaperTables = 4;

// The data sets of the paper.
enum class Benchmark : uint8_t { kBirds2011, kBirds2010, kDogs };

std::string BenchmarkName(Benchmark benchmark);

struct PlanOptions {
  Benchmark published = Benchmark::kBirds2011;  // Whose figures to show.
  // As for Override. The second follow the first, in Tables 3 and 4 only. What sets a row apart
  // from the others follows both.
  std::vector<std::string> overrides;
  std::vector<std::string> sweep_overrides;
};

// In percent, where the paper gives them.
struct PublishedFigures {
  std::optional<double> accuracy;
  std::optional<double> precision;
};

struct PaperRow {
  std::vector<std::string> cells;  // What it shows before the figures.
  v1::Settings settings;           // Valid.
  PublishedFigures published;
};

struct PaperTable {
  int number = 0;
  std::string title;
  std::vector<std::string> header;     // Of the rows' cells.
  std::vector<std::string> overrides;  // Of the profile, for every row.
  std::vector<PaperRow> rows;
};

// `number` is in [1, kPaperTables]. Fails if the overrides are not valid for one of its rows.
absl::StatusOr<PaperTable> PlanTable(int number, const PlanOptions& options);

}  // namespace symbio
