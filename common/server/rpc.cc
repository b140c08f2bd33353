#include "common/server/rpc.h"

namespace symbio {

grpc::ServerUnaryReactor* ServeUnary(grpc::CallbackServerContext* context, WorkerPool& pool,
                                     UnaryHandler handler) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  const auto call = std::make_shared<Call>(*context, handler.method);
  const auto finish = [=](const absl::Status& status) { reactor->Finish(call->Conclude(status)); };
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
