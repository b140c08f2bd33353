#include "services/coordinator/tensors.h"

#include <bit>
#include <cmath>

#include "absl/strings/str_join.h"
#include "common/server/parsing.h"

namespace symbio {
namespace {

static_assert(std::endian::native == std::endian::little);

using Input = inference::ModelInferRequest::InferInputTensor;

template <typename Number>
absl::StatusOr<std::vector<double>> Unpack(std::string_view raw) {
  if (raw.size() % sizeof(Number) != 0) return InvalidArgument("its data ends inside a number");
  RETURN_IF_ERROR(CheckValues(raw.size() / sizeof(Number)));
  std::vector<double> numbers;
  for (; !raw.empty(); raw.remove_prefix(sizeof(Number))) {
    Number number{};
    raw.copy(reinterpret_cast<char*>(&number), sizeof number);
    numbers.push_back(number);
  }
  return numbers;
}

std::string_view RawOf(const inference::ModelInferRequest& request, int index) {
  return index < request.raw_input_contents_size() ? request.raw_input_contents(index)
                                                   : std::string_view();
}

absl::Status CheckShape(const Input& input, size_t count) {
  double product = 1;
  for (const int64_t side : input.shape()) product *= side < 0 ? NAN : side;
  if (product == count) return absl::OkStatus();
  return InvalidArgument("its ", count, " elements do not fill the shape [",
                         absl::StrJoin(input.shape(), ", "), "]");
}

}  // namespace

absl::StatusOr<std::vector<std::string_view>> UnpackTexts(std::string_view raw) {
  std::vector<std::string_view> texts;
  while (!raw.empty()) {
    uint32_t length = 0;
    raw.copy(reinterpret_cast<char*>(&length), sizeof length);
    if (raw.size() < sizeof length + length) {
      return InvalidArgument("each element must follow its length, in four bytes");
    }
    texts.push_back(raw.substr(sizeof length, length));
    raw.remove_prefix(sizeof length + length);
    RETURN_IF_ERROR(CheckValues(texts.size()));
  }
  return texts;
}

absl::StatusOr<std::vector<double>> UnpackNumbers(std::string_view datatype, std::string_view raw) {
  if (datatype == "BOOL") return Unpack<uint8_t>(raw);
  if (datatype == "INT32") return Unpack<int32_t>(raw);
  if (datatype == "INT64") return Unpack<int64_t>(raw);
  if (datatype == "FP32") return Unpack<float>(raw);
  if (datatype == "FP64") return Unpack<double>(raw);
  return InvalidArgument("its datatype must be FP32, FP64, INT32 or INT64, not '", datatype, "'");
}

absl::StatusOr<std::vector<std::string_view>> TextsOf(const inference::ModelInferRequest& request,
                                                      int index) {
  const Input& input = request.inputs(index);
  if (input.datatype() != "BYTES") {
    return InvalidArgument("its datatype must be BYTES, not '", input.datatype(), "'");
  }
  ASSIGN_OR_RETURN(std::vector<std::string_view> texts, UnpackTexts(RawOf(request, index)));
  for (const std::string& text : input.contents().bytes_contents()) texts.emplace_back(text);
  RETURN_IF_ERROR(CheckShape(input, texts.size()));
  return texts;
}

absl::StatusOr<std::vector<double>> NumbersOf(const inference::ModelInferRequest& request,
                                              int index) {
  const Input& input = request.inputs(index);
  ASSIGN_OR_RETURN(std::vector<double> numbers,
                   UnpackNumbers(input.datatype(), RawOf(request, index)));
  const auto add = [&](const auto& listed) {
    numbers.insert(numbers.end(), listed.begin(), listed.end());
  };
  add(input.contents().int_contents());
  add(input.contents().int64_contents());
  add(input.contents().fp32_contents());
  add(input.contents().fp64_contents());
  RETURN_IF_ERROR(CheckShape(input, numbers.size()));
  return numbers;
}

void PackText(std::string_view text, std::string& raw) {
  Pack<uint32_t>(text.size(), raw);
  raw += text;
}

}  // namespace symbio
