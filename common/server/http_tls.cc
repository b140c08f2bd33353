#include "common/server/http_tls.h"

#include <openssl/err.h>

namespace symbio {

absl::StatusOr<std::unique_ptr<HttpTls>> HttpTls::Watch(const TlsFiles& files) {
  static constexpr std::chrono::seconds kReloadEvery(1);
  std::unique_ptr<HttpTls> tls(new HttpTls(files));
  RETURN_IF_ERROR(tls->Reload());
  tls->reloader_.emplace(kReloadEvery, [&self = *tls] {
    self.Reload().IgnoreError();  // gRPC watches the same files, and logs their faults.
    return kReloadEvery;
  });
  return tls;
}

void HttpTls::Attach(SSL_CTX* listening) {
  SetPolicy(listening);
  const auto use_latest = [](SSL* connection, int* /*alert*/, void* self) {
    SSL_set_SSL_CTX(connection, static_cast<HttpTls*>(self)->latest_.load().get());
    return SSL_CLIENT_HELLO_SUCCESS;
  };
  SSL_CTX_set_client_hello_cb(listening, use_latest, this);
}

void HttpTls::SetPolicy(SSL_CTX* context) const {
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A resumed session would outlast the authority that admitted it.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
  if (!files_.authority.empty()) {
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
}

absl::Status HttpTls::Reload() {
  const std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* context = owner.get();
  if (context == nullptr ||
      SSL_CTX_use_certificate_chain_file(context, files_.certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(context, files_.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1 ||
      (!files_.authority.empty() &&
       SSL_CTX_load_verify_file(context, files_.authority.c_str()) != 1)) {
    ERR_clear_error();
    return InvalidArgument("the TLS files are not valid, or the key is not the certificate's");
  }
  SetPolicy(context);
  latest_ = owner;
  return absl::OkStatus();
}

}  // namespace symbio
