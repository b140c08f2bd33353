#include "common/server/tracing.h"

#include <opentelemetry/exporters/otlp/otlp_grpc_exporter_factory.h>
#include <opentelemetry/sdk/common/global_log_handler.h>
#include <opentelemetry/sdk/trace/batch_span_processor_factory.h>
#include <opentelemetry/sdk/trace/batch_span_processor_options.h>
#include <opentelemetry/sdk/trace/samplers/parent_factory.h>
#include <opentelemetry/sdk/trace/samplers/trace_id_ratio_factory.h>
#include <opentelemetry/sdk/trace/tracer_provider_factory.h>
#include <opentelemetry/trace/propagation/http_trace_context.h>

#include <chrono>

#include "common/server/log.h"

namespace symbio {
namespace {

namespace otel = opentelemetry;
namespace sdk = opentelemetry::sdk::trace;
using Text = otel::nostd::string_view;

// Set before any call arrives, and cleared after the last.
otel::nostd::shared_ptr<otel::trace::Tracer> tracer;

struct Header : otel::context::propagation::TextMapCarrier {
  std::string traceparent;

  Text Get(Text key) const noexcept override {
    return key == "traceparent" ? Text(traceparent) : Text();
  }
  void Set(Text key, Text value) noexcept override {
    if (key == "traceparent") traceparent.assign(value.data(), value.size());
  }
};

class ExporterLog : public otel::sdk::common::internal_log::LogHandler {
  void Handle(otel::sdk::common::internal_log::LogLevel /*level*/, const char* /*file*/,
              int /*line*/, const char* message,
              const otel::sdk::common::AttributeMap& /*attributes*/) noexcept override {
    Log(spdlog::level::warn, message == nullptr ? "" : message);
  }
};

}  // namespace

std::shared_ptr<void> StartTracing(const std::string& service, const std::string& endpoint,
                                   double share) {
  constexpr std::chrono::seconds kPatience(2);
  otel::sdk::common::internal_log::GlobalLogHandler::SetLogHandler(
      std::shared_ptr<otel::sdk::common::internal_log::LogHandler>(new ExporterLog));
  otel::exporter::otlp::OtlpGrpcExporterOptions options;
  options.endpoint = endpoint;
  options.use_ssl_credentials = endpoint.starts_with("https:");
  options.timeout = kPatience;
  const std::shared_ptr<sdk::TracerProvider> provider = sdk::TracerProviderFactory::Create(
      sdk::BatchSpanProcessorFactory::Create(
          otel::exporter::otlp::OtlpGrpcExporterFactory::Create(options), {}),
      otel::sdk::resource::Resource::Create({{"service.name", "symbio-" + service}}),
      sdk::ParentBasedSamplerFactory::Create(sdk::TraceIdRatioBasedSamplerFactory::Create(share)));
  tracer = provider->GetTracer("symbio");
  return {nullptr, [provider, kPatience](void*) {
            provider->Shutdown(kPatience);
            tracer = nullptr;
          }};
}

struct Span::State {
  otel::nostd::shared_ptr<otel::trace::Span> span;
};

Span::Span(std::string_view name, std::string_view traceparent)
    : state_(std::make_unique<State>()) {
  Header header;
  header.traceparent = traceparent;
  otel::context::Context none;
  state_->span =
      otel::trace::GetSpan(otel::trace::propagation::HttpTraceContext().Extract(header, none));
  if (!tracer) return;
  state_->span = tracer->StartSpan(
      Text(name.data(), name.size()), {{"rpc.system", "grpc"}},
      {.parent = state_->span->GetContext(), .kind = otel::trace::SpanKind::kServer});
}

Span::~Span() = default;

std::string Span::Traceparent() const {
  Header header;
  otel::context::Context none;
  otel::trace::propagation::HttpTraceContext().Inject(header,
                                                      otel::trace::SetSpan(none, state_->span));
  return header.traceparent;
}

std::string Span::TraceId() const {
  const std::string header = Traceparent();  // VERSION-TRACE-SPAN-FLAGS
  return header.empty() ? "" : header.substr(3, 2 * otel::trace::TraceId::kSize);
}

void Span::End(const absl::Status& status, std::string_view request_id) {
  state_->span->SetAttribute("rpc.grpc.status_code", status.raw_code());
  state_->span->SetAttribute("symbio.request_id", Text(request_id.data(), request_id.size()));
  if (!status.ok())
    state_->span->SetStatus(otel::trace::StatusCode::kError,
                            absl::StatusCodeToString(status.code()));
  state_->span->End();
}

}  // namespace symbio
