#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/status.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

// The preset "default" or "paper".
absl::StatusOr<v1::Settings> ProfileSettings(std::string_view profile);

// Applies "PATH=VALUE", as in "detector.parts=8" or "classifier.costs=1,10".
absl::Status Override(std::string_view assignment, v1::Settings& settings);

// Every setting, as the assignment that Override would take.
std::vector<std::string> Assignments(const google::protobuf::Message& settings);

// Checks any of the settings messages against the ranges that settings.proto gives its fields.
// An error names the field, its range and its value.
absl::Status CheckRanges(const google::protobuf::Message& settings);

// Checks the ranges, and that the settings fit together.
absl::Status Validate(const v1::Settings& settings);

}  // namespace symbio
