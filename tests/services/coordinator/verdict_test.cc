#include "services/coordinator/verdict.h"

#include "tests/support/testing.h"

namespace symbio {
namespace {

class Verdicts : public testing::Test {
 protected:
  Verdicts() {
    for (const char* label : {"073.Blue_Jay", "075.Green_Jay", "014.Indigo_Bunting", "Tern"}) {
      manifest_.add_labels(label);
    }
  }

  v1::Object Answer() const {
    v1::Object object;
    EXPECT_TRUE(Verdict::For(request_, manifest_)->Write(scores_, object).ok());
    return object;
  }

  v1::Manifest manifest_;
  v1::ClassifyRequest request_;
  Scores scores_{{0.1F, 0.4F, -0.5F, -0.9F}, {0.3F, 0.6F, 0.1F, 0}, 0.5F, 0.2F};
};

TEST_F(Verdicts, ASubsetIsRenormalised) {
  for (const char* label : {" 014.indigo_bunting", "075.Green_Jay", "075.GREEN_JAY"}) {
    request_.add_labels(label);
  }
  request_.set_top_k(99);
  const v1::Object object = Answer();
  ASSERT_EQ(object.predictions_size(), 2);
  EXPECT_EQ(object.predictions(0).label(), "075.Green_Jay");
  EXPECT_FLOAT_EQ(object.predictions(0).probability(), 6.0F / 7);
  EXPECT_FLOAT_EQ(object.predictions(1).probability(), 1.0F / 7);
  EXPECT_FLOAT_EQ(object.confidence(), 0.5F);
  EXPECT_FALSE(object.unknown());
}

TEST_F(Verdicts, AnExcludedKindIsUnknownAtAnyThreshold) {
  request_.set_min_confidence(0);
  for (const auto& [label, confidence] : {std::pair("073.Blue_Jay", 0.25F), {"Tern", 0.0F}}) {
    request_.clear_labels();
    request_.add_labels(label);
    const v1::Object object = Answer();
    EXPECT_FLOAT_EQ(object.predictions(0).probability(), 1);
    EXPECT_FLOAT_EQ(object.confidence(), confidence);
    EXPECT_TRUE(object.unknown());
  }
}

TEST_F(Verdicts, TheRequestsThresholdOverridesTheModels) {
  request_.set_min_confidence(0.6F);
  EXPECT_TRUE(Answer().unknown());
  scores_.min_confidence = 0.9F;
  request_.set_min_confidence(0);
  EXPECT_FALSE(Answer().unknown());
  request_.clear_min_confidence();
  EXPECT_TRUE(Answer().unknown());
  for (const float wrong : {-0.1F, 50.0F, NAN}) {
    request_.set_min_confidence(wrong);
    EXPECT_THAT(Verdict::For(request_, manifest_), Refused("min_confidence must be in [0, 1]"));
  }
}

TEST_F(Verdicts, AnUnknownLabelSuggestsTheNearest) {
  for (const auto& [typed, nearest] : {std::pair("blue jay", "073.Blue_Jay"),
                                       {"Gren-Jay", "075.Green_Jay"},
                                       {"bunting", "014.Indigo_Bunting"},
                                       {"Turn", "Tern"}}) {
    request_.clear_labels();
    request_.add_labels(typed);
    EXPECT_THAT(Verdict::For(request_, manifest_),
                Refused(absl::StrCat("no label '", typed, "'; the nearest are '", nearest, "'")));
  }
  std::string huge = "x";
  while (huge.size() < 1'000'000) huge += "é";
  request_.set_labels(0, huge);
  EXPECT_THAT(Verdict::For(request_, manifest_), Refused("éé...'"));
}

}  // namespace
}  // namespace symbio
