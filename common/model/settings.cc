#include "common/model/settings.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/lines.h"

namespace symbio {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::TextFormat;

constexpr std::string_view kPaperProfile = R"pb(
  crop { box_side_px: 300 margin_px: 50 }
  detector {
    components: 1
    parts: 4
    root_cells: 64
    part_side_cells: 6
    cell_size_px: 8
    levels_per_octave: 8
    min_overlap: 0.7
    alpha: 0.3
    max_positives: 1500
    max_negative_photos: 300
    latent_rounds: 3
    cost: 0.002
    min_deformation: 0.01
  }
  segmenter { beta: 3 smoothness: 25 gaussians: 5 colour_bits: 6 coarsening: 1 }
  fit { max_rounds: 5 tolerance: 0.002 parts_weight: 1 }
  encoder {
    sift {
      gaussians: 128
      dimensions: 80
      cell_sizes_px: [ 4, 6, 8, 10 ]
      step_px: 3
      min_posterior: 0.01
      weight: 1
    }
    colour {
      gaussians: 0
      dimensions: 48
      cell_sizes_px: [ 4, 8 ]
      step_px: 4
      min_posterior: 0.01
      weight: 1
    }
    lab { words: 512 colour_bits: 5 weight: 1 max_pooling: true }
    parts_share: 1
    vocabulary_samples: 100000
  }
  classifier {
    mirror: true
    costs: [ 0.5, 4, 32 ]
    folds: 3
    max_gram_rows: 16384
    unknown_share: 0.08
  }
  finder { passes: 3 trees: 100 max_photos: 1500 discovery_rounds: 2 }
  search {}
  test_fraction: 0.2
)pb";

// Where the default profile departs from the paper's.
constexpr std::string_view kDefaultDepartures[] = {
    "detector.cell_size_px=6",
    "detector.levels_per_octave=5",
    "segmenter.coarsening=4",
    "segmenter.colour_bits=5",
    "fit.max_rounds=2",
    "fit.part_margin=0.15",
    "fit.mask_margin_px=6",
    "fit.mask_parts=true",
    "encoder.parts_share=2",
    "encoder.sift.cell_sizes_px=4,8",
    "encoder.sift.step_px=4",
    "encoder.sift.dimensions=64",
    "encoder.sift.position=true",
    "encoder.sift.gaussian_norm=0.5",
    "encoder.colour.gaussians=128",
    "encoder.colour.dimensions=32",
    "encoder.colour.cell_sizes_px=2,4",
    "encoder.colour.whiten=true",
    "encoder.colour.position=true",
    "encoder.colour.gaussian_norm=1",
    "encoder.lab.weight=0.6",
    "classifier.loss=squared",
    "classifier.costs=2,16",
    "classifier.found_boxes=true",
    "classifier.max_gram_rows=24576",
};

std::string FieldNames(const google::protobuf::Descriptor& type) {
  std::string names;
  for (int i = 0; i < type.field_count(); ++i) {
    absl::StrAppend(&names, i > 0 ? ", " : "", type.field(i)->name());
  }
  return names;
}

// What `field` takes, for messages.
std::string Choices(const FieldDescriptor* field) {
  if (field->enum_type() == nullptr) return absl::StrCat(field->type_name(), " values");
  std::string names = "one of ";
  for (int i = 0; i < field->enum_type()->value_count(); ++i) {
    absl::StrAppend(&names, i > 0 ? ", " : "", field->enum_type()->value(i)->name());
  }
  return absl::AsciiStrToLower(names);
}

// Sets a field, or adds to a list. Returns false if `text` is not one of its values.
bool Parse(std::string_view text, const FieldDescriptor* field, Message& message) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_BOOL) {
    bool flag = false;
    if (!absl::SimpleAtob(text, &flag)) return false;
    access.SetBool(&message, field, flag);
  } else if (field->enum_type() != nullptr) {
    const auto* value = field->enum_type()->FindValueByName(absl::AsciiStrToUpper(text));
    if (value == nullptr) return false;
    access.SetEnum(&message, field, value);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    if (!CheckUtf8(text).ok()) return false;
    access.AddString(&message, field, std::string(absl::StripAsciiWhitespace(text)));
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    int number = 0;
    if (!absl::SimpleAtoi(text, &number)) return false;
    field->is_repeated() ? access.AddInt32(&message, field, number)
                         : access.SetInt32(&message, field, number);
  } else {
    float number = 0;
    if (!absl::SimpleAtof(text, &number)) return false;
    field->is_repeated() ? access.AddFloat(&message, field, number)
                         : access.SetFloat(&message, field, number);
  }
  return true;
}

std::vector<float> Numbers(const Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  const bool whole = field->cpp_type() == FieldDescriptor::CPPTYPE_INT32;
  if (!field->is_repeated()) {
    return {whole ? access.GetInt32(message, field) : access.GetFloat(message, field)};
  }
  std::vector<float> numbers(access.FieldSize(message, field));
  for (int i = 0; i < numbers.size(); ++i) {
    numbers[i] = whole ? access.GetRepeatedInt32(message, field, i)
                       : access.GetRepeatedFloat(message, field, i);
  }
  return numbers;
}

std::string ValueText(const Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      return access.GetBool(message, field) ? "true" : "false";
    case FieldDescriptor::CPPTYPE_ENUM:
      return absl::AsciiStrToLower(access.GetEnum(message, field)->name());
    case FieldDescriptor::CPPTYPE_STRING:
      return absl::StrJoin(access.GetRepeatedFieldRef<std::string>(message, field), ",");
    default:
      return absl::StrJoin(Numbers(message, field), ",");
  }
}

absl::Status CheckRanges(const Message& settings, const std::string& prefix) {
  constexpr int kMaxListLength = 16;
  const google::protobuf::Descriptor& type = *settings.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    const std::string name = absl::StrCat(prefix, field->name());
    if (field->message_type() != nullptr) {
      RETURN_IF_ERROR(
          CheckRanges(settings.GetReflection()->GetMessage(settings, field), name + "."));
    }
    if (!field->options().HasExtension(v1::range)) continue;
    const v1::Range& range = field->options().GetExtension(v1::range);
    const std::vector<float> numbers = Numbers(settings, field);
    if ((numbers.empty() && !range.may_be_empty()) || numbers.size() > kMaxListLength) {
      return InvalidArgument(name, " must list 1 to ", kMaxListLength, " numbers");
    }
    for (const float number : numbers) {
      if (number >= range.min() && number <= range.max()) continue;
      return InvalidArgument(name, " must be in [", range.min(), ", ", range.max(), "], not ",
                             number);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Settings> ProfileSettings(std::string_view profile) {
  v1::Settings settings;
  ABSL_CHECK(TextFormat::ParseFromString(kPaperProfile, &settings));
  if (profile == "default") {
    for (const std::string_view departure : kDefaultDepartures) {
      RETURN_IF_ERROR(Override(departure, settings));
    }
  } else if (profile != "paper") {
    return InvalidArgument("there is no profile '", profile, "'; choose default or paper");
  }
  return settings;
}

absl::Status Override(std::string_view assignment, v1::Settings& settings) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    return InvalidArgument("a setting is written KEY=VALUE, not '", assignment, "'");
  }
  const std::string path =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(assignment.substr(0, equals)));
  Message* message = &settings;
  const FieldDescriptor* field = nullptr;
  for (const std::string_view name : absl::StrSplit(path, '.')) {
    if (field != nullptr && field->message_type() != nullptr) {
      message = message->GetReflection()->MutableMessage(message, field);
    } else if (field != nullptr) {
      return InvalidArgument("there is no setting '", path, "'");
    }
    field = message->GetDescriptor()->FindFieldByName(name);
    if (field == nullptr) {
      return InvalidArgument("there is no setting '", path, "'; in place of '", name,
                             "' choose from ", FieldNames(*message->GetDescriptor()));
    }
  }
  if (field->message_type() != nullptr) {
    return InvalidArgument("'", path, "' is a group; add one of ",
                           FieldNames(*field->message_type()));
  }
  const std::string_view value = assignment.substr(equals + 1);
  std::vector<std::string_view> items = {absl::StripAsciiWhitespace(value)};
  if (field->is_repeated()) {
    const bool words = field->cpp_type() == FieldDescriptor::CPPTYPE_STRING;
    items = absl::StrSplit(value, absl::ByAnyChar(words ? "[]," : "[], "), absl::SkipWhitespace());
  }
  message->GetReflection()->ClearField(message, field);
  for (const std::string_view item : items) {
    if (!Parse(item, field, *message)) {
      return InvalidArgument(path, " takes ", Choices(field), ", not '", item, "'");
    }
  }
  return absl::OkStatus();
}

std::vector<std::string> Assignments(const Message& settings) {
  const google::protobuf::Reflection& access = *settings.GetReflection();
  std::vector<std::string> assignments;
  for (int i = 0; i < settings.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = settings.GetDescriptor()->field(i);
    if (field->message_type() != nullptr) {
      for (const std::string& inner : Assignments(access.GetMessage(settings, field))) {
        assignments.push_back(absl::StrCat(field->name(), ".", inner));
      }
    } else {
      assignments.push_back(absl::StrCat(field->name(), "=", ValueText(settings, field)));
    }
  }
  return assignments;
}

absl::Status CheckRanges(const Message& settings) { return CheckRanges(settings, ""); }

absl::Status Validate(const v1::Settings& settings) {
  RETURN_IF_ERROR(CheckRanges(settings));
  const v1::EncoderSettings& encoder = settings.encoder();
  if (encoder.sift().gaussians() + encoder.colour().gaussians() + encoder.lab().words() == 0) {
    return InvalidArgument("the encoder's settings leave out every descriptor");
  }
  for (const v1::FisherSettings& fisher : {encoder.sift(), encoder.colour()}) {
    if (fisher.position() && fisher.dimensions() < 3) {
      return InvalidArgument("a descriptor with its position needs 3 dimensions or more");
    }
  }
  const v1::FinderSettings& finder = settings.finder();
  if (finder.passes() > 0 && (finder.trees() == 0 || finder.max_photos() == 0)) {
    return InvalidArgument("a finder needs finder.trees and finder.max_photos above 0");
  }
  const int annotated = settings.detector().part_points_size();
  const auto& searched = settings.search().parts();
  if (annotated > (searched.empty() ? settings.detector().parts() : std::ranges::min(searched))) {
    return InvalidArgument("detector.part_points lists more parts than the model has");
  }
  if (settings.fit().given_parts() && annotated == 0) {
    return InvalidArgument("fit.given_parts needs detector.part_points");
  }
  return absl::OkStatus();
}

}  // namespace symbio
