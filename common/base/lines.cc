#include "common/base/lines.h"

#include <utf8_validity.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace symbio {

absl::Status CheckUtf8(std::string_view text) {
  if (utf8_range::IsStructurallyValid(text) && !absl::StrContains(text, '\0'))
    return absl::OkStatus();
  return InvalidArgument("the text is not UTF-8; save it in that encoding");
}

absl::StatusOr<std::string> ReadText(const Path& file) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file));
  RETURN_IF_ERROR(About(file.string(), CheckUtf8(bytes)));
  return absl::StrReplaceAll(bytes,
                             {{"\r\n", "\n"}, {"\r", "\n"}, {"\uFEFF", ""}, {"\u00A0", " "}});
}

absl::StatusOr<std::vector<Line>> ReadLines(const Path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(file));
  std::vector<Line> lines;
  int number = 0;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    const bool empty = line.find_first_not_of(" \t,;|\"") == std::string_view::npos;
    if (!empty && !line.starts_with('#')) lines.push_back({number, std::string(line)});
  }
  return lines;
}

}  // namespace symbio
