#include "tools/client/patient_client.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "common/base/text.h"
#include "common/server/call.h"
#include "symbio/v1/symbio_service.grpc.pb.h"

namespace symbio {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Stub = v1::SymbioService::Stub;

// A stream stays on one coordinator, so new ones get work only as streams are replaced.
constexpr std::chrono::seconds kStreamAge(30);
constexpr std::chrono::minutes kAnswerTime(5);
constexpr Seconds kLongestPause(1);
constexpr Seconds kWarnEvery(10);
constexpr int kTriesAfterFailure = 3;

class Stream {
 public:
  Stream(const Connection& connection, Stub& stub)
      : context_(connection.NewCall(std::chrono::system_clock::now() + kStreamAge + kAnswerTime)),
        stream_(stub.ClassifyStream(context_.get())) {}

  ~Stream() {
    if (stream_ == nullptr) return;
    stream_->WritesDone();
    stream_->Finish();
  }

  bool usable() const { return stream_ != nullptr && Clock::now() - opened_ < kStreamAge; }

  absl::Status Exchange(const v1::ClassifyRequest& request, v1::ClassifyResponse& response) {
    v1::ClassifyStreamResponse result;
    if (stream_->Write(request) && stream_->Read(&result)) {
      if (result.has_response()) response.Swap(result.mutable_response());
      return {static_cast<absl::StatusCode>(result.error().code()), result.error().message()};
    }
    absl::Status status = FromGrpc(std::exchange(stream_, nullptr)->Finish());
    // A stream's end says nothing about the request in it.
    if (absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status)) return status;
    return absl::UnavailableError(status.ok() ? "the stream ended early" : status.message());
  }

 private:
  const Clock::time_point opened_ = Clock::now();
  const std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ClassifyRequest, v1::ClassifyStreamResponse>>
      stream_;
};

class Client {
 public:
  Client(Connection connection, std::string target, Seconds patience)
      : connection_(std::move(connection)), target_(std::move(target)), patience_(patience) {}

  absl::StatusOr<v1::RequestLimits> Limits() {
    v1::ListModelsResponse response;
    RETURN_IF_ERROR(Persist([&] {
      const auto call = connection_.NewCall(std::chrono::system_clock::now() + kStreamAge);
      return FromGrpc(stub_.ListModels(call.get(), {}, &response));
    }));
    return response.limits();
  }

  absl::StatusOr<v1::ClassifyResponse> Classify(const v1::ClassifyRequest& request) {
    v1::ClassifyResponse response;
    RETURN_IF_ERROR(Persist([&] {
      std::unique_ptr<Stream> stream = TakeStream();
      absl::Status status = stream->Exchange(request, response);
      if (status.ok()) model_seen_ = true;
      if (!stream->usable()) return status;
      const std::scoped_lock lock(mutex_);
      idle_.push_back(std::move(stream));
      return status;
    }));
    return response;
  }

 private:
  std::unique_ptr<Stream> TakeStream() {
    for (std::unique_ptr<Stream> stream;; stream = nullptr) {
      const std::scoped_lock lock(mutex_);
      if (idle_.empty()) break;
      stream = std::move(idle_.back());
      idle_.pop_back();
      if (stream->usable()) return stream;
    }
    return std::make_unique<Stream>(connection_, stub_);
  }

  bool MayPass(const absl::Status& status) const {
    // During a rollout, some coordinators lack a version that others serve.
    return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ||
           absl::IsDeadlineExceeded(status) || absl::IsCancelled(status) ||
           (absl::IsNotFound(status) && model_seen_);
  }

  absl::Status Persist(const std::function<absl::Status()>& attempt) {
    const Clock::time_point start = Clock::now();
    int failures = 0;
    Clock::time_point first_failure = Clock::time_point::max();
    for (Seconds pause(0.02);; pause = std::min(2 * pause, kLongestPause)) {
      absl::Status status = attempt();
      const Clock::time_point now = Clock::now();
      if (status.ok() || absl::IsInvalidArgument(status)) {
        answered_ = now;
        return status;
      }
      // An overloaded server that answers others will come to this request too.
      first_failure = absl::IsResourceExhausted(status) ? Clock::time_point::max()
                                                        : std::min(first_failure, now);
      if (absl::IsInternal(status) || absl::IsUnknown(status)) {
        if (++failures == kTriesAfterFailure) return absl::InternalError(status.message());
      } else if (!MayPass(status)) {
        return About(target_, status);
      } else if (const Seconds silence = now - std::max(start, answered_.load());
                 silence >= patience_ || now - first_failure >= patience_) {
        return absl::UnavailableError(absl::StrCat(target_, " gave no answer for ",
                                                   patience_.count(), " s: ", status.message()));
      } else if (Clock::time_point last = warned_; silence >= kLongestPause &&
                                                   now - last >= kWarnEvery &&
                                                   warned_.compare_exchange_strong(last, now)) {
        Warn(absl::StrCat("waiting for ", target_, ": ", status.message()));
      }
      std::this_thread::sleep_for(pause);
    }
  }

  const Connection connection_;
  Stub stub_{connection_.channel};
  const std::string target_;
  const Seconds patience_;
  std::atomic<bool> model_seen_ = false;
  std::atomic<Clock::time_point> answered_;
  std::atomic<Clock::time_point> warned_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Stream>> idle_;
};

}  // namespace

absl::StatusOr<PatientClient> PatientClient::Connect(const ClientOptions& options,
                                                     Seconds patience) {
  ASSIGN_OR_RETURN(Connection connection, Connection::Open(options));
  const auto client = std::make_shared<Client>(std::move(connection), options.target, patience);
  ASSIGN_OR_RETURN(v1::RequestLimits limits, client->Limits());
  return PatientClient{
      [client](const v1::ClassifyRequest& request) { return client->Classify(request); },
      std::move(limits)};
}

}  // namespace symbio
