#pragma once

#include <functional>
#include <memory>

#include "common/server/address.h"

namespace symbio {

// Serves /livez, /readyz and /metrics in plain HTTP until the result is dropped. `readiness` is OK,
// or says why not; it is called from several threads.
absl::StatusOr<std::shared_ptr<void>> StartAdmin(Address address,
                                                 std::function<absl::Status()> readiness);

}  // namespace symbio
