#include "tools/datasets/csv_columns.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"

namespace symbio {
namespace {

using enum Column;

struct Synonyms {
  Column column;
  RE2 names;
  bool fallback = false;  // Used only if no other header names the column.
};

// In lower case, without spaces and punctuation.
std::string Squeezed(std::string header) {
  std::erase_if(header, [](char letter) {
    return absl::ascii_isascii(letter) && !absl::ascii_isalnum(letter);
  });
  return absl::AsciiStrToLower(header);
}

// A header of a box's column, as in "bbox_x" or "Width (px)".
std::string OfBox(std::string_view names) {
  return absl::StrCat("(?:bbox|box|boundingbox)?(?:", names, ")(?:px|pixels)?");
}

const Synonyms* MeaningOf(const std::string& header) {
  static const std::array<Synonyms, 17> kSynonyms = {{
      {kPath,
       "((image|img|photo|picture)(file)?(path|name)?|file(path|name)?|(relative|rel)?path|fname)"
       "s?"},
      {kPath, "(image|img|photo|file)?id", true},
      {kLabel, "(label|class|category|species|breed)(name|label|s)?"},
      {kLabel, "(label|class|category|species)(id|index)|name|target", true},
      {kSplit, "(data)?split|set|subset|partition"},
      {kIsTrain, "is(train|training)(image|img|set)?"},
      {kIsValidation, "is(val|valid|validation)(set)?"},
      {kIsTest, "is(test|testing)(image|img|set)?"},
      {kGroup, "(group|individual)(id)?"},
      {kLeft, OfBox("x|xmin|minx|x1|left")},
      {kTop, OfBox("y|ymin|miny|y1|top")},
      {kRight, OfBox("xmax|maxx|x2|right")},
      {kBottom, OfBox("ymax|maxy|y2|bottom")},
      {kWidth, OfBox("w|width")},
      {kHeight, OfBox("h|height")},
      {kPhotoWidth, "(image|img|photo)(w|width)"},
      {kPhotoHeight, "(image|img|photo)(h|height)"},
  }};
  const std::string name = Squeezed(header);
  const auto* found = std::ranges::find_if(
      kSynonyms, [&](const Synonyms& synonyms) { return RE2::FullMatch(name, synonyms.names); });
  return found == kSynonyms.end() ? nullptr : found;
}

absl::Status CheckBox(const std::vector<std::string>& header,
                      const std::map<Column, int>& columns) {
  const auto count = [&](Column a, Column b) { return columns.count(a) + columns.count(b); };
  const int far_corner = count(kRight, kBottom);
  if (count(kLeft, kTop) == 2 &&
      (far_corner == 2 || (far_corner == 0 && count(kWidth, kHeight) == 2)))
    return absl::OkStatus();
  constexpr std::string_view kForms =
      "a box needs the columns x, y, width and height, or xmin, ymin, xmax and ymax";
  if (count(kLeft, kTop) + far_corner > 0) return InvalidArgument(kForms);
  static const RE2 kOtherForm(
      OfBox("c[xy]|[xy]c|[xy]cent(er|re)|cent(er|re)[xy]|[xy]0|(b|bounding)?box(es)?"));
  for (const std::string& name : header) {
    if (RE2::FullMatch(Squeezed(name), kOtherForm))
      return InvalidArgument(kForms, ", not '", name, "'");
  }
  return absl::OkStatus();
}

}  // namespace

bool IsHeader(const std::vector<std::string>& cells) {
  const auto names = [&](Column column) {
    return std::ranges::any_of(cells, [&](const std::string& cell) {
      const Synonyms* meaning = MeaningOf(cell);
      return meaning != nullptr && meaning->column == column;
    });
  };
  // A table of "id,name" lists classes, or anything else.
  const auto certain = [](const std::string& cell) {
    const Synonyms* meaning = MeaningOf(cell);
    return meaning != nullptr && !meaning->fallback &&
           (meaning->column == kPath || meaning->column == kLabel);
  };
  return names(kPath) && names(kLabel) && std::ranges::any_of(cells, certain);
}

absl::StatusOr<std::map<Column, int>> ReadHeader(const std::vector<std::string>& header) {
  std::map<Column, int> columns;
  for (const bool fallback : {false, true}) {
    std::map<Column, int> found;
    for (int i = 0; i < header.size(); ++i) {
      const Synonyms* meaning = MeaningOf(header[i]);
      if (meaning == nullptr || meaning->fallback != fallback || columns.contains(meaning->column))
        continue;
      if (const auto [first, added] = found.emplace(meaning->column, i); !added) {
        return InvalidArgument("the columns '", header[first->second], "' and '", header[i],
                               "' mean the same; rename the one that is not to be read");
      }
    }
    columns.merge(found);
  }
  RETURN_IF_ERROR(CheckBox(header, columns));
  return columns;
}

}  // namespace symbio
