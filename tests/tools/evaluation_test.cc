#include <algorithm>
#include <numbers>

#include "tests/support/testing.h"
#include "tools/evaluation/figures.h"
#include "tools/evaluation/html.h"
#include "tools/tables/plan.h"
#include "tools/tables/steadiness.h"

namespace symbio {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

SoundPhoto PhotoWith(std::vector<LabelledObject> objects) {
  SoundPhoto photo;
  photo.objects = std::move(objects);
  photo.size = {1000, 1000};
  return photo;
}

TEST(Jitter, MovesEachEdgeUniformlyAndIndependently) {
  SoundPhoto photo = PhotoWith({{"a", {300, 400, 200, 100}}, {"a", {0, 0, 1000, 1000}}});
  constexpr int kDraws = 4000;
  Matrix moves(kDraws, 4);  // In shares of the greatest move.
  for (int i = 0; i < kDraws; ++i) {
    photo.fingerprint = i;
    const Box box = JitteredBox(photo, 0, 0.15);
    moves.row(i) << (box.x - 300) / 30, (box.y - 400) / 15, (box.br().x - 500) / 30,
        (box.br().y - 500) / 15;
    const Box clipped = JitteredBox(photo, 1, kMaxJitter);
    ASSERT_FALSE(clipped.empty());
    ASSERT_GE(std::min(clipped.x, clipped.y), 0);
    ASSERT_LE(std::max(clipped.br().x, clipped.br().y), 1000 + 1e-9);
  }
  EXPECT_LE(moves.cwiseAbs().maxCoeff(), 1);
  EXPECT_LT(moves.colwise().mean().cwiseAbs().maxCoeff(), 0.04);
  const Matrix covariance = Product(moves, moves, {.transpose_a = true}) / kDraws;
  EXPECT_LT((covariance - Matrix::Identity(4, 4) / 3).cwiseAbs().maxCoeff(), 0.03);
  EXPECT_EQ(JitteredBox(photo, 0, 0.15), JitteredBox(photo, 0, 0.15));
  EXPECT_EQ(JitteredBox(photo, 0, 0), photo.objects[0].box);
}

TEST(Answers, TheFirstCountsUnlessSeveralObjectsHaveBoxes) {
  v1::ClassifyResponse response;
  ToMessage(Box(0, 0, 100, 100), *response.add_objects()->mutable_box());
  ToMessage(Box(500, 0, 100, 100), *response.add_objects()->mutable_box());
  const auto match = [&](const SoundPhoto& photo, int object) {
    return MatchingAnswer(photo, object, response).box().x();
  };
  const LabelledObject right{"a", {480, 0, 100, 100}};
  EXPECT_EQ(match(PhotoWith({right}), 0), 0);
  const SoundPhoto several =
      PhotoWith({right, {"a", {0, 900, 9, 9}}, {.label = "a", .box = right.box, .boxed = false}});
  EXPECT_THAT((std::array{match(several, 0), match(several, 1), match(several, 2)}),
              ElementsAre(500, 0, 0));
}

TEST(Answers, VisiblePartsArePointedAtOnlyIfTheModelExpectsIt) {
  SoundPhoto photo = PhotoWith({{"a", {0, 0, 9, 9}}, {"a", {0, 0, 50, 50}}});
  photo.objects[1].points = {{"beak", {10, 20}}, {"crown", {20, 40}}};
  v1::Settings settings;
  settings.mutable_detector()->add_part_points("tail");
  settings.mutable_detector()->add_part_points("beak+crown+nape");
  const std::array objects = {1, 0};
  EXPECT_EQ(BoxedRequest(photo, objects, 0, settings).part_positions_size(), 0);
  settings.mutable_fit()->set_given_parts(true);
  const v1::ClassifyRequest request = BoxedRequest(photo, objects, 0, settings);
  ASSERT_EQ(request.part_positions_size(), 1);
  const v1::PartPosition& at = request.part_positions(0);
  EXPECT_THAT(std::tuple(at.box(), at.part(), at.x(), at.y()), FieldsAre(0, 1, 15, 30));
}

TEST(Figures, AgreeWithAWorkedExample) {
  Outcomes outcomes;
  const auto add = [&](int label, int answer, float probability, double box_overlap) {
    outcomes.scored.push_back(
        {0, 0, label, answer, probability, probability, probability < 0.6, box_overlap});
  };
  add(0, 0, 0.875F, 0.9);
  add(0, 0, 0.5F, 0.5);
  add(0, 2, 0.875F, 0.49);
  add(2, 0, 0.75F, 0);
  add(2, 0, 0.5F, 1);
  outcomes.scored[4].box_overlap.reset();
  outcomes.scores = Matrix::Zero(5, 3);
  for (int i = 0; i < 5; ++i) outcomes.scores(i, outcomes.scored[i].answer) = 1;
  EXPECT_FALSE(Summarise(outcomes).has_unknown_auroc());
  outcomes.strangers = {{.confidence = 0.5F, .unknown = true}, {.confidence = 0.8F}};

  const v1::Evaluation figures = Summarise(outcomes);
  EXPECT_DOUBLE_EQ(figures.mean_accuracy(), (2.0 / 3 + 0) / 2);
  EXPECT_DOUBLE_EQ(figures.expected_calibration_error(), (0.75 + 0 + 0.75) / 5);
  EXPECT_DOUBLE_EQ(figures.objects_found(), 2.0 / 4);
  EXPECT_DOUBLE_EQ(figures.right_answers_kept(), 1.0 / 2);
  EXPECT_DOUBLE_EQ(figures.strangers_unknown(), 1.0 / 2);
  EXPECT_DOUBLE_EQ(figures.unknown_auroc(), (4 + 2) / 10.0);
  EXPECT_FALSE(figures.has_mask_iou());
  EXPECT_THAT(TallyClasses(outcomes), ElementsAre(FieldsAre(2, 2, 0), FieldsAre(0, 3, 2)));
  EXPECT_THAT(ConfusedPairs(outcomes), ElementsAre(FieldsAre(2, 0, 2, 1)));
}

TEST(Html, AnyBytesStayText) {
  EXPECT_EQ(HtmlText("<a b=\"c\">&'é\n"), "&lt;a b=&quot;c&quot;&gt;&amp;&#39;é\\x0a");
  EXPECT_EQ(HtmlText("\xff<"), "\\xff&lt;");
}

// Objects that face either way. The near eye lies at a fixed mix of the two parts' centres, and
// `miss` of the box's longer side away from there, in any direction.
std::vector<PlacedObject> PlantedObjects(int count, double miss, Random& random) {
  std::vector<PlacedObject> objects(count);
  for (PlacedObject& placed : objects) {
    const Box& box = placed.object.box = Box(Below(99, random), 7, 200, 50 + Below(99, random));
    placed.mirrored = Below(2, random) == 1;
    placed.component = Below(2, random);
    const auto in_photo = [&](cv::Point2d at) {
      return box.tl() +
             cv::Point2d((placed.mirrored ? 1 - at.x : at.x) * box.width, at.y * box.height);
    };
    const cv::Point2d head(Uniform(0.6, 0.9, random), Uniform(0.1, 0.5, random));
    const cv::Point2d tail(Uniform(0.1, 0.4, random), Uniform(0.5, 0.9, random));
    placed.centres = {in_photo(head), in_photo(tail)};
    if (placed.component == 1) std::ranges::reverse(placed.centres);
    const double angle = Uniform(0, 2 * std::numbers::pi, random);
    const cv::Point2d error = cv::Point2d(std::cos(angle), std::sin(angle)) * (miss * 200);
    placed.object.points = {{placed.mirrored ? "left eye" : "right eye",
                             in_photo(0.9 * head + 0.1 * tail + cv::Point2d(0.1, 0)) + error},
                            {placed.mirrored ? "right leg" : "left leg", in_photo(tail) + error},
                            {placed.mirrored ? "left leg" : "right leg", in_photo(head) + error},
                            {"beak", in_photo(head + cv::Point2d(0.1, 0)) + error}};
  }
  return objects;
}

TEST(Steadiness, FindsAPlantedMapWhicheverWayObjectsFace) {
  Random random = RandomStream(1, 0);
  const std::vector<PlacedObject> train = PlantedObjects(100, 0, random);
  const std::vector<PlacedObject> test = PlantedObjects(100, 0.03, random);
  const auto error = [&](Clues clues) { return PointError(train, test, clues).value_or(0); };
  EXPECT_NEAR(error(Clues::kParts), 0.03, 1e-4);
  EXPECT_GT(error(Clues::kPose), 0.07);
  EXPECT_GT(error(Clues::kNone), 1.5 * error(Clues::kPose));
  EXPECT_EQ(PointError({}, test, Clues::kParts), std::nullopt);
}

TEST(Plan, SweepOverridesReachOnlyTheSweepsAndRowsHaveTheLastWord) {
  const PlanOptions options{Benchmark::kDogs, {"detector.parts=5"}, {"segmenter.coarsening=4"}};
  const absl::StatusOr<PaperTable> baselines = PlanTable(2, options);
  const absl::StatusOr<PaperTable> sizes = PlanTable(3, options);
  ASSERT_TRUE(baselines.ok() && sizes.ok());
  EXPECT_EQ(baselines->rows[6].settings.detector().parts(), 5);
  EXPECT_EQ(baselines->rows[6].settings.segmenter().coarsening(), 1);
  EXPECT_THAT(baselines->rows[6].published, FieldsAre(45.6, 40.7));
  EXPECT_EQ(sizes->rows[0].settings.detector().parts(), 8);
  EXPECT_EQ(sizes->rows[0].settings.segmenter().coarsening(), 4);
  EXPECT_EQ(sizes->rows[0].published.accuracy, std::nullopt);
  EXPECT_THAT(PlanTable(1, {.overrides = {"detector.parts=0"}}), Refused("detector.parts"));
}

}  // namespace
}  // namespace symbio
