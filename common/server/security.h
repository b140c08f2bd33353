// TLS and bearer tokens. Their files are read again every second, so they can be replaced while
// the process runs.
#pragma once

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/server/periodic.h"
#include "common/server/server_flags.h"

namespace symbio {

// Plain text without a certificate. With an authority, clients must show a certificate of its.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServerCredentials(const TlsFiles& files);

// Plain text without an authority.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ClientCredentials(const TlsFiles& files);

// A token a line.
absl::StatusOr<std::vector<std::string>> ReadTokens(const Path& file);

// The bearer tokens that a server accepts. Thread-safe.
class Tokens {
 public:
  // Fails unless `file` holds a token. If it is emptied later, nobody is admitted; while it cannot
  // be read, the last tokens hold.
  static absl::StatusOr<std::unique_ptr<Tokens>> Watch(const Path& file);

  // UNAUTHENTICATED unless the value of the `authorization` header is "Bearer TOKEN".
  absl::Status Check(std::string_view authorization) const;

 private:
  explicit Tokens(Path file);
  absl::Status Reload();

  const Path file_;
  mutable std::mutex mutex_;
  std::set<std::string>
      digests_;  // Comparing digests takes no longer for a token that is nearly right.
  Periodic reloader_;
};

}  // namespace symbio
