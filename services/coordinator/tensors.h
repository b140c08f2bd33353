// The Open Inference Protocol's tensors, in their raw form: little-endian, with each element of a
// BYTES tensor after its length in four bytes.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/status.h"
#include "inference/inference.pb.h"

namespace symbio {

// The elements of the request's input number `index`, from its raw form or else its `contents`.
// Both check the datatype, and the count against the shape.
absl::StatusOr<std::vector<std::string_view>> TextsOf(const inference::ModelInferRequest& request,
                                                      int index);
absl::StatusOr<std::vector<double>> NumbersOf(const inference::ModelInferRequest& request,
                                              int index);

absl::StatusOr<std::vector<std::string_view>> UnpackTexts(std::string_view raw);
// For BOOL, INT32, INT64, FP32 and FP64.
absl::StatusOr<std::vector<double>> UnpackNumbers(std::string_view datatype, std::string_view raw);

template <typename Number>
void Pack(Number number, std::string& raw) {
  raw.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void PackText(std::string_view text, std::string& raw);

}  // namespace symbio
