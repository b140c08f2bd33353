#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace symbio {

// `text` with its control characters, and its bytes that are not UTF-8, escaped, so that a label or
// file name cannot forge a log line or command a terminal.
std::string Printable(std::string_view text);

// At most `bytes` of the UTF-8 `text`, cut between characters, with "..." if any was cut.
std::string Shortened(std::string_view text, size_t bytes);

// Logs `message`, made printable, as a warning.
void Warn(std::string_view message);

// Warns that something is left out because of `cause`, which names it.
void WarnSkipped(const absl::Status& cause);

}  // namespace symbio
