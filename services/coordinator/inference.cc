#include "services/coordinator/inference.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/limits.h"
#include "common/image/geometry.h"
#include "common/model/json.h"
#include "services/coordinator/request_fields.h"
#include "services/coordinator/tensors.h"

namespace symbio {
namespace {

using inference::InferParameter;
using inference::ModelInferRequest;
using inference::ModelInferResponse;

constexpr int kAny = -1;
constexpr int kBoxNumbers = 4;

// An output with a row for each object.
struct ObjectOutput {
  std::string_view name;
  std::string_view datatype;
  int columns;  // 0 for a vector, and kAny for one to each prediction.
  void (*pack)(int image, const v1::Object& object, std::string& raw);
};

constexpr auto kObjectOutputs = std::to_array<ObjectOutput>({
    {"label", "BYTES", kAny,
     [](int, const v1::Object& object, std::string& raw) {
       for (const v1::Prediction& prediction : object.predictions())
         PackText(prediction.label(), raw);
     }},
    {"probability", "FP32", kAny,
     [](int, const v1::Object& object, std::string& raw) {
       for (const v1::Prediction& prediction : object.predictions())
         Pack(prediction.probability(), raw);
     }},
    {"confidence", "FP32", 0,
     [](int, const v1::Object& object, std::string& raw) { Pack(object.confidence(), raw); }},
    {"unknown", "BOOL", 0,
     [](int, const v1::Object& object, std::string& raw) { Pack(object.unknown(), raw); }},
    {"box", "FP32", kBoxNumbers,
     [](int, const v1::Object& object, std::string& raw) {
       const v1::Box& box = object.box();
       for (const double number : {box.x(), box.y(), box.width(), box.height()})
         Pack<float>(number, raw);
     }},
    {"image_index", "INT32", 0,
     [](int image, const v1::Object&, std::string& raw) { Pack<int32_t>(image, raw); }},
});

// The one output with an element for each image.
constexpr std::string_view kWholeResponse = "response";

template <typename Tensor>
void Describe(std::string_view name, std::string_view datatype, int rows, int columns,
              Tensor& tensor) {
  tensor.set_name(name);
  tensor.set_datatype(datatype);
  tensor.add_shape(rows);
  if (columns != 0) tensor.add_shape(columns);
}

absl::StatusOr<std::shared_ptr<const ServedModel>> FindModel(const Api& api,
                                                             const std::string& name,
                                                             const std::string& version) {
  return api.models().Find(version.empty() ? name : absl::StrCat(name, "@", version));
}

std::string TextOf(const InferParameter& parameter) {
  switch (parameter.parameter_choice_case()) {
    case InferParameter::kBoolParam:
      return parameter.bool_param() ? "true" : "false";
    case InferParameter::kInt64Param:
      return absl::StrCat(parameter.int64_param());
    case InferParameter::kUint64Param:
      return absl::StrCat(parameter.uint64_param());
    case InferParameter::kDoubleParam:
      return absl::StrFormat("%.17g", parameter.double_param());
    default:
      return parameter.string_param();
  }
}

struct Inputs {
  std::vector<std::string_view> images;
  std::vector<double> boxes;
  v1::ClassifyRequest options;  // What the images share.
};

absl::Status ReadInput(const ModelInferRequest& request, int index, Inputs& inputs) {
  const ModelInferRequest::InferInputTensor& input = request.inputs(index);
  if (input.name() == "image") {
    ASSIGN_OR_RETURN(inputs.images, TextsOf(request, index));
  } else if (input.name() == "boxes") {
    ASSIGN_OR_RETURN(inputs.boxes, NumbersOf(request, index));
    if (!inputs.boxes.empty() &&
        (input.shape().empty() || *input.shape().rbegin() != kBoxNumbers)) {
      return InvalidArgument("its shape must end in 4, for x, y, width and height");
    }
  } else if (input.name() == "labels") {
    ASSIGN_OR_RETURN(const auto labels, TextsOf(request, index));
    for (const std::string_view label : labels)
      RETURN_IF_ERROR(SetRequestField("label", label, inputs.options));
  } else {
    return InvalidArgument("there is no such input; there are image, boxes and labels");
  }
  return absl::OkStatus();
}

absl::StatusOr<Inputs> InputsOf(const ModelInferRequest& request) {
  if (!request.raw_input_contents().empty() &&
      request.raw_input_contents_size() != request.inputs_size()) {
    return InvalidArgument("raw_input_contents must have one entry for each input");
  }
  Inputs inputs;
  std::set<std::string_view> seen;
  for (int i = 0; i < request.inputs_size(); ++i) {
    const std::string& name = request.inputs(i).name();
    RETURN_IF_ERROR(About("input '" + name + "'", seen.insert(name).second
                                                      ? ReadInput(request, i, inputs)
                                                      : InvalidArgument("it is given twice")));
  }
  // Clients and proxies add parameters of their own, so the rest are passed over.
  for (const char* name : {"top_k", "min_confidence", "extras"}) {
    if (const auto found = request.parameters().find(name); found != request.parameters().end()) {
      RETURN_IF_ERROR(SetRequestField(name, TextOf(found->second), inputs.options));
    }
  }
  const size_t images = inputs.images.size();
  const size_t boxes = inputs.boxes.size() / kBoxNumbers;
  if (images == 0) return InvalidArgument("the input 'image' must hold an image file's bytes");
  if (images > 1 && boxes > 0 && boxes != images) {
    return InvalidArgument(images, " images need one box each, or none, not ", boxes);
  }
  RETURN_IF_ERROR(About("each image counts as a box", Limits::Get().CheckBoxes(images)));
  RETURN_IF_ERROR(Limits::Get().CheckBoxes(boxes));
  return inputs;
}

absl::StatusOr<std::vector<std::string_view>> WantedOutputs(const ModelInferRequest& request) {
  std::vector<std::string_view> all(kObjectOutputs.size() + 1, kWholeResponse);
  std::ranges::transform(kObjectOutputs, all.begin(), &ObjectOutput::name);
  std::vector<std::string_view> wanted;
  for (const auto& output : request.outputs()) {
    if (std::ranges::count(all, output.name()) == 0) {
      return InvalidArgument("there is no output '", output.name(), "'; there are ",
                             absl::StrJoin(all, ", "));
    }
    if (std::ranges::count(wanted, output.name()) == 0) wanted.emplace_back(output.name());
  }
  return wanted.empty() ? all : wanted;
}

absl::Status AddOutput(std::string_view name, std::span<const v1::ClassifyResponse> answers,
                       ModelInferResponse& response) {
  std::string& raw = *response.add_raw_output_contents();
  if (name == kWholeResponse) {
    for (const v1::ClassifyResponse& answer : answers) {
      ASSIGN_OR_RETURN(const std::string json, ToJson(answer));
      PackText(json, raw);
    }
    Describe(name, "BYTES", answers.size(), 0, *response.add_outputs());
    return absl::OkStatus();
  }
  const ObjectOutput& output = *std::ranges::find(kObjectOutputs, name, &ObjectOutput::name);
  int rows = 0;
  int predictions = 0;
  for (int image = 0; image < answers.size(); ++image) {
    for (const v1::Object& object : answers[image].objects()) {
      output.pack(image, object, raw);
      predictions = object.predictions_size();
      ++rows;
    }
  }
  Describe(name, output.datatype, rows, output.columns == kAny ? predictions : output.columns,
           *response.add_outputs());
  return absl::OkStatus();
}

}  // namespace

inference::ServerMetadataResponse ServerMetadata() {
  inference::ServerMetadataResponse metadata;
  metadata.set_name("symbio");
  metadata.set_version(SYMBIO_VERSION);
  metadata.add_extensions("binary_tensor_data");
  return metadata;
}

absl::StatusOr<inference::ModelMetadataResponse> ModelMetadata(const Api& api,
                                                               const std::string& name,
                                                               const std::string& version) {
  ASSIGN_OR_RETURN(const auto model, FindModel(api, name, version));
  inference::ModelMetadataResponse metadata;
  metadata.set_name(model->version.name());
  metadata.add_versions(absl::StrCat(model->version.version()));
  metadata.set_platform("symbio");
  Describe("image", "BYTES", kAny, 0, *metadata.add_inputs());
  Describe("boxes", "FP32", kAny, kBoxNumbers, *metadata.add_inputs());
  Describe("labels", "BYTES", kAny, 0, *metadata.add_inputs());
  for (const ObjectOutput& output : kObjectOutputs) {
    Describe(output.name, output.datatype, kAny, output.columns, *metadata.add_outputs());
  }
  Describe(kWholeResponse, "BYTES", kAny, 0, *metadata.add_outputs());
  return metadata;
}

absl::StatusOr<ModelInferResponse> Infer(const Api& api, Call& call,
                                         const ModelInferRequest& request) {
  ASSIGN_OR_RETURN(const auto model, FindModel(api, request.model_name(), request.model_version()));
  ASSIGN_OR_RETURN(const std::vector<std::string_view> wanted, WantedOutputs(request));
  ASSIGN_OR_RETURN(const Inputs inputs, InputsOf(request));
  const int images = inputs.images.size();
  std::span<const double> boxes = inputs.boxes;
  std::vector<v1::ClassifyResponse> answers;
  for (int i = 0; i < images; ++i) {
    v1::ClassifyRequest single = inputs.options;
    single.set_image(inputs.images[i]);
    for (; !boxes.empty() && (images == 1 || single.boxes().empty());
         boxes = boxes.subspan(kBoxNumbers)) {
      ToMessage(Box(boxes[0], boxes[1], boxes[2], boxes[3]), *single.add_boxes());
    }
    ASSIGN_OR_RETURN(answers.emplace_back(),
                     About(absl::StrCat("image ", i), Api::Classify(call, *model, single)));
  }
  ModelInferResponse response;
  response.set_model_name(model->version.name());
  response.set_model_version(absl::StrCat(model->version.version()));
  response.set_id(request.id());
  for (const std::string_view name : wanted) RETURN_IF_ERROR(AddOutput(name, answers, response));
  return response;
}

}  // namespace symbio
