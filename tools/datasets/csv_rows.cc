#include "tools/datasets/csv_rows.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "tools/datasets/text_table.h"

namespace symbio {

absl::StatusOr<std::string> CsvRows::TakeCell(std::string_view& text) const {
  const std::string ends = {separator_, '\n'};
  const auto end_from = [&](size_t at) {
    return std::min(text.size(), text.find_first_of(ends, at));
  };
  size_t end = end_from(0);
  if (absl::StripAsciiWhitespace(text.substr(0, end)).starts_with('"')) {
    size_t quote = text.find('"', text.find('"') + 1);
    while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\""))
      quote = text.find('"', quote + 2);
    if (quote == std::string_view::npos) return InvalidArgument("a quote is not closed");
    end = end_from(quote);
    if (absl::StripAsciiWhitespace(text.substr(quote, end - quote)) != "\"")
      return InvalidArgument("a quote is not closed at the end of its cell");
  }
  std::string cell = Unquote(text.substr(0, end));
  text.remove_prefix(end);
  return cell;
}

void CsvRows::Advance(size_t bytes) {
  const std::string_view passed = rest_.substr(0, bytes);
  line_ += std::ranges::count(passed, '\n');
  rest_.remove_prefix(passed.size());
}

absl::StatusOr<std::vector<std::string>> CsvRows::Next() {
  std::vector<std::string> cells;
  std::string_view text = rest_;
  do {
    absl::StatusOr<std::string> cell = TakeCell(text);
    if (!cell.ok()) {
      Advance(std::min(rest_.size(), rest_.find('\n')) + 1);
      return cell.status();
    }
    cells.push_back(*std::move(cell));
  } while (absl::ConsumePrefix(&text, {&separator_, 1}));
  Advance(rest_.size() - text.size() + 1);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace symbio
