// OpenTelemetry traces, joined between processes by the W3C `traceparent` header.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace symbio {

// Exports spans over OTLP/gRPC until the result is dropped, which sends the last of them. A call
// with a `traceparent` follows its caller's choice, and `share` of the others are traced.
std::shared_ptr<void> StartTracing(const std::string& service, const std::string& endpoint,
                                   double share);

// A server's span. Without StartTracing it only passes its parent on.
class Span {
 public:
  Span(std::string_view name, std::string_view traceparent);
  ~Span();

  // For calls made on this span's behalf. Empty, like the trace's id, outside any trace.
  std::string Traceparent() const;
  std::string TraceId() const;

  void End(const absl::Status& status, std::string_view request_id);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace symbio
