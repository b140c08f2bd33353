// The cells of manifests and of outputs. They are Arrow's scalars, so that a Parquet column keeps
// its type on the way through.
#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/status.h"

namespace symbio {

using Cell = std::shared_ptr<arrow::Scalar>;  // Null if it is blank.
using Cells = std::vector<Cell>;

// `text` with each byte that is not part of UTF-8 written as \xNN.
std::string AsUtf8(std::string_view text);

// Holds the bytes as they are, and is blank if there are none.
Cell TextCell(std::string text);

// Text and binary as they are, lists and structs as JSON, and a blank cell as "".
std::string TextOf(const Cell& cell);

// The same for showing, with binary in hexadecimal.
std::string ShownText(const Cell& cell);

void AppendJson(const Cell& cell, std::string& json);

absl::Status FromArrow(const arrow::Status& status);

template <typename T>
absl::StatusOr<T> FromArrow(arrow::Result<T> result) {
  if (!result.ok()) return FromArrow(result.status());
  return result.MoveValueUnsafe();
}

}  // namespace symbio
