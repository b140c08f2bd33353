#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/status.h"

namespace symbio {

struct Address {
  std::string host;  // An IPv6 address has no brackets here.
  int port = 0;

  std::string ToString() const;
  bool IsLoopback() const;
};

// HOST:PORT, or [IPv6]:PORT.
absl::StatusOr<Address> ParseAddress(std::string_view text);

// Every IP address of `name`'s host, uncached. `name_server` is empty for the system's.
absl::StatusOr<std::vector<Address>> Resolve(const Address& name, const std::string& name_server);

}  // namespace symbio
