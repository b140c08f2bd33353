// What is wrong with a data set, gathered so that one run shows all of it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/base/status.h"

namespace symbio {

// In the order of the report. Only kUnreadableRow stops the work.
enum class Problem : uint8_t {
  kUnreadableRow,
  kFilePassedOver,
  kUnreadablePhoto,
  kBadAnnotation,
  kNoSplit,
  kBadBox,
  kInBothSplits,
  kTestedAfterTraining,
  kTwoClasses,
  kUntrainedLabel,
  kTinyClass,
  kOneKinClass,
};

// Not thread-safe.
class Problems {
 public:
  static constexpr int kMaxShown = 20;  // Of each kind.

  // The message of `cause` names its subject. OK is not a problem.
  void Add(Problem kind, const absl::Status& cause);

  // Warns of each kind: its count, its consequence, and its first kMaxShown cases.
  void Report() const;

  // OK unless a row is unreadable. The error counts those rows and names the first.
  absl::Status Failure() const;

 private:
  struct Cases {
    int count = 0;
    std::vector<std::string> shown;
  };

  std::map<Problem, Cases> kinds_;
};

}  // namespace symbio
