#include "common/server/address.h"

#include <ares.h>
#include <arpa/inet.h>
#include <netdb.h>

#include <array>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

namespace symbio {

std::string Address::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

bool Address::IsLoopback() const {
  in_addr number{};
  if (inet_pton(AF_INET, host.c_str(), &number) == 1)
    return ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return host == "::1" || host == "localhost";
}

absl::StatusOr<Address> ParseAddress(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  int port = -1;
  if (colon == std::string_view::npos || host.empty() ||
      host.find_first_of(bracketed ? "/ " : "/ :") != std::string_view::npos ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port < 0 || port > UINT16_MAX) {
    return InvalidArgument("expected HOST:PORT, not '", text, "'");
  }
  return Address{std::string(host), port};
}

absl::StatusOr<std::vector<Address>> Resolve(const Address& name, const std::string& name_server) {
  constexpr int kTimeoutMs = 3000;
  struct Answer {
    int status = ARES_ETIMEOUT;
    std::vector<Address> addresses;
  } answer;
  const auto collect = [](void* target, int status, int /*timeouts*/, ares_addrinfo* found) {
    auto& answer = *static_cast<Answer*>(target);
    answer.status = status;
    for (const ares_addrinfo_node* node = found == nullptr ? nullptr : found->nodes;
         node != nullptr; node = node->ai_next) {
      std::array<char, NI_MAXHOST> host{};
      getnameinfo(node->ai_addr, node->ai_addrlen, host.data(), host.size(), nullptr, 0,
                  NI_NUMERICHOST);
      answer.addresses.push_back({host.data()});
    }
    ares_freeaddrinfo(found);
  };

  const ares_options options{.evsys = ARES_EVSYS_DEFAULT};
  ares_channel_t* resolver = nullptr;
  int status = ares_init_options(&resolver, &options, ARES_OPT_EVENT_THREAD);
  if (status == ARES_SUCCESS && !name_server.empty())
    status = ares_set_servers_ports_csv(resolver, name_server.c_str());
  if (status == ARES_SUCCESS) {
    const ares_addrinfo_hints hints{.ai_flags = ARES_AI_NOSORT};
    ares_getaddrinfo(resolver, name.host.c_str(), nullptr, &hints, collect, &answer);
    ares_queue_wait_empty(resolver, kTimeoutMs);
  }
  ares_destroy(resolver);  // No callback runs after this.
  if (status == ARES_SUCCESS) status = answer.status;
  if (status != ARES_SUCCESS)
    return absl::UnavailableError(
        absl::StrCat("cannot resolve ", name.host, ": ", ares_strerror(status)));
  for (Address& address : answer.addresses) address.port = name.port;
  return answer.addresses;
}

}  // namespace symbio
