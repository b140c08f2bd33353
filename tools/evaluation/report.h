#pragma once

#include "tools/evaluation/outcomes.h"

namespace symbio {

// Fails if a report could not be written to `file`. Changes nothing.
absl::Status CheckReportFile(const Path& file);

// Writes one self-contained HTML page about `outcomes`, all at once. `model` and `options` must be
// those that gave them.
absl::Status WriteReport(const Path& file, const LocalModel& model,
                         const EvaluationOptions& options, const Outcomes& outcomes);

}  // namespace symbio
