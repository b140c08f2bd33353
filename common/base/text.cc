#include "common/base/text.h"

#include <spdlog/spdlog.h>
#include <utf8_validity.h>

#include "absl/strings/str_cat.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace symbio {

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char byte : text) {
    if (absl::ascii_iscntrl(byte)) {
      absl::StrAppendFormat(&printable, "\\x%02x", byte);
    } else {
      printable += byte;
    }
  }
  return printable;
}

std::string Shortened(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  return absl::StrCat(text.substr(0, utf8_range::SpanStructurallyValid(text.substr(0, bytes))),
                      "...");
}

void Warn(std::string_view message) { spdlog::warn("{}", Printable(message)); }

void WarnSkipped(const absl::Status& cause) {
  spdlog::warn("skipped: {}", Printable(cause.message()));
}

}  // namespace symbio
