#include "services/coordinator/request_fields.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/lines.h"
#include "common/base/text.h"
#include "common/image/geometry.h"

namespace symbio {
namespace {

constexpr size_t kMaxQuotedBytes = 100;

absl::Status Takes(std::string_view name, std::string_view what, std::string_view value) {
  return InvalidArgument(name, " takes ", what, ", not '", Shortened(value, kMaxQuotedBytes), "'");
}

auto Items(std::string_view list) {
  return absl::StrSplit(list, absl::ByAnyChar(", ;[]()"), absl::SkipEmpty());
}

template <size_t kCount>
bool ParseNumbers(std::string_view text, std::array<double, kCount>& numbers) {
  size_t count = 0;
  for (const std::string_view item : Items(text)) {
    if (count == kCount || !absl::SimpleAtod(item, &numbers[count])) return false;
    ++count;
  }
  return count == kCount;
}

absl::Status AddBox(std::string_view text, v1::ClassifyRequest& request) {
  std::array<double, 4> box{};
  if (!ParseNumbers(text, box)) return Takes("box", "four numbers, X,Y,W,H", text);
  ToMessage(Box(box[0], box[1], box[2], box[3]), *request.add_boxes());
  return absl::OkStatus();
}

absl::Status AddPart(std::string_view text, v1::ClassifyRequest& request) {
  std::array<double, 3> part{};
  if (!ParseNumbers(text, part)) return Takes("part", "three numbers, INDEX,X,Y", text);
  if (request.boxes_size() != 1 || part[0] != cv::saturate_cast<int16_t>(part[0])) {
    return InvalidArgument("part needs one box, and a whole number as INDEX");
  }
  v1::PartPosition& position = *request.add_part_positions();
  position.set_part(static_cast<int>(part[0]));
  position.set_x(part[1]);
  position.set_y(part[2]);
  return absl::OkStatus();
}

absl::Status AddExtras(std::string_view text, v1::Extras& extras) {
  for (const std::string_view item : Items(text)) {
    const std::string name = absl::AsciiStrToLower(item);
    if (const auto* field = v1::Extras::descriptor()->FindFieldByName(name)) {
      v1::Extras::GetReflection()->SetBool(&extras, field, true);
    } else if (name != "none") {
      return Takes("extras", "none, or any of mask, parts, signature, contributions and preview",
                   item);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SetRequestField(std::string_view name, std::string_view value,
                             v1::ClassifyRequest& request) {
  const std::string field = absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"-", "_"}});
  if (field == "box") return AddBox(value, request);
  if (field == "part") return AddPart(value, request);
  if (field == "extras") return AddExtras(value, *request.mutable_extras());
  if (field == "model" || field == "label") {
    RETURN_IF_ERROR(About(field, CheckUtf8(value)));
    *(field == "model" ? request.mutable_model() : request.add_labels()) = value;
  } else if (field == "top_k") {
    int count = 0;
    if (!absl::SimpleAtoi(value, &count)) return Takes(field, "a whole number", value);
    request.set_top_k(count);
  } else if (field == "min_confidence") {
    float least = 0;
    if (!absl::SimpleAtof(value, &least)) return Takes(field, "a number", value);
    request.set_min_confidence(least);
  } else {
    return InvalidArgument("there is no field '", Shortened(name, kMaxQuotedBytes),
                           "'; beside the image there are box, part, model, top_k, label, "
                           "min_confidence and extras");
  }
  return absl::OkStatus();
}

}  // namespace symbio
