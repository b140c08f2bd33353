// Checksums stop accidents, so these damage a model's fields behind checksums that hold.
#include <array>
#include <climits>
#include <limits>

#include "common/base/digest.h"
#include "common/image/codec.h"
#include "common/model/json.h"
#include "services/classifier/classifier.h"
#include "services/coordinator/pipeline.h"
#include "services/detector/detector.h"
#include "services/encoder/encoder.h"
#include "services/segmenter/segmenter.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/tools/planted_data.h"
#include "tools/local/local_model.h"

namespace symbio {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Replaces one of the values of a repeated field with what `change` makes of it.
template <typename Value>
void ChangeItem(Message& message, const FieldDescriptor* field, int index, const auto& change) {
  const auto items = message.GetReflection()->GetMutableRepeatedFieldRef<Value>(&message, field);
  items.Set(index, change(items.Get(index)));
}

// Changes one field, at any depth. Each field of a message is as likely as the others, however
// many values it has.
void Mutate(Message& message, Random& random) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  const FieldDescriptor* field =
      message.GetDescriptor()->field(Below(message.GetDescriptor()->field_count(), random));
  const bool listed = field->is_repeated();
  const int size = listed ? access.FieldSize(message, field) : 1;
  if (size == 0 || Below(20, random) == 0) return access.ClearField(&message, field);
  if (listed && Below(10, random) == 0) return access.RemoveLast(&message, field);
  const int index = Below(size, random);
  const auto whole = [&](int old) {
    return OneOf(std::array{0, 1, -1, old / 2, old ^ 1, old % 9999 * 2, 1 << 16, INT_MAX, INT_MIN},
                 random);
  };
  const auto real = [&](float old) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    return OneOf(std::array{0.F, -old, 9 * old, 1e-44F, 1e-20F, 1e20F, 3e38F, -3e38F, kInfinity,
                            std::nanf("")},
                 random);
  };
  const auto text = [&](const std::string& old) { return old.substr(0, old.size() / 2); };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      if (!listed) return Mutate(*access.MutableMessage(&message, field), random);
      if (Below(10, random) > 0)
        return Mutate(*access.MutableRepeatedMessage(&message, field, index), random);
      return access.AddMessage(&message, field)
          ->CopyFrom(access.GetRepeatedMessage(message, field, index));
    case FieldDescriptor::CPPTYPE_INT32:
      if (listed) return ChangeItem<int>(message, field, index, whole);
      return access.SetInt32(&message, field, whole(access.GetInt32(message, field)));
    case FieldDescriptor::CPPTYPE_FLOAT:
      if (listed) return ChangeItem<float>(message, field, index, real);
      return access.SetFloat(&message, field, real(access.GetFloat(message, field)));
    case FieldDescriptor::CPPTYPE_STRING:
      if (listed) return ChangeItem<std::string>(message, field, index, text);
      return access.SetString(&message, field, text(access.GetString(message, field)));
    case FieldDescriptor::CPPTYPE_BOOL:
      return access.SetBool(&message, field, !access.GetBool(message, field));
    case FieldDescriptor::CPPTYPE_ENUM:
      return access.SetEnumValue(&message, field, whole(2));
    default:
      return access.ClearField(&message, field);
  }
}

class FuzzModels : public testing::Test {
 protected:
  FuzzModels() {
    request_.set_image(EncodeImage(CreatureView(1, 0.3).view.pixels, ".png").value());
    request_.mutable_extras()->set_contributions(true);
    request_.mutable_extras()->set_mask(true);
  }

  // Whether the model gives an answer, which must then be made of numbers.
  bool Answers(const ModelVersion& version, const Stages& stages) const {
    const auto response = Classify(version, stages, request_);
    if (!response.ok()) return false;
    for (const v1::Object& object : response->objects()) {
      EXPECT_TRUE(std::isfinite(object.detection_score() + object.confidence()));
      for (const v1::Prediction& prediction : object.predictions())
        EXPECT_TRUE(prediction.probability() >= 0 && prediction.probability() <= 1);
    }
    return true;
  }

  template <typename Stage>
  typename Stage::Model ModelOf(const ModelVersion& version) const {
    typename Stage::Model model;
    EXPECT_TRUE(version.Read(Stage::kFile, model).ok());
    return model;
  }

  template <typename Stage>
  void Check(auto Stages::* member, int trials) {
    const auto sound = ModelOf<Stage>(model_.version);
    int answered = 0;
    for (int trial = 0; trial < trials; ++trial) {
      SCOPED_TRACE(trial);
      auto damaged = sound;
      for (int edits = 1 + Below(2, random_); edits > 0; --edits) Mutate(damaged, random_);
      const auto stage = Stage::Create(damaged);
      if (!stage.ok()) continue;
      Stages stages = model_.stages;
      stages.*member = *stage;
      answered += Answers(model_.version, stages);
    }
    EXPECT_GT(answered, 0);
    EXPECT_LT(answered, trials);
  }

  const LocalModel model_ = LocalModel::Open(SYMBIO_TESTS "/e2e/format-1").value();
  v1::ClassifyRequest request_;
  Random random_ = RandomStream(64, 0);
};

TEST_F(FuzzModels, Detector) { Check<Detector>(&Stages::detector, Trials(200)); }
TEST_F(FuzzModels, Segmenter) { Check<Segmenter>(&Stages::segmenter, Trials(50)); }
TEST_F(FuzzModels, Encoder) { Check<Encoder>(&Stages::encoder, Trials(100)); }
TEST_F(FuzzModels, Classifier) { Check<Classifier>(&Stages::classifier, Trials(100)); }

TEST_F(FuzzModels, Finder) {
  const v1::FinderModel sound =
      ModelOf<Detector>(ModelVersion::Open(ShippedModel()).value()).finder();
  const Image photo = CreatureView(1, 0.3).view.pixels;
  int found = 0;
  for (int trial = 0; trial < Trials(100); ++trial) {
    v1::FinderModel damaged = sound;
    Mutate(damaged, random_);
    for (const auto& [box, score] : FromMessage(damaged).value_or(Finder()).Find(photo)) {
      ++found;
      EXPECT_TRUE(ClipBox(box, photo.size()).ok() && std::isfinite(score)) << trial;
    }
  }
  EXPECT_GT(found, 0);
}

TEST_F(FuzzModels, Manifest) {
  const ScratchFolder folder;
  std::filesystem::copy(model_.version.folder(), folder.path());
  int answered = 0;
  for (int trial = 0; trial < Trials(150); ++trial) {
    v1::Manifest manifest = model_.version.manifest();
    Mutate(trial % 2 == 0 ? static_cast<Message&>(manifest) : *manifest.mutable_settings(),
           random_);
    std::string json = ToJson(manifest, false).value();
    if (trial % 5 == 0) json = Mutated(json, random_);
    SCOPED_TRACE(json);
    Overwrite(folder.path() / "manifest.json", json);
    Overwrite(folder.path() / "manifest.sha256", Sha256(json));
    const auto version = ModelVersion::Open(folder.path());
    if (version.ok() && version->Verify().ok()) answered += Answers(*version, model_.stages);
  }
  EXPECT_GT(answered, 0);
}

}  // namespace
}  // namespace symbio
