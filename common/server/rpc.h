// Runs handlers on a worker pool behind gRPC's callback API.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <functional>
#include <mutex>

#include "common/server/call.h"
#include "common/server/worker_pool.h"

namespace symbio {

// Calls `handler` if the call is still wanted. An exception from a library fails the call and not
// the process.
template <typename Handler>
auto RunHandler(const Call& call, const Handler& handler) -> decltype(handler()) {
  RETURN_IF_ERROR(call.Wanted());
  return Guarded(handler);
}

inline int64_t SizeOf(const grpc::ByteBuffer& bytes) { return bytes.Length(); }
inline int64_t SizeOf(const google::protobuf::Message& message) { return message.ByteSizeLong(); }

struct UnaryHandler {
  std::string_view method;
  int64_t bytes = 0;  // The request's size.
  // Runs at once, on gRPC's thread, before the call may queue. Optional.
  std::function<absl::Status(Call&)> admit;
  // Runs on the pool. Optional, if `admit` does it all.
  std::function<absl::Status(Call&)> answer;
};

grpc::ServerUnaryReactor* ServeUnary(grpc::CallbackServerContext* context, WorkerPool& pool,
                                     UnaryHandler handler);

// A stream that answers each request with one response. It holds no thread while it waits, and
// reads no further request until the last is answered, so flow control holds its client back. An
// error ends it. Create it with `new`, then call Start; it deletes itself.
template <typename Request, typename Response>
class LockstepStream : public grpc::ServerBidiReactor<Request, Response> {
 public:
  LockstepStream(grpc::CallbackServerContext* context, std::string_view method, WorkerPool& pool)
      : call_(*context, method), pool_(pool) {}

  // Ends the stream unread unless `admitted` is OK.
  LockstepStream* Start(const absl::Status& admitted = absl::OkStatus()) {
    admitted.ok() ? ReadNext() : End(admitted);
    return this;
  }

  // Ends the stream with `status` as soon as no request is being answered. Thread-safe.
  void Close(const absl::Status& status) {
    const std::scoped_lock lock(mutex_);
    closing_ = status;
    if (std::exchange(reading_, false)) End(status);
  }

  Call& call() { return call_; }

 protected:
  // Runs on the pool, never twice at once.
  virtual absl::Status Handle(const Request& request, Response& response) = 0;
  virtual Priority PriorityOfNext() const { return Priority::kPatient; }

  // Sends the status along with the response being prepared.
  void EndAfterAnswer() { last_ = true; }
  bool answering_last() const { return last_; }

 private:
  void End(const absl::Status& status) { this->Finish(call_.Conclude(status)); }

  void ReadNext() {
    const std::scoped_lock lock(mutex_);
    reading_ = closing_.ok();
    reading_ ? this->StartRead(&request_) : End(closing_);
  }

  void OnReadDone(bool ok) override {
    if (const std::scoped_lock lock(mutex_); !std::exchange(reading_, false)) return;
    if (!ok) return End(call_.Wanted());
    const absl::Status queued =
        pool_.Submit({[this] { Answer(); }, PriorityOfNext(), SizeOf(request_)});
    if (!queued.ok()) End(queued);
  }

  void Answer() {
    response_.Clear();
    const absl::Status status = RunHandler(call_, [&] { return Handle(request_, response_); });
    Request().Swap(&request_);  // A stream that then idles should not hold it.
    if (!status.ok()) return End(status);
    last_ ? this->StartWriteAndFinish(&response_, {}, call_.Conclude(status))
          : this->StartWrite(&response_);
  }

  void OnWriteDone(bool ok) override {
    ok ? ReadNext() : End(absl::CancelledError("the caller has gone"));
  }

  void OnDone() override { delete this; }

  Call call_;
  WorkerPool& pool_;
  Request request_;
  Response response_;
  bool last_ = false;
  std::mutex mutex_;
  bool reading_ = false;
  absl::Status closing_;
};

}  // namespace symbio
