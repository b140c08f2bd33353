#include "services/coordinator/inference_json.h"

#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "common/server/http_call.h"
#include "common/server/parsing.h"
#include "services/coordinator/tensors.h"

namespace symbio {
namespace {

using inference::ModelInferRequest;
using Json = nlohmann::json;
using Parameters = google::protobuf::Map<std::string, inference::InferParameter>;

// The member `key` of an object, or null.
const Json& Member(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object[key] : none;
}

void ReadParameters(const Json& owner, Parameters& parameters) {
  for (const auto& [name, value] : Member(owner, "parameters").items()) {
    if (value.is_boolean()) parameters[name].set_bool_param(value);
    if (value.is_number()) parameters[name].set_double_param(value);
    if (value.is_string()) parameters[name].set_string_param(value.get<std::string>());
  }
}

// `data` may be flat, or nested like the tensor's shape.
absl::Status ReadData(const Json& data, ModelInferRequest::InferInputTensor& input) {
  inference::InferTensorContents& contents = *input.mutable_contents();
  for (std::vector<const Json*> left = {&data}; !left.empty();) {
    const Json& value = *left.back();
    left.pop_back();
    if (value.is_array()) {
      for (auto item = value.rbegin(); item != value.rend(); ++item) left.push_back(&*item);
    } else if (input.datatype() != "BYTES") {
      contents.add_fp64_contents(value.get<double>());
    } else if (input.name() != "image") {
      contents.add_bytes_contents(value.get<std::string>());
    } else if (!absl::Base64Unescape(value.get_ref<const std::string&>(),
                                     contents.add_bytes_contents())) {
      return InvalidArgument("an image in JSON must be base64");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<ModelInferRequest> RequestFrom(const Json& json, std::string_view binary) {
  ModelInferRequest request;
  if (const Json& id = Member(json, "id"); !id.is_null()) request.set_id(id.get<std::string>());
  ReadParameters(json, *request.mutable_parameters());
  for (const Json& given : json.at("inputs")) {
    ModelInferRequest::InferInputTensor& input = *request.add_inputs();
    input.set_name(given.at("name").get<std::string>());
    input.set_datatype(given.at("datatype").get<std::string>());
    for (const Json& side : given.at("shape")) {
      input.add_shape(side.is_number_integer() ? side.get<int64_t>() : -1);
    }
    const Json& stated = Member(Member(given, "parameters"), "binary_data_size");
    const uint64_t size = stated.is_number_unsigned() ? stated.get<uint64_t>() : 0;
    if (size > binary.size()) return InvalidArgument("binary_data_size runs past the body's end");
    request.add_raw_input_contents(binary.substr(0, size));
    binary.remove_prefix(size);
    if (stated.is_null()) RETURN_IF_ERROR(ReadData(given.at("data"), input));
  }
  if (!binary.empty()) return InvalidArgument("the body goes on past its inputs' binary_data_size");
  for (const Json& given : Member(json, "outputs")) {
    ModelInferRequest::InferRequestedOutputTensor& output = *request.add_outputs();
    output.set_name(given.at("name").get<std::string>());
    ReadParameters(given, *output.mutable_parameters());
  }
  return request;
}

bool WantsBinary(const ModelInferRequest& request, const std::string& name) {
  for (const auto& output : request.outputs()) {
    const auto own = output.parameters().find("binary_data");
    if (output.name() == name && own != output.parameters().end()) return own->second.bool_param();
  }
  const auto all = request.parameters().find("binary_data_output");
  return all != request.parameters().end() && all->second.bool_param();
}

absl::StatusOr<Json> DataOf(const std::string& datatype, std::string_view raw) {
  if (datatype == "BYTES") {
    ASSIGN_OR_RETURN(const auto texts, UnpackTexts(raw));
    return Json(texts);
  }
  ASSIGN_OR_RETURN(const std::vector<double> numbers, UnpackNumbers(datatype, raw));
  if (datatype == "BOOL") return Json(std::vector<bool>(numbers.begin(), numbers.end()));
  return datatype == "INT32" ? Json(std::vector<int>(numbers.begin(), numbers.end()))
                             : Json(numbers);
}

template <typename Tensor>
Json Described(const Tensor& tensor) {
  return {{"name", tensor.name()}, {"datatype", tensor.datatype()}, {"shape", tensor.shape()}};
}

std::string Text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

absl::StatusOr<ModelInferRequest> InferRequestFromJson(std::string_view body,
                                                       std::string_view json_length) {
  size_t length = body.size();
  if (!json_length.empty() && (!absl::SimpleAtoi(json_length, &length) || length > body.size())) {
    return InvalidArgument(kJsonLengthHeader, " must be a length within the body's");
  }
  RETURN_IF_ERROR(CheckJsonValues(body.substr(0, length)));
  try {
    return RequestFrom(Json::parse(body.substr(0, length)), body.substr(length));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // As in "[json.exception.KIND.ID] CAUSE".
    return InvalidArgument("the JSON is not an inference request:",
                           cause.substr(cause.find(']') + 1));
  }
}

absl::StatusOr<HttpResponse> InferResponseToJson(const ModelInferRequest& request,
                                                 const inference::ModelInferResponse& response) {
  Json json = {{"model_name", response.model_name()},
               {"model_version", response.model_version()},
               {"id", response.id()}};
  std::string binary;
  for (int i = 0; i < response.outputs_size(); ++i) {
    const std::string& raw = response.raw_output_contents(i);
    Json& output = json["outputs"].emplace_back(Described(response.outputs(i)));
    if (WantsBinary(request, response.outputs(i).name())) {
      output["parameters"]["binary_data_size"] = raw.size();
      binary += raw;
    } else {
      ASSIGN_OR_RETURN(output["data"], DataOf(response.outputs(i).datatype(), raw));
    }
  }
  const std::string text = Text(json);
  if (binary.empty()) return HttpResponse{.body = text};
  return HttpResponse{.type = "application/octet-stream",
                      .body = text + binary,
                      .headers = {{kJsonLengthHeader, absl::StrCat(text.size())}}};
}

HttpResponse MetadataToJson(const inference::ModelMetadataResponse& metadata) {
  Json json = {{"name", metadata.name()},
               {"versions", metadata.versions()},
               {"platform", metadata.platform()}};
  for (const auto& input : metadata.inputs()) json["inputs"].push_back(Described(input));
  for (const auto& output : metadata.outputs()) json["outputs"].push_back(Described(output));
  return {.body = Text(json)};
}

HttpResponse ReadinessToJson(bool ready, std::string_view model) {
  Json json = {{"ready", ready}};
  if (!model.empty()) json["name"] = model;
  return {.status = ready ? 200 : 400, .body = Text(json)};  // The protocol says no with any 4xx.
}

HttpResponse InferenceError(const absl::Status& status) {
  HttpResponse response = HttpError(status);
  response.body = Text({{"error", ToGrpc(status).error_message()}});
  return response;
}

}  // namespace symbio
