// What the columns of a CSV file mean, by their headers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/base/status.h"

namespace symbio {

enum class Column : uint8_t {
  kPath,
  kLabel,
  kSplit,
  kIsTrain,
  kIsValidation,
  kIsTest,
  kGroup,
  kLeft,
  kTop,
  kRight,
  kBottom,
  kWidth,  // Of the box or, beside kRight and kBottom, perhaps of the photo.
  kHeight,
  kPhotoWidth,
  kPhotoHeight,
};

// Whether `cells` name a path and a label.
bool IsHeader(const std::vector<std::string>& cells);

// The index of each column that `header` has. There is a path and a label, and a box has kLeft,
// kTop, and either kRight and kBottom or kWidth and kHeight. Fails if two columns mean the same, or
// if a box is incomplete or in another form.
absl::StatusOr<std::map<Column, int>> ReadHeader(const std::vector<std::string>& header);

}  // namespace symbio
