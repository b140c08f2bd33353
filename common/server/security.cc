#include "common/server/security.h"

#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/base/digest.h"
#include "common/base/lines.h"
#include "common/server/log.h"

namespace symbio {
namespace {

using grpc::experimental::FileWatcherCertificateProvider;

constexpr std::chrono::seconds kReloadEvery(1);

absl::StatusOr<std::shared_ptr<FileWatcherCertificateProvider>> WatchFiles(const TlsFiles& files) {
  if (files.certificate.empty() != files.key.empty())
    return InvalidArgument("a certificate and its key must be given together");
  for (const Path& file : {files.certificate, files.key, files.authority}) {
    if (file.empty()) continue;
    ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
    if (!absl::StrContains(text, "-----BEGIN "))
      return InvalidArgument(file.string(), ": this is not a PEM file");
  }
  auto provider = std::make_shared<FileWatcherCertificateProvider>(
      files.key, files.certificate, files.authority, kReloadEvery.count());
  RETURN_IF_ERROR(About("the TLS files are not valid", provider->ValidateCredentials()));
  return provider;
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServerCredentials(const TlsFiles& files) {
  if (files.empty()) return grpc::InsecureServerCredentials();
  if (files.certificate.empty())
    return InvalidArgument("a server's TLS needs a certificate and its key");
  ASSIGN_OR_RETURN(const auto provider, WatchFiles(files));
  grpc::experimental::TlsServerCredentialsOptions options(provider);
  options.watch_identity_key_cert_pairs();
  if (!files.authority.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ClientCredentials(const TlsFiles& files) {
  if (files.empty()) return grpc::InsecureChannelCredentials();
  if (files.authority.empty())
    return InvalidArgument("a client's TLS needs the authority that signs the server");
  ASSIGN_OR_RETURN(const auto provider, WatchFiles(files));
  grpc::experimental::TlsChannelCredentialsOptions options;
  options.set_certificate_provider(provider);
  options.watch_root_certs();
  if (!files.certificate.empty()) options.watch_identity_key_cert_pairs();
  return grpc::experimental::TlsCredentials(options);
}

absl::StatusOr<std::vector<std::string>> ReadTokens(const Path& file) {
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(file));
  std::vector<std::string> tokens;
  for (const Line& line : lines) {
    // So a title or a remark cannot become a token. The message must not repeat the line.
    if (!std::ranges::all_of(line.text, absl::ascii_isgraph)) {
      return InvalidArgument(file.string(), ":", line.number,
                             ": a token is printable ASCII without spaces");
    }
    tokens.push_back(line.text);
  }
  return tokens;
}

Tokens::Tokens(Path file)
    : file_(std::move(file)), reloader_(kReloadEvery, [this, last = absl::OkStatus()]() mutable {
        const absl::Status status = Reload();
        if (std::exchange(last, status) != status && !status.ok()) {
          Log(spdlog::level::err, "keeping the last tokens", {{"error", status.message()}});
        }
        return kReloadEvery;
      }) {}

absl::StatusOr<std::unique_ptr<Tokens>> Tokens::Watch(const Path& file) {
  ASSIGN_OR_RETURN(const std::vector<std::string> first, ReadTokens(file));
  if (first.empty()) return InvalidArgument(file.string(), ": there is no token here");
  std::unique_ptr<Tokens> tokens(new Tokens(file));
  RETURN_IF_ERROR(tokens->Reload());
  return tokens;
}

absl::Status Tokens::Reload() {
  ASSIGN_OR_RETURN(const std::vector<std::string> tokens, ReadTokens(file_));
  std::set<std::string> digests;
  for (const std::string& token : tokens) digests.insert(Sha256(token));
  const std::scoped_lock lock(mutex_);
  digests_.swap(digests);
  return absl::OkStatus();
}

absl::Status Tokens::Check(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme))
    return absl::UnauthenticatedError("the call needs the header 'authorization: Bearer TOKEN'");
  const std::string digest =
      Sha256(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
  const std::scoped_lock lock(mutex_);
  return digests_.contains(digest) ? absl::OkStatus()
                                   : absl::UnauthenticatedError("the token is not valid");
}

}  // namespace symbio
