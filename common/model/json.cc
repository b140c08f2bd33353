#include "common/model/json.h"

#include <google/protobuf/util/json_util.h>

namespace symbio {

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message, bool indent) {
  std::string json;
  RETURN_IF_ERROR(
      google::protobuf::util::MessageToJsonString(message, &json,
                                                  {.add_whitespace = indent,
                                                   .always_print_fields_with_no_presence = true,
                                                   .preserve_proto_field_names = true}));
  return json;
}

}  // namespace symbio
