#pragma once

#include <mutex>
#include <set>

#include "common/server/rpc.h"
#include "services/coordinator/api.h"
#include "symbio/v1/symbio_service.grpc.pb.h"

namespace symbio {

// The gRPC adapter of symbio.v1.SymbioService. A request stays as bytes until its
// caller is known and its turn has come.
class GrpcApi
    : public v1::SymbioService::WithRawCallbackMethod_Classify<
          v1::SymbioService::WithRawCallbackMethod_ClassifyStream<
              v1::SymbioService::WithRawCallbackMethod_ListModels<v1::SymbioService::Service>>> {
 public:
  explicit GrpcApi(const Api& api) : api_(api) {}

  grpc::ServerUnaryReactor* Classify(grpc::CallbackServerContext* context,
                                     const grpc::ByteBuffer* request,
                                     grpc::ByteBuffer* response) override;
  grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* ClassifyStream(
      grpc::CallbackServerContext* context) override;
  grpc::ServerUnaryReactor* ListModels(grpc::CallbackServerContext* context,
                                       const grpc::ByteBuffer* request,
                                       grpc::ByteBuffer* response) override;

  // Ends each stream, and any that comes later, between two images.
  void CloseStreams();

 private:
  class Stream;

  absl::StatusOr<v1::ClassifyResponse> Answer(Call& call, const grpc::ByteBuffer& bytes) const;

  const Api& api_;
  std::mutex mutex_;
  std::set<Stream*> streams_;
  bool closing_ = false;
};

}  // namespace symbio
