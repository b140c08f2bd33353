#include "tools/datasets/problems.h"

#include <array>

#include "common/base/text.h"

namespace symbio {
namespace {

// By Problem.
constexpr std::array kHeadings = {
    "unreadable rows, which must be corrected",
    "annotation files that are passed over",
    "missing or undecodable photos, left out",
    "photos whose annotation cannot be used, left out",
    "photos without a split while others have one, left out",
    "bad boxes, left out",
    "photos that would be in both splits, left out of training",
    "test photos that the kept detector was trained on, so their scores flatter the model",
    "photos under two classes, left out",
    "test labels that training lacks, which cannot be scored",
    "classes with few training photos, still trained",
    "classes whose training photos are one group or one picture, which cannot be validated",
};

}  // namespace

void Problems::Add(Problem kind, const absl::Status& cause) {
  if (cause.ok()) return;
  Cases& cases = kinds_[kind];
  if (++cases.count <= kMaxShown) cases.shown.emplace_back(cause.message());
}

void Problems::Report() const {
  for (const auto& [kind, cases] : kinds_) {
    Warn(absl::StrCat(kHeadings.at(static_cast<int>(kind)), " (", cases.count, "):"));
    for (const std::string& message : cases.shown) Warn("  " + message);
    if (cases.count > kMaxShown) Warn(absl::StrCat("  and ", cases.count - kMaxShown, " more"));
  }
}

absl::Status Problems::Failure() const {
  const auto found = kinds_.find(Problem::kUnreadableRow);
  if (found == kinds_.end()) return absl::OkStatus();
  const Cases& rows = found->second;
  if (rows.count == 1) return InvalidArgument(rows.shown.front());
  return InvalidArgument(rows.count, " rows cannot be read, starting with ", rows.shown.front());
}

}  // namespace symbio
