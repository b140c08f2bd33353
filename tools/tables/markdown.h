#pragma once

#include <string>

#include "tools/tables/experiments.h"
#include "tools/tables/plan.h"

namespace symbio {

// Tests each row of `table`, and sets its figures beside the paper's for `published`. Table 2 is
// followed by the intervals of its gains and the steadiness of its parts. What needs annotated
// points that the data lacks is replaced by a line that says so.
absl::StatusOr<std::string> TableMarkdown(const PaperTable& table, Benchmark published,
                                          const Experiments& experiments);

}  // namespace symbio
