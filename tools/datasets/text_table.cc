#include "tools/datasets/text_table.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/base/text.h"

namespace symbio {
namespace {

constexpr std::string_view kSeparators = " \t,;|";

std::string_view Trim(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(characters)));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// Splits at runs of `separators` outside quotes.
std::vector<std::string_view> Fields(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  while (!(text = Trim(text, separators)).empty()) {
    const size_t closing_quote = text.starts_with('"') ? text.find('"', 1) : 0;
    text.remove_prefix(
        fields.emplace_back(text.substr(0, text.find_first_of(separators, closing_quote))).size());
  }
  return fields;
}

struct Record {
  int64_t id = 0;
  std::vector<std::string> fields;
};

// Nothing, if the line does not start with an id.
std::optional<Record> SplitRow(std::string_view line, int fields) {
  line = Trim(line, kSeparators);
  const size_t id_end = std::min(line.size(), line.find_first_of(kSeparators));
  Record record;
  if (!absl::SimpleAtoi(absl::StripSuffix(Unquote(line.substr(0, id_end)), ".0"), &record.id))
    return std::nullopt;
  const std::string_view rest = Trim(line.substr(id_end), kSeparators);
  if (rest.empty()) return record;
  // What follows the id separates the other fields too. Only a comma that does not is decimal.
  const std::string_view gap = line.substr(id_end, rest.data() - line.data() - id_end);
  std::vector<std::string_view> pieces = Fields(rest, Trim(gap, " "));
  if (fields > 1) pieces = Fields(rest, absl::StrContains(gap, ',') ? kSeparators : " \t;|");
  if (fields > 1 && pieces.size() == 1) pieces = Fields(rest, ",");  // As in "7 10,20,30,40".
  for (const std::string_view piece : pieces) record.fields.push_back(Unquote(Trim(piece, ",")));
  return record;
}

}  // namespace

absl::StatusOr<double> ParseNumber(std::string_view text) {
  if (const size_t comma = text.find(',');
      comma >= 1 && comma <= 3 && text.size() == comma + 4 && !text.starts_with('0')) {
    return InvalidArgument("the comma in '", text,
                           "' may mark decimals or thousands; write a point, or leave it out");
  }
  double number = 0;
  if (absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}}), &number)) return number;
  return InvalidArgument("'", text, "' is not a number");
}

std::string Unquote(std::string_view field) {
  field = absl::StripAsciiWhitespace(field);
  if (field.size() < 2 || !field.starts_with('"') || !field.ends_with('"'))
    return std::string(field);
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(field.substr(1, field.size() - 2)),
                             {{"\"\"", "\""}});
}

absl::StatusOr<std::map<int64_t, TableRow>> ReadTable(const Path& file, int fields) {
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(file));
  std::map<int64_t, TableRow> rows;
  for (const Line& line : lines) {
    const std::optional<Record> record = SplitRow(line.text, fields);
    if (record && record->fields.empty()) continue;  // Its cells are blank.
    const std::string place = absl::StrCat(file.string(), ":", line.number);
    const auto is_word = [](const std::string& field) {
      return !field.empty() && absl::ascii_isalpha(field.front());
    };
    if (rows.empty() && (!record || (fields > 1 && std::ranges::all_of(record->fields, is_word)))) {
      WarnSkipped(
          InvalidArgument(place, ": '", line.text.substr(0, 200), "' is taken for a heading"));
      continue;
    }
    if (!record || record->fields.size() != fields) {
      return InvalidArgument(place, ": expected a whole-number id and ", fields, " more field",
                             fields > 1 ? "s" : "", ", not '", line.text.substr(0, 200), "'");
    }
    const TableRow& first = rows.try_emplace(record->id, place, record->fields).first->second;
    if (first.fields != record->fields) {
      return InvalidArgument(place, ": id ", record->id, " already has another row, at ",
                             first.place);
    }
  }
  if (rows.empty()) return InvalidArgument(file.string(), ": no row starts with a whole-number id");
  return rows;
}

}  // namespace symbio
