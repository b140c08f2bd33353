#pragma once

#include <openssl/ssl.h>

#include <atomic>
#include <memory>
#include <optional>

#include "common/server/periodic.h"
#include "common/server/server_flags.h"

namespace symbio {

// The certificates of an HTTPS server, read again every second. With an authority, clients must
// show a certificate of its.
class HttpTls {
 public:
  static absl::StatusOr<std::unique_ptr<HttpTls>> Watch(const TlsFiles& files);

  // Makes each handshake of `listening` use the latest files that were valid.
  void Attach(SSL_CTX* listening);

 private:
  explicit HttpTls(TlsFiles files) : files_(std::move(files)) {}
  void SetPolicy(SSL_CTX* context) const;
  absl::Status Reload();

  const TlsFiles files_;
  std::atomic<std::shared_ptr<SSL_CTX>> latest_;
  std::optional<Periodic> reloader_;
};

}  // namespace symbio
