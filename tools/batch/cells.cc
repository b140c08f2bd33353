#include "tools/batch/cells.h"

#include <arrow/array.h>
#include <arrow/scalar.h>
#include <utf8_validity.h>

#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"

namespace symbio {
namespace {

bool IsBlank(const Cell& cell) { return cell == nullptr || !cell->is_valid; }

template <typename Scalar>
auto ValueOf(const Cell& cell) {
  return static_cast<const Scalar&>(*cell).value;
}

// With the fewest digits that read back as the same number.
template <typename Real>
void AppendReal(Real number, std::string& json) {
  std::array<char, 32> text{};
  json += std::isfinite(number)
              ? std::string_view(text.data(), std::to_chars(text.begin(), text.end(), number).ptr)
              : "null";
}

void AppendQuoted(std::string_view text, std::string& json) {
  json += '"';
  for (const char byte : AsUtf8(text)) {
    if (static_cast<unsigned char>(byte) < ' ') {
      absl::StrAppendFormat(&json, "\\u%04x", byte);
      continue;
    }
    if (byte == '"' || byte == '\\') json += '\\';
    json += byte;
  }
  json += '"';
}

void AppendList(const arrow::Array& items, std::string& json) {
  const bool floats = items.type_id() == arrow::Type::FLOAT && items.null_count() == 0;
  json += '[';
  for (int64_t i = 0; i < items.length(); ++i) {
    if (i > 0) json += ',';
    floats ? AppendReal(static_cast<const arrow::FloatArray&>(items).Value(i), json)
           : AppendJson(items.GetScalar(i).ValueOr(nullptr), json);
  }
  json += ']';
}

void AppendStruct(const arrow::StructScalar& fields, std::string& json) {
  json += '{';
  for (int i = 0; i < fields.value.size(); ++i) {
    if (i > 0) json += ',';
    AppendQuoted(fields.type->field(i)->name(), json);
    json += ':';
    AppendJson(fields.value[i], json);
  }
  json += '}';
}

}  // namespace

std::string AsUtf8(std::string_view text) {
  std::string valid;
  while (true) {
    const size_t length = utf8_range::SpanStructurallyValid(text);
    valid += text.substr(0, length);
    if (length == text.size()) return valid;
    absl::StrAppendFormat(&valid, "\\x%02x", static_cast<unsigned char>(text[length]));
    text.remove_prefix(length + 1);
  }
}

Cell TextCell(std::string text) {
  return text.empty() ? nullptr : std::make_shared<arrow::StringScalar>(std::move(text));
}

std::string TextOf(const Cell& cell) {
  if (IsBlank(cell)) return "";
  if (const auto* bytes = dynamic_cast<const arrow::BaseBinaryScalar*>(cell.get()))
    return std::string(bytes->view());
  const arrow::Type::type type = cell->type->id();
  if (type != arrow::Type::FLOAT && type != arrow::Type::DOUBLE && !arrow::is_nested(type))
    return cell->ToString();
  std::string json;
  AppendJson(cell, json);
  return json == "null" ? "" : json;
}

std::string ShownText(const Cell& cell) {
  if (IsBlank(cell)) return "";
  const arrow::Type::type type = cell->type->id();
  const bool binary = arrow::is_binary(type) || type == arrow::Type::BINARY_VIEW ||
                      type == arrow::Type::FIXED_SIZE_BINARY;
  return binary ? absl::BytesToHexString(TextOf(cell)) : AsUtf8(TextOf(cell));
}

void AppendJson(const Cell& cell, std::string& json) {
  if (IsBlank(cell)) {
    json += "null";
  } else if (const arrow::Type::type type = cell->type->id(); type == arrow::Type::FLOAT) {
    AppendReal(ValueOf<arrow::FloatScalar>(cell), json);
  } else if (type == arrow::Type::DOUBLE) {
    AppendReal(ValueOf<arrow::DoubleScalar>(cell), json);
  } else if (type == arrow::Type::BOOL || arrow::is_integer(type)) {
    json += cell->ToString();
  } else if (type == arrow::Type::STRUCT) {
    AppendStruct(static_cast<const arrow::StructScalar&>(*cell), json);
  } else if (const auto* list = dynamic_cast<const arrow::BaseListScalar*>(cell.get())) {
    AppendList(*list->value, json);
  } else {
    AppendQuoted(arrow::is_nested(type) ? cell->ToString() : ShownText(cell), json);
  }
}

absl::Status FromArrow(const arrow::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return absl::UnknownError(status.ToStringWithoutContextLines());
}

}  // namespace symbio
