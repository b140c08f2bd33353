#include "common/server/parsing.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/impl/proto_utils.h>

#include <algorithm>

#include "common/base/status.h"
#include "common/server/call.h"

namespace symbio {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

constexpr int64_t kMaxValues = 1'000'000;

// Stops past the limit. Returns false if `input` is not a message. `type` must not contain itself.
// NOLINTNEXTLINE(misc-no-recursion)
bool CountValues(const Descriptor& type, CodedInputStream& input, int64_t& count) {
  for (uint32_t tag = input.ReadTag(); tag != 0 && ++count <= kMaxValues; tag = input.ReadTag()) {
    const WireFormatLite::WireType wire = WireFormatLite::GetTagWireType(tag);
    if (wire != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      if (wire == WireFormatLite::WIRETYPE_START_GROUP || !WireFormatLite::SkipField(&input, tag))
        return false;
      continue;
    }
    const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    int length = 0;
    if (!input.ReadVarintSizeAsInt(&length)) return false;
    if (field != nullptr && field->message_type() != nullptr) {
      const CodedInputStream::Limit outer = input.PushLimit(length);
      if (!CountValues(*field->message_type(), input, count)) return false;
      input.PopLimit(outer);
    } else {
      if (field != nullptr && field->is_packable()) count += length;
      if (!input.Skip(length)) return false;
    }
  }
  return true;
}

}  // namespace

absl::Status CheckValues(int64_t count) {
  if (count <= kMaxValues) return absl::OkStatus();
  return InvalidArgument("the request is past the limit of ", kMaxValues,
                         " values, such as boxes or labels");
}

absl::Status ParseMessage(const grpc::ByteBuffer& bytes, Message& message) {
  grpc::ByteBuffer shared = bytes;
  int64_t count = 0;
  bool valid = shared.Valid();
  if (valid) {
    grpc::ProtoBufferReader reader(&shared);
    CodedInputStream input(&reader);
    valid = CountValues(*message.GetDescriptor(), input, count);
  }
  RETURN_IF_ERROR(CheckValues(count));
  if (valid && grpc::SerializationTraits<Message>::Deserialize(&shared, &message).ok()) {
    return absl::OkStatus();
  }
  return InvalidArgument("the message is not a ", message.GetDescriptor()->name());
}

absl::Status CheckJsonValues(std::string_view json) {
  return CheckValues(std::ranges::count_if(
      json, [](char letter) { return letter == ',' || letter == '[' || letter == '{'; }));
}

absl::Status ParseJson(std::string_view json, Message& message) {
  RETURN_IF_ERROR(CheckJsonValues(json));
  const absl::Status status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (status.ok()) return absl::OkStatus();
  return InvalidArgument("the JSON is not a ", message.GetDescriptor()->name(), ": ",
                         status.message());
}

absl::Status Serialize(const Message& message, grpc::ByteBuffer& bytes) {
  bool owned = false;
  bytes.Clear();
  return FromGrpc(grpc::SerializationTraits<Message>::Serialize(message, &bytes, &owned));
}

}  // namespace symbio
