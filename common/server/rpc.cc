#include "common/server/rpc.h"

namespace symbio {

absl::Status RunHandler(const Call& call, const std::function<absl::Status()>& handler) {
  RETURN_IF_ERROR(call.Wanted());
  return Guarded(handler);
}

grpc::Status Conclude(Call& call, grpc::CallbackServerContext& context,
                      const absl::Status& status) {
  context.AddTrailingMetadata("x-request-id", call.request_id());
  // gRPC's clients heed this when they retry. Its own refusal of a huge message has none.
  if (absl::IsResourceExhausted(status))
    context.AddTrailingMetadata("grpc-retry-pushback-ms", "250");
  call.End(status);
  return ToGrpc(status);
}

grpc::ServerUnaryReactor* ServeUnary(grpc::CallbackServerContext* context, WorkerPool& pool,
                                     UnaryHandler handler) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  const auto call = std::make_shared<Call>(*context, handler.method);
  const auto finish = [=](const absl::Status& status) {
    reactor->Finish(Conclude(*call, *context, status));
  };
  absl::Status status = handler.admit ? handler.admit(*call) : absl::OkStatus();
  if (status.ok() && handler.answer) {
    const auto run = [=, answer = std::move(handler.answer)] {
      finish(RunHandler(*call, [&] { return answer(*call); }));
    };
    status = pool.Submit({run, Priority::kUrgent, handler.bytes, call->deadline()});
    if (status.ok()) return reactor;
  }
  finish(status);
  return reactor;
}

}  // namespace symbio
