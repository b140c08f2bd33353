#include "common/base/text.h"

#include <spdlog/spdlog.h>
#include <utf8_validity.h>

#include "absl/strings/str_cat.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace symbio {

namespace {

// The length of a control character at the start of `text`, or 0. Beyond ASCII's they are the C1
// codes, which terminals obey, the line separators, and the marks that reverse the text after them.
size_t ControlLength(std::string_view text) {
  const auto starts_in = [&](std::string_view first, std::string_view last) {
    return text >= first && text.substr(0, last.size()) <= last;
  };
  if (absl::ascii_iscntrl(text.front())) return 1;
  if (starts_in("\xC2\x80", "\xC2\x9F")) return 2;
  return starts_in("\xE2\x80\xA8", "\xE2\x80\xAE") || starts_in("\xE2\x81\xA6", "\xE2\x81\xA9") ? 3
                                                                                                : 0;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  size_t valid = 0;    // Bytes of UTF-8 ahead.
  size_t escaped = 0;  // Bytes ahead to escape.
  for (; !text.empty(); text.remove_prefix(1)) {
    if (valid == 0) valid = utf8_range::SpanStructurallyValid(text);
    if (escaped == 0) escaped = valid == 0 ? 1 : ControlLength(text);
    if (valid > 0) --valid;
    if (escaped == 0) {
      printable += text.front();
    } else {
      absl::StrAppendFormat(&printable, "\\x%02x", static_cast<uint8_t>(text.front()));
      --escaped;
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
