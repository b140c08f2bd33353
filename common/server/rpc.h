// Runs handlers on a worker pool behind gRPC's callback API.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <functional>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/server/worker_pool.h"

namespace symbio {

inline constexpr int kMaxRequestBytes = 64 << 20;

// Channel arguments, for both ends, that spare each call the messages and the filters that it does
// not need.
std::vector<std::pair<const char*, int>> LeanTransport();

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

// Calls `handler`, unless the call has been cancelled or has expired. An exception from a
// library fails the call and not the process.
absl::Status RunHandler(const grpc::CallbackServerContext& context,
                        const std::function<absl::Status()>& handler);

grpc::ServerUnaryReactor* ServeUnary(grpc::CallbackServerContext* context, WorkerPool& pool,
                                     std::function<absl::Status()> handler);

// A stream that answers each request with one response. It holds no thread while it waits, and
// reads no further request until the last is answered. An error from `Handle` ends it. Create it
// with `new`, then call Start; it deletes itself.
template <typename Request, typename Response>
class LockstepStream : public grpc::ServerBidiReactor<Request, Response> {
 public:
  LockstepStream(grpc::CallbackServerContext* context, WorkerPool& pool)
      : context_(*context), pool_(pool) {}

  LockstepStream* Start() {
    this->StartRead(&request_);
    return this;
  }

 protected:
  // Runs on the pool, never twice at once.
  virtual absl::Status Handle(const Request& request, Response& response) = 0;

  grpc::CallbackServerContext& context() { return context_; }

  // Sends the status along with the response being prepared.
  void EndAfterAnswer() { last_ = true; }
  bool answering_last() const { return last_; }

 private:
  void OnReadDone(bool ok) override {
    if (!ok) return this->Finish(grpc::Status::OK);
    pool_.Submit([this] {
      response_.Clear();
      const absl::Status status = RunHandler(context_, [&] { return Handle(request_, response_); });
      if (!status.ok()) return this->Finish(ToGrpc(status));
      last_ ? this->StartWriteAndFinish(&response_, {}, grpc::Status::OK)
            : this->StartWrite(&response_);
    });
  }

  void OnWriteDone(bool ok) override {
    ok ? this->StartRead(&request_) : this->Finish(grpc::Status::CANCELLED);
  }

  void OnDone() override { delete this; }

  grpc::CallbackServerContext& context_;
  WorkerPool& pool_;
  Request request_;
  Response response_;
  bool last_ = false;
};

}  // namespace symbio
