#pragma once

#include <exception>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

// Returns from the calling function if `expression`, an absl::Status, is not OK.
#define RETURN_IF_ERROR(expression) \
  if (absl::Status failure = (expression); !failure.ok()) return failure

// Moves the value of `expression`, an absl::StatusOr, into `target`, or returns its error.
#define ASSIGN_OR_RETURN(target, expression) \
  SYMBIO_ASSIGN_OR_RETURN(SYMBIO_JOIN(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SYMBIO_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                               \
  if (!result.ok()) return result.status();                 \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define SYMBIO_JOIN(a, b) SYMBIO_JOIN_TOKENS(a, b)
#define SYMBIO_JOIN_TOKENS(a, b) a##b

namespace symbio {

template <typename... Pieces>
absl::Status InvalidArgument(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

// Puts "`subject`: " before the message of an error. OK stays OK.
inline absl::Status About(std::string_view subject, const absl::Status& status) {
  return {status.code(), absl::StrCat(subject, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> About(std::string_view subject, absl::StatusOr<T> result) {
  if (!result.ok()) return About(subject, result.status());
  return result;
}

// Calls `function`, which returns a status or a StatusOr. An exception from a library, as when
// memory runs out, becomes its error.
template <typename Function>
auto Guarded(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace symbio
