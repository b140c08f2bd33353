#include "common/base/parallel.h"
#include "common/model/model_store.h"
#include "common/model/settings.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

TEST(Settings, AssignmentsTurnOneProfileIntoAnother) {
  const v1::Settings wanted = ProfileSettings("default").value();
  v1::Settings settings = ProfileSettings("paper").value();
  EXPECT_TRUE(Validate(wanted).ok());
  EXPECT_TRUE(Validate(settings).ok());
  for (const std::string& assignment : Assignments(wanted))
    ASSERT_TRUE(Override(assignment, settings).ok());
  EXPECT_EQ(settings.SerializeAsString(), wanted.SerializeAsString());
}

TEST(Settings, TakesValuesAsPeopleTypeThem) {
  v1::Settings settings;
  for (const char* assignment :
       {" Detector.Parts = 8 ", "classifier.costs=[1, 1e1]", "classifier.mirror=True"}) {
    ASSERT_TRUE(Override(assignment, settings).ok());
  }
  EXPECT_EQ(settings.detector().parts(), 8);
  EXPECT_THAT(settings.classifier().costs(), testing::ElementsAre(1, 10));
  EXPECT_TRUE(settings.classifier().mirror());
}

TEST(Settings, ErrorsNameTheFieldAndTheFix) {
  const auto fault = [](std::string_view assignment) {
    v1::Settings settings = ProfileSettings("paper").value();
    absl::Status status = Override(assignment, settings);
    status.Update(Validate(settings));
    return status;
  };
  EXPECT_THAT(fault("detector.part=3"), Refused("choose from components, parts"));
  EXPECT_THAT(fault("detector=3"), Refused("is a group"));
  EXPECT_THAT(fault("detector.parts"), Refused("KEY=VALUE"));
  EXPECT_THAT(fault("detector.parts=2.5"), Refused("not '2.5'"));
  EXPECT_THAT(fault("detector.parts=17"), Refused("detector.parts must be in [1, 16], not 17"));
  EXPECT_THAT(fault("segmenter.beta=nan"), Refused("segmenter.beta must be in"));
  EXPECT_THAT(fault("classifier.costs="), Refused("must list 1 to"));
}

Path Add(const Path& model) {
  v1::Manifest manifest;
  manifest.add_labels("a");
  manifest.add_labels("b");
  *manifest.mutable_settings() = ProfileSettings("default").value();
  return AddVersion(model, manifest, {{kClassifierFile, "weights"}}).value();
}

TEST(ModelStore, WritersThatRaceEachGetAVersion) {
  const ScratchFolder models;
  ParallelFor(12, 4, [&](int) { Add(models.path() / "birds"); });
  const ModelVersion newest = ModelVersion::Open(models.path() / "birds" / "").value();
  EXPECT_EQ(newest.name(), "birds");
  EXPECT_EQ(newest.version(), 12);
  EXPECT_TRUE(newest.Verify().ok());
  EXPECT_EQ(ModelVersion::Open(models.path() / "birds" / "9").value().version(), 9);
}

TEST(ModelStore, ANameCannotLeadOutsideTheFolder) {
  const ScratchFolder folder;
  Add(folder.path() / "secret");
  for (const std::string& name : {std::string("../secret"), (folder.path() / "secret").string()}) {
    EXPECT_THAT(ModelVersion::Open(folder.path() / "models", name, 1),
                Refused("not a model's name"));
  }
}

}  // namespace
}  // namespace symbio
