#include "common/server/log.h"

#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"

namespace symbio {
namespace {

class LibrarySink : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    Log(entry.log_severity() >= absl::LogSeverity::kError ? spdlog::level::warn
                                                          : spdlog::level::debug,
        entry.text_message(), {{"source", entry.source_basename()}});
  }
};

}  // namespace

void StartLog(const std::string& service, spdlog::level::level_enum least) {
  spdlog::set_pattern(R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","service":")" + service + R"(",%v)",
                      spdlog::pattern_time_type::utc);
  spdlog::set_level(least);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  static auto* const kSink = new LibrarySink;  // gRPC's threads may log while the process exits.
  absl::AddLogSink(kSink);
}

void Log(spdlog::level::level_enum level, std::string_view message,
         std::initializer_list<LogField> fields) {
  if (!spdlog::should_log(level)) return;
  nlohmann::ordered_json line = {{"message", message}};
  for (const LogField& field : fields) {
    if (field.value == decltype(field.value)("")) continue;
    std::visit([&](const auto& value) { line[field.name] = value; }, field.value);
  }
  // The pattern has opened the object.
  spdlog::log(level, line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).substr(1));
}

}  // namespace symbio
