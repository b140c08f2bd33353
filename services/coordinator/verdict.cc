#include "services/coordinator/verdict.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "common/base/text.h"

namespace symbio {
namespace {

constexpr int kSuggestions = 3;
// A label is quoted, and compared with the model's, up to this many bytes.
constexpr int kMaxQuotedBytes = 100;

std::string Plain(std::string_view text) {
  std::string plain = absl::AsciiStrToLower(text.substr(0, kMaxQuotedBytes));
  std::ranges::replace_if(plain, absl::ascii_ispunct, ' ');
  return plain;
}

// The edit distance, in which a character of `label` that was left out counts less, and least
// before or after the match, so that "blue jay" is near "073.Blue_Jay".
int Distance(const std::string& typed, const std::string& label) {
  constexpr int kEdit = 16;
  constexpr int kOmission = 6;
  std::vector<int> row(label.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : typed) {
    int diagonal = std::exchange(row[0], row[0] + kEdit);
    for (int i = 1; i < row.size(); ++i) {
      const int matched = diagonal + (letter == label[i - 1] ? 0 : kEdit);
      diagonal = std::exchange(row[i], std::min({matched, row[i] + kEdit, row[i - 1] + kOmission}));
    }
  }
  for (int i = 1; i < row.size(); ++i) row[i] = std::min(row[i], row[i - 1] + 1);
  return row.back();
}

absl::Status NoSuchLabel(std::string_view typed, const v1::Manifest& manifest) {
  const std::string plain = Plain(typed);
  std::multimap<int, std::string_view> by_distance;
  for (const std::string& label : manifest.labels()) {
    by_distance.emplace(Distance(plain, Plain(label)), label);
  }
  std::vector<std::string_view> nearest;
  for (const auto& [distance, label] : by_distance) {
    if (nearest.size() < kSuggestions) nearest.push_back(label);
  }
  return InvalidArgument("the model has no label '", Shortened(typed, kMaxQuotedBytes),
                         "'; the nearest are '", absl::StrJoin(nearest, "', '"), "'");
}

absl::StatusOr<std::vector<int>> AllowedLabels(const v1::ClassifyRequest& request,
                                               const v1::Manifest& manifest) {
  std::vector<int> all(manifest.labels_size());
  std::iota(all.begin(), all.end(), 0);
  if (request.labels().empty()) return all;
  std::map<std::string, int> numbers;
  for (const int label : all) numbers.emplace(absl::AsciiStrToLower(manifest.labels(label)), label);
  std::set<int> allowed;
  for (const std::string& label : request.labels()) {
    auto found = numbers.find(absl::AsciiStrToLower(label));
    if (found == numbers.end()) {
      found = numbers.find(absl::AsciiStrToLower(absl::StripAsciiWhitespace(label)));
    }
    if (found == numbers.end()) return NoSuchLabel(label, manifest);
    allowed.insert(found->second);
  }
  return std::vector(allowed.begin(), allowed.end());
}

}  // namespace

absl::StatusOr<Verdict> Verdict::For(const v1::ClassifyRequest& request,
                                     const v1::Manifest& manifest) {
  Verdict verdict(manifest);
  if (request.top_k() < 0) {
    return InvalidArgument("top_k must not be negative, but is ", request.top_k());
  }
  verdict.top_k_ = request.top_k() == 0 ? kDefaultTopK : request.top_k();
  if (request.has_min_confidence()) {
    const float least = request.min_confidence();
    const bool valid = least >= 0 && least <= 1;
    if (!valid) return InvalidArgument("min_confidence must be in [0, 1], not ", least);
    verdict.min_confidence_ = least;
  }
  ASSIGN_OR_RETURN(verdict.allowed_, AllowedLabels(request, manifest));
  return verdict;
}

absl::Status Verdict::Write(const Scores& scores, v1::Object& object) const {
  const int labels = manifest_->labels_size();
  if (scores.margins.size() != labels || scores.probabilities.size() != labels) {
    return absl::InternalError("the classifier's labels are not the manifest's");
  }
  // The floor keeps the shares defined if every allowed label's has underflowed.
  const auto chance = [&](int label) { return scores.probabilities[label] + 1e-60; };
  double total = 0;
  for (const int label : allowed_) total += chance(label);
  std::vector<int> order = allowed_;
  std::ranges::stable_sort(order, std::greater(), [&](int label) { return scores.margins[label]; });
  order.resize(std::min<size_t>(order.size(), top_k_));
  for (const int label : order) {
    v1::Prediction& prediction = *object.add_predictions();
    prediction.set_label(manifest_->labels(label));
    prediction.set_probability(static_cast<float>(chance(label) / total));
    prediction.set_score(scores.margins[label]);
  }
  double confidence = scores.confidence * scores.probabilities[order.front()] /
                      std::ranges::max(scores.probabilities);
  if (object.box_source() == v1::BOX_SOURCE_FOUND) {
    confidence /= 1 + std::exp(-object.detection_score());
  }
  object.set_confidence(static_cast<float>(confidence));
  object.set_unknown(object.confidence() < min_confidence_.value_or(scores.min_confidence) ||
                     scores.margins[order.front()] < std::ranges::max(scores.margins));
  return absl::OkStatus();
}

absl::Status Verdict::WriteContributions(const Scores& scores, const Signature& signature,
                                         v1::Object& object) const {
  const size_t labels = scores.margins.size();
  if (scores.terms.size() != labels * signature.size()) {
    return absl::InternalError("the classifier did not score each block");
  }
  const int best = std::ranges::max(allowed_, {}, [&](int label) { return scores.margins[label]; });
  v1::Contribution* last = nullptr;
  for (int i = 0; i < signature.size(); ++i) {
    const std::string region = signature[i].name.substr(0, signature[i].name.find('/'));
    if (last == nullptr || last->region() != region) last = object.add_contributions();
    last->set_region(region);
    last->set_score(last->score() + scores.terms[i * labels + best]);
  }
  return absl::OkStatus();
}

}  // namespace symbio
