#include "tools/batch/rows.h"

#include <arrow/array.h>
#include <arrow/builder.h>
#include <arrow/scalar.h>

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/digest.h"
#include "services/coordinator/verdict.h"
#include "tools/batch/signature.h"

namespace symbio {
namespace {

using arrow::field;
using arrow::MakeScalar;
using Type = std::shared_ptr<arrow::DataType>;

// Starts every row's settings. A release that changes the columns or the keys must raise it, and go
// on reading and extending the files of the earlier ones.
constexpr std::string_view kFormat = "symbio-batch/1";

struct Types {
  Type prediction =
      arrow::struct_({field("label", arrow::utf8()), field("probability", arrow::float32()),
                      field("score", arrow::float32())});
  Type box = arrow::struct_({field("x", arrow::float64()), field("y", arrow::float64()),
                             field("width", arrow::float64()), field("height", arrow::float64())});
  Type object = arrow::struct_(
      {field("box", box), field("box_source", arrow::utf8()),
       field("detection_score", arrow::float32()), field("confidence", arrow::float32()),
       field("unknown", arrow::boolean()), field("predictions", arrow::list(prediction))});
  // Blank in the row of an input that failed.
  arrow::FieldVector answer = {field("label", arrow::utf8()),
                               field("probability", arrow::float32()),
                               field("confidence", arrow::float32()),
                               field("unknown", arrow::boolean()),
                               box->field(0),
                               box->field(1),
                               box->field(2),
                               box->field(3),
                               field("box_source", arrow::utf8()),
                               field("image_width", arrow::int32()),
                               field("image_height", arrow::int32()),
                               field("predictions", arrow::list(prediction)),
                               field("objects", arrow::list(object))};

  static const Types& Get() {
    static const Types kTypes;
    return kTypes;
  }
};

std::string SettingsOf(const v1::ClassifyRequest& request, const Shard& shard) {
  std::string settings =
      absl::StrCat(kFormat, " top-k=", request.top_k() == 0 ? kDefaultTopK : request.top_k());
  if (request.has_min_confidence())
    absl::StrAppend(&settings, " min-confidence=", TextOf(MakeScalar(request.min_confidence())));
  std::set<std::string> labels;
  for (const std::string& label : request.labels())
    labels.insert(absl::AsciiStrToLower(absl::StripAsciiWhitespace(label)));
  if (!labels.empty())
    absl::StrAppend(&settings, " labels=", Sha256(absl::StrJoin(labels, "\n")).substr(0, 12));
  if (request.extras().signature()) settings += " signatures";
  if (shard.count > 1) absl::StrAppend(&settings, " shard=", shard.index, "/", shard.count);
  return settings;
}

Cell StructCell(Cells fields, const Type& type) {
  return std::make_shared<arrow::StructScalar>(std::move(fields), type);
}

absl::StatusOr<Cell> ListCell(const Cells& items, const Type& type) {
  ASSIGN_OR_RETURN(const auto builder, FromArrow(arrow::MakeBuilder(type)));
  RETURN_IF_ERROR(FromArrow(builder->AppendScalars(items)));
  ASSIGN_OR_RETURN(auto array, FromArrow(builder->Finish()));
  return std::make_shared<arrow::ListScalar>(std::move(array));
}

Cells BoxCells(const v1::Box& box) {
  return {MakeScalar(box.x()), MakeScalar(box.y()), MakeScalar(box.width()),
          MakeScalar(box.height())};
}

absl::StatusOr<Cells> ObjectCells(const v1::Object& object) {
  const Types& types = Types::Get();
  Cells predictions;
  for (const v1::Prediction& one : object.predictions()) {
    predictions.push_back(StructCell(
        {MakeScalar(one.label()), MakeScalar(one.probability()), MakeScalar(one.score())},
        types.prediction));
  }
  ASSIGN_OR_RETURN(const Cell list, ListCell(predictions, types.prediction));
  return Cells{StructCell(BoxCells(object.box()), types.box),
               MakeScalar(v1::BoxSource_Name(object.box_source())),
               MakeScalar(object.detection_score()),
               MakeScalar(object.confidence()),
               MakeScalar(object.unknown()),
               list};
}

absl::StatusOr<Cells> AnswerCells(const v1::ClassifyResponse& answer) {
  if (answer.objects().empty() || answer.objects(0).predictions().empty())
    return absl::InternalError("an answer has no prediction");
  const v1::Object& best = answer.objects(0);
  Cell predictions;
  Cells objects;
  for (const v1::Object& object : answer.objects()) {
    ASSIGN_OR_RETURN(Cells fields, ObjectCells(object));
    if (objects.empty()) predictions = fields.back();
    objects.push_back(StructCell(std::move(fields), Types::Get().object));
  }
  ASSIGN_OR_RETURN(const Cell all, ListCell(objects, Types::Get().object));
  const Cells box = BoxCells(best.box());
  return Cells{MakeScalar(best.predictions(0).label()),
               MakeScalar(best.predictions(0).probability()),
               MakeScalar(best.confidence()),
               MakeScalar(best.unknown()),
               box[0],
               box[1],
               box[2],
               box[3],
               MakeScalar(v1::BoxSource_Name(best.box_source())),
               MakeScalar(answer.image_width()),
               MakeScalar(answer.image_height()),
               predictions,
               all};
}

absl::StatusOr<Cell> SignatureCell(const v1::Object& object, int length) {
  std::vector<float> values = FlatSignature(object);
  if (values.size() != length) return absl::InternalError("signatures differ in length");
  return std::make_shared<arrow::FixedSizeListScalar>(
      std::make_shared<arrow::FloatArray>(length, arrow::Buffer::FromVector(std::move(values))));
}

}  // namespace

RowFormat::RowFormat(const arrow::FieldVector& carried, const Scorer& scorer, const Shard& shard)
    : model_(scorer.sample()),
      settings_(SettingsOf(scorer.request(), shard)),
      carried_(carried.size()),
      signature_length_(FlatSignature(model_.objects(0)).size()) {
  arrow::FieldVector fields = {field(kFirstColumn, arrow::utf8()), field("error", arrow::utf8())};
  fields.insert(fields.end(), Types::Get().answer.begin(), Types::Get().answer.end());
  fields.insert(fields.end(),
                {field("bytes", arrow::int64()), field("model", arrow::utf8()),
                 field("model_version", arrow::int32()), field("model_digest", arrow::utf8()),
                 field("settings", arrow::utf8()), field("key", arrow::utf8())});
  std::set<std::string> taken = {"signature"};  // In lower case, as SQL compares them.
  for (const auto& own : fields) taken.insert(own->name());
  for (int i = 0; i < carried_; ++i) {
    std::string name = carried[i]->name().empty() ? "unnamed" : carried[i]->name();
    while (!taken.insert(absl::AsciiStrToLower(name)).second) name.insert(0, "input_");
    fields.insert(fields.begin() + 1 + i, field(name, carried[i]->type()));
  }
  if (signature_length_ > 0)
    fields.push_back(
        field("signature", arrow::fixed_size_list(arrow::float32(), signature_length_)));
  schema_ = arrow::schema(std::move(fields));
}

absl::StatusOr<Cells> RowFormat::Row(const Input& input, const Scored& scored) const {
  Cells answer(Types::Get().answer.size());
  Cell signature;
  if (scored.answer.ok()) {
    ASSIGN_OR_RETURN(answer, AnswerCells(*scored.answer));
    if (signature_length_ > 0) {
      ASSIGN_OR_RETURN(signature, SignatureCell(scored.answer->objects(0), signature_length_));
    }
  }
  Cells row = input.carried;
  row.resize(carried_);
  row.insert(row.begin(), MakeScalar(AsUtf8(input.name)));
  row.push_back(TextCell(AsUtf8(scored.answer.status().message())));
  row.insert(row.end(), answer.begin(), answer.end());
  row.insert(row.end(),
             {scored.size == kNoSize ? nullptr : MakeScalar(scored.size),
              MakeScalar(model_.model()), MakeScalar(model_.model_version()),
              MakeScalar(model_.model_digest()), MakeScalar(settings_), MakeScalar(input.key)});
  if (signature_length_ > 0) row.push_back(std::move(signature));
  return row;
}

absl::Status RowFormat::CheckSameRun(const StoredRow& row) const {
  const auto& [key, error, bytes, digest, settings] = row;
  if (digest != model_.model_digest()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "it has the answers of another model (digest %.12s) than %s@%d (%.12s); name that one, or "
        "write to another file",
        digest, model_.model(), model_.model_version(), model_.model_digest()));
  }
  if (settings == settings_) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrFormat(
      "it was scored with '%.200s', not '%s'; use the same options, or write to another file",
      settings, settings_));
}

}  // namespace symbio
