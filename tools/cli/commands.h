// The subcommands of `symbio`. They only parse, call the libraries, and print.
#pragma once

#include <CLI/CLI.hpp>

#include "common/server/process.h"

namespace symbio {

// Each adds its flags to `command`.
Action DefineTrain(CLI::App& command);
Action DefineEval(CLI::App& command);
Action DefineClassify(CLI::App& command);
Action DefineServe(CLI::App& command);
Action DefineInspect(CLI::App& command);

inline constexpr const char* kBatchPurpose = "Score many photos into a file, resumably";
inline constexpr const char* kModelHelp =
    "A model's folder, for its highest version, or one version's folder";

}  // namespace symbio
