#include "common/server/process.h"

#include <malloc.h>
#include <openssl/crypto.h>
#include <sched.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/base/limits.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/math/matrix.h"

namespace symbio {
namespace {

constexpr std::string_view kUsagePayload = "symbio/usage";
constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

void AddLimit(CLI::App& app, const char* name, int& limit, int highest, const char* help) {
  app.add_option(name, limit, help)->capture_default_str()->check(CLI::Range(1, highest));
}

void AddPhotoLimits(CLI::App& app) {
  AddLimit(app, "--max-megapixels", Limits::Get().megapixels, 2000, "The largest photo");
  AddLimit(app, "--max-boxes", Limits::Get().boxes, 100'000, "The most boxes in one request");
}

}  // namespace

void InitProcess() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("symbio"));
  spdlog::set_pattern("%Y-%m-%dT%T.%e%z %l %v");
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
  cv::setNumThreads(0);
  // gRPC's threads may still be using OpenSSL while the process exits.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  // Under this policy, which threads inherit, one that wakes for a message lets the running one
  // finish its turn. Messages are then handled in bunches, and kernels keep their caches.
  const sched_param priority{};
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &priority);
  // By default glibc hands a request's scratch memory back to the kernel, and the next request
  // pays for it again in page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  if (const char* limit = std::getenv("SYMBIO_MAX_ISA");
      limit != nullptr && std::string_view(limit) == "avx2") {
    LimitToAvx2();
  }
}

void AddThreadsFlag(CLI::App& app, int& threads) {
  threads = AvailableCores();
  app.add_option("--threads", threads,
                 "Threads that compute (default: one for each core that may be used)")
      ->check(CLI::Range(1, 1024));
}

void AddRequestLimitFlags(CLI::App& app) {
  // Protobuf's messages end at 2 GiB.
  AddLimit(app, "--max-request-megabytes", Limits::Get().request_megabytes, 1000,
           "The largest image in a request");
  AddPhotoLimits(app);
}

void AddFileLimitFlags(CLI::App& app) {
  AddLimit(app, "--max-file-megabytes", Limits::Get().file_megabytes, 2000,
           "The largest photo file");
  AddPhotoLimits(app);
}

CLI::Validator Between(double low, double high) {
  const std::string range = absl::StrCat("in [", low, ", ", high, "]");
  const auto check = [=](const std::string& text) {
    double number = 0;
    return absl::SimpleAtod(text, &number) && number >= low && number <= high
               ? ""
               : absl::StrCat("expected a number ", range, ", not '", text, "'");
  };
  return {check, range};
}

// CLI11's own reading of variables passes over a value that is not valid.
void ReadFlagsFromEnvironment(CLI::App& command) {
  command.footer("Each flag may be given as a variable instead: --log-level as SYMBIO_LOG_LEVEL.");
  command.preparse_callback([&command](size_t) {
    for (CLI::Option* option : command.get_options()) {
      const std::string variable =
          "SYMBIO_" +
          absl::StrReplaceAll(absl::AsciiStrToUpper(option->get_single_name()), {{"-", "_"}});
      const char* value = std::getenv(variable.c_str());
      if (value == nullptr || *value == '\0' || option == command.get_help_ptr()) continue;
      option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)->add_result(value);
    }
  });
}

absl::Status UsageError(const absl::Status& cause) {
  absl::Status status = cause;
  status.SetPayload(kUsagePayload, absl::Cord());
  return status;
}

int RunProgram(const std::string& name, const std::string& purpose, int argc, char** argv,
               const std::function<Action(CLI::App&)>& define) {
  InitProcess();
  CLI::App app(purpose, name);
  const Action run = define(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  absl::Status status = Guarded(run);
  if (status.ok() && !std::cout.flush()) status = absl::DataLossError("cannot write the output");
  if (status.ok()) return 0;
  std::cerr << app.get_name() << ": " << Printable(status.message()) << '\n';
  return status.GetPayload(kUsagePayload).has_value() ? kWrongUsage : kFailure;
}

}  // namespace symbio
