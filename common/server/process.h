// What every Symbio program does at its start and its end.
#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"

namespace CLI {
class App;
class Validator;
}  // namespace CLI

namespace symbio {

// Sends logs to standard error, keeps each library on its caller's thread, and keeps freed
// memory for reuse. SYMBIO_MAX_ISA=avx2 in the environment keeps the kernels from AVX-512.
void InitProcess();

void AddThreadsFlag(CLI::App& app, int& threads);

// Add the flags that set the process's Limits: on what a server is sent, or on photos from disk.
void AddRequestLimitFlags(CLI::App& app);
void AddFileLimitFlags(CLI::App& app);

// Accepts a number in [low, high], and so not NaN.
CLI::Validator Between(double low, double high);

// Lets each flag of `command` that the command line lacks be set by a variable: --queue-size by
// SYMBIO_QUEUE_SIZE. Its value is checked like the flag's.
void ReadFlagsFromEnvironment(CLI::App& command);

// An error in how the program was called.
absl::Status UsageError(const absl::Status& cause);

// What to run once the command line is parsed.
using Action = std::function<absl::Status()>;

// Lets `define` add the flags, parses them, runs the action, reports any error, and returns the
// exit status: 0 for success, 1 for a failure and 2 for wrong usage.
int RunProgram(const std::string& name, const std::string& purpose, int argc, char** argv,
               const std::function<Action(CLI::App&)>& define);

}  // namespace symbio
