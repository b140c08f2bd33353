#pragma once

#include <chrono>

#include "tools/client/client.h"

namespace symbio {

// A client for bulk work. Each call in flight has a ClassifyStream, so it gives way to a server's
// single calls. Its errors are:
//   INVALID_ARGUMENT  the server refused this request;
//   INTERNAL          the server failed on this request several times;
//   UNAVAILABLE       for the time of `patience`, the server has answered nothing, or has failed
//                     this request for another cause than overload;
//   any other         waiting will not help, as with a wrong token.
struct PatientClient {
  ClassifyFunction classify;
  v1::RequestLimits limits;

  static absl::StatusOr<PatientClient> Connect(const ClientOptions& options,
                                               std::chrono::duration<double> patience);
};

}  // namespace symbio
