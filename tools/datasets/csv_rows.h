#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/status.h"

namespace symbio {

// Splits text, whose lines end with '\n', into rows of cells (RFC 4180).
class CsvRows {
 public:
  // `text` must outlive this.
  CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  char separator() const { return separator_; }
  bool done() const { return rest_.empty(); }
  // The number, from 1, of the line on which the next row starts.
  int line() const { return line_; }

  // The next row's cells, without their quotes and the space round them, and without the blank
  // ones at its end. After an error it goes on from the row's second line.
  absl::StatusOr<std::vector<std::string>> Next();

 private:
  // Consumes a cell of `text`, up to its separator or the end of its line.
  absl::StatusOr<std::string> TakeCell(std::string_view& text) const;
  void Advance(size_t bytes);

  std::string_view rest_;
  char separator_;
  int line_ = 1;
};

}  // namespace symbio
