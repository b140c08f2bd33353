#include "common/server/call.h"

#include <algorithm>
#include <cmath>

#include "absl/random/random.h"
#include "absl/strings/ascii.h"
#include "common/server/log.h"
#include "common/server/metrics.h"

namespace symbio {
namespace {

constexpr const char* kRequestId = "x-request-id";
constexpr const char* kTraceparent = "traceparent";
// A status travels in a header, which peers cap at 8 kB, and may triple in its encoding.
constexpr size_t kMaxMessageBytes = 2000;

std::string RequestIdFrom(std::string_view given) {
  constexpr size_t kMaxLength = 128;
  if (!given.empty() && given.size() <= kMaxLength &&
      std::ranges::all_of(given, absl::ascii_isgraph))
    return std::string(given);
  thread_local absl::InsecureBitGen random;
  return absl::StrCat(absl::Hex(absl::Uniform<uint64_t>(random), absl::kZeroPad16));
}

// The public API logs every call, and the workers only their failures. Overload shows in the
// metrics; logging each refusal would add to it.
spdlog::level::level_enum LevelOf(std::string_view method, const absl::Status& status) {
  if (absl::IsResourceExhausted(status)) return spdlog::level::debug;
  if (absl::IsInternal(status) || absl::IsUnavailable(status)) return spdlog::level::warn;
  const bool is_public =
      method.starts_with("symbio.v1.SymbioService/") || method.starts_with("inference.");
  return !status.ok() || is_public ? spdlog::level::info : spdlog::level::debug;
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kMaxMessageBytes))};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

Call::Call(grpc::CallbackServerContext& context, std::string_view method)
    : grpc_(&context),
      method_(method),
      request_id_(RequestIdFrom(Header(kRequestId))),
      span_(method, Header(kTraceparent)) {}

Call::Call(const HttpRequest& request, std::string_view method)
    : http_(&request),
      method_(method),
      request_id_(RequestIdFrom(Header(kRequestId))),
      span_(method, Header(kTraceparent)) {}

Call::Call(const Call& stream, std::string_view method)
    : grpc_(stream.grpc_),
      method_(method),
      request_id_(stream.request_id_),
      span_(method, stream.span_.Traceparent()) {}

std::string_view Call::Header(std::string_view name) const {
  if (http_ != nullptr) return http_->Header(name);
  const auto found = grpc_->client_metadata().find({name.data(), name.size()});
  return found == grpc_->client_metadata().end()
             ? ""
             : std::string_view(found->second.data(), found->second.size());
}

std::chrono::system_clock::time_point Call::deadline() const {
  return http_ != nullptr ? std::chrono::system_clock::time_point::max() : grpc_->deadline();
}

absl::Status Call::Wanted() const {
  if (std::chrono::system_clock::now() >= deadline())
    return absl::DeadlineExceededError("the call has expired");
  const bool cancelled = http_ != nullptr ? http_->Abandoned() : grpc_->IsCancelled();
  return cancelled ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
}

std::unique_ptr<grpc::ClientContext> Call::NewClientContext(std::chrono::milliseconds limit) const {
  std::unique_ptr<grpc::ClientContext> context =
      http_ != nullptr ? std::make_unique<grpc::ClientContext>()
                       : grpc::ClientContext::FromCallbackServerContext(*grpc_);
  // gRPC takes the earlier of the two.
  context->set_deadline(std::chrono::system_clock::now() + limit);
  context->AddMetadata(kRequestId, request_id_);
  if (const std::string parent = span_.Traceparent(); !parent.empty())
    context->AddMetadata(kTraceparent, parent);
  return context;
}

void Call::SetModel(std::string_view name, int version) {
  model_ = absl::StrCat(name, "@", version);
}

void Call::End(const absl::Status& status) {
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const std::string method(method_.substr(method_.find('/') + 1));
  const std::string code = absl::StatusCodeToString(status.code());
  Metrics::Get().CountCall(method, code, seconds);
  Log(LevelOf(method_, status), method,
      {{"request_id", request_id_},
       {"trace_id", span_.TraceId()},
       {"code", code},
       {"ms", std::round(seconds * 1e4) / 10},
       {"model", model_},
       {"error", status.message().substr(0, kMaxMessageBytes)}});
  span_.End(status, request_id_);
}

grpc::Status Call::Conclude(const absl::Status& status) {
  grpc_->AddTrailingMetadata(kRequestId, request_id_);
  // gRPC's clients heed this when they retry. Its own refusal of a huge message has none.
  if (absl::IsResourceExhausted(status))
    grpc_->AddTrailingMetadata("grpc-retry-pushback-ms", "250");
  End(status);
  return ToGrpc(status);
}

}  // namespace symbio
