// A server's log: one JSON object a line, on standard error.
#pragma once

#include <spdlog/common.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

namespace symbio {

struct LogField {
  const char* name;
  std::variant<std::string_view, int64_t, double> value;  // Empty text leaves the field out.
};

// Also takes over the logs of gRPC and Protobuf. Call it once.
void StartLog(const std::string& service, spdlog::level::level_enum least);

void Log(spdlog::level::level_enum level, std::string_view message,
         std::initializer_list<LogField> fields = {});

}  // namespace symbio
