#include "tools/datasets/text_table.h"

#include <algorithm>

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

}  // namespace

std::string PlaceOf(const Path& file, int line) { return absl::StrCat(file.string(), ":", line); }

std::optional<TableRow> SplitRow(std::string_view line, bool single) {
  line = Trim(line, kSeparators);
  const size_t id_end = std::min(line.size(), line.find_first_of(kSeparators));
  TableRow record;
  if (!absl::SimpleAtoi(absl::StripSuffix(Unquote(line.substr(0, id_end)), ".0"), &record.id))
    return std::nullopt;
  const std::string_view rest = Trim(line.substr(id_end), kSeparators);
  if (rest.empty()) return record;
  // What follows the id separates the other fields too. Only a comma that does not is decimal.
  const std::string_view gap = line.substr(id_end, rest.data() - line.data() - id_end);
  std::vector<std::string_view> pieces = Fields(rest, Trim(gap, " "));
  if (!single) pieces = Fields(rest, absl::StrContains(gap, ',') ? kSeparators : " \t;|");
  if (!single && pieces.size() == 1) pieces = Fields(rest, ",");  // As in "7 10,20,30,40".
  for (const std::string_view piece : pieces) record.fields.push_back(Unquote(Trim(piece, ",")));
  return record;
}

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

absl::StatusOr<cv::Size2d> ParseStatedSize(std::string_view width, std::string_view height) {
  cv::Size2d size;
  if (std::ranges::none_of(width, absl::ascii_isdigit) ||
      std::ranges::none_of(height, absl::ascii_isdigit))
    return size;
  ASSIGN_OR_RETURN(size.width, About("the photo's width", ParseNumber(width)));
  ASSIGN_OR_RETURN(size.height, About("the photo's height", ParseNumber(height)));
  return size;
}

std::string Unquote(std::string_view field) {
  field = absl::StripAsciiWhitespace(field);
  if (field.size() < 2 || !field.starts_with('"') || !field.ends_with('"'))
    return std::string(field);
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(field.substr(1, field.size() - 2)),
                             {{"\"\"", "\""}});
}

absl::StatusOr<std::vector<TableRow>> ReadRows(const Path& file, int fields, Problems& problems) {
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(file));
  std::vector<TableRow> rows;
  bool started = false;
  for (const Line& line : lines) {
    std::optional<TableRow> row = SplitRow(line.text, fields == 1);
    if (row && row->fields.empty()) continue;  // Its cells are blank.
    const std::string place = PlaceOf(file, line.number);
    const auto is_word = [](const std::string& field) {
      return !field.empty() && absl::ascii_isalpha(field.front());
    };
    if (!started && (!row || (fields > 1 && std::ranges::all_of(row->fields, is_word)))) {
      WarnSkipped(
          InvalidArgument(place, ": '", line.text.substr(0, 200), "' is taken for a heading"));
      continue;
    }
    started = true;
    if (row && row->fields.size() == fields) {
      rows.emplace_back(std::move(*row)).place = place;
    } else {
      problems.Add(
          Problem::kUnreadableRow,
          InvalidArgument(place, ": expected a whole-number id and ", fields, " more field",
                          fields > 1 ? "s" : "", ", not '", line.text.substr(0, 200), "'"));
    }
  }
  if (!started) return InvalidArgument(file.string(), ": no row starts with a whole-number id");
  return rows;
}

absl::StatusOr<std::map<int64_t, TableRow>> ReadTable(const Path& file, int fields,
                                                      Problems& problems) {
  ASSIGN_OR_RETURN(const std::vector<TableRow> rows, ReadRows(file, fields, problems));
  std::map<int64_t, TableRow> table;
  for (const TableRow& row : rows) {
    const TableRow& first = table.try_emplace(row.id, row).first->second;
    if (first.fields == row.fields) continue;
    problems.Add(
        Problem::kUnreadableRow,
        InvalidArgument(row.place, ": id ", row.id, " already has another row, at ", first.place));
  }
  return table;
}

absl::StatusOr<std::vector<double>> NumbersOf(const TableRow& row) {
  std::vector<double> numbers;
  for (const std::string& field : row.fields) {
    ASSIGN_OR_RETURN(numbers.emplace_back(), About(row.place, ParseNumber(field)));
  }
  return numbers;
}

}  // namespace symbio
