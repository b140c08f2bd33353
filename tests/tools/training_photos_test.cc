#include "tools/datasets/training_photos.h"

#include <algorithm>
#include <set>

#include "common/base/digest.h"
#include "tests/tools/planted_data.h"
#include "tools/evaluation/test_split.h"

namespace symbio {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::SizeIs;

class TrainingPhotosTest : public testing::Test {
 protected:
  // Writes NAME.png, whose bytes depend on `picture` alone, and a row whose other cells are
  // `cells`.
  void Add(const std::string& name, int picture, std::string_view cells) {
    folder_.Write(name + ".png", PhotoBytes(picture));
    absl::StrAppend(&rows_, name, ".png,", cells, "\n");
  }

  // Adds the pictures from `first` on, named by their numbers.
  void AddMany(int first, int count, std::string_view cells) {
    for (int i = first; i < first + count; ++i) Add(absl::StrCat(i), i, cells);
  }

  absl::StatusOr<TrainingPhotos> Read(std::string_view columns, const SplitOptions& options = {}) {
    return ReadTrainingPhotos(folder_.Write("t.csv", absl::StrCat("path,", columns, "\n", rows_)),
                              options);
  }

  static std::vector<uint64_t> Fingerprints(const TrainingPhotos& read) {
    std::vector<uint64_t> fingerprints(read.photos.size());
    std::ranges::transform(read.photos, fingerprints.begin(), &SoundPhoto::fingerprint);
    std::ranges::sort(fingerprints);
    return fingerprints;
  }

  static Texts Names(const TrainingPhotos& read) {
    Texts names;
    for (const SoundPhoto& photo : read.photos) names.push_back(photo.file.stem());
    return names;
  }

  ScratchFolder folder_;
  std::string rows_;
  Warnings warnings_;
};

TEST_F(TrainingPhotosTest, TwoClassesOfFiveKeepOneEachAtLeast) {
  AddMany(0, 5, "tern");
  AddMany(5, 5, "gull");
  EXPECT_THAT(Read("label").value().held_out, IsEmpty());
  EXPECT_THAT(warnings_.text(), IsEmpty());
  EXPECT_THAT(Read("label", {0.2}).value().held_out, SizeIs(2));
  EXPECT_THAT(Read("label", {1}).value().photos, SizeIs(2));
}

TEST_F(TrainingPhotosTest, ReportsEverythingAtOnceAndCapsEachKind) {
  Add("a", 0, "tern,train,1,1,9,9");
  Add("outside", 1, "tern,train,50,1,9,9");
  Add("fractions", 2, "tern,train,0.1,0.1,0.5,0.5");
  Add("b", 3, "skua,test");
  Add("junk", 4, "gull,train");
  folder_.Write("junk.png", "junk");
  rows_ += "c.png,tern,train,x,1,1,1\nd.png,tern,later\n";
  for (int i = 0; i < 1000; ++i) absl::StrAppend(&rows_, "lost", i, ".png,gull,test\n");
  EXPECT_THAT(Read("label,split,x,y,w,h"),
              AllOf(Refused("2 rows cannot be read"), Refused("at least two classes")));
  const std::string text = warnings_.text();
  for (const char* expected :
       {"must be corrected (2):", "t.csv:7: 'x' is not", "t.csv:8: the split",
        "undecodable photos, left out (1001):", "junk.png: the image cannot", "and 981 more",
        "bad boxes, left out (2):", "may be fractions", "cannot be scored (1):\n  'skua': 1 photo",
        "still trained (1):\n  'tern': 1 photo"}) {
    EXPECT_THAT(text, HasSubstr(expected));
  }
  EXPECT_LT(std::ranges::count(text, '\n'), 40);
}

TEST_F(TrainingPhotosTest, NothingLeaksFromTheTestSplitWhichIsNotDecoded) {
  Add("a", 0, "tern,train,nest");
  Add("copy", 1, "tern,train,pair");
  Add("its mate", 2, "tern,train,pair");
  Add("sibling", 3, "gull,train,brood");
  Add("b", 4, "gull,train");
  Add("original", 1, "tern,test");
  Add("junk", 5, "gull,test,brood");
  folder_.Write("junk.png", "junk");
  const TrainingPhotos read = Read("label,split,group", {0.5}).value();
  EXPECT_THAT(Names(read), ElementsAre("a", "b"));
  EXPECT_THAT(read.held_out, IsEmpty());
  EXPECT_THAT(
      warnings_.text(),
      AllOf(HasSubstr("left out of training (3):"), HasSubstr("copy.png: it has the same bytes"),
            HasSubstr("sibling.png: a group links it"), Not(HasSubstr("undecodable"))));
}

TEST_F(TrainingPhotosTest, APhotoUnderTwoClassesIsLeftOut) {
  Add("unboxed", 0, "tern");
  Add("unboxed copy", 0, "gull");
  Add("boxed", 1, "tern,0,0,30,20");
  Add("boxed copy", 1, "gull,1,0,30,20");
  Add("twice", 2, "tern");
  Add("twice", 2, "gull");
  Add("left", 3, "tern,0,0,20,20");
  Add("right", 3, "gull,10,0,20,20");
  Add("same", 3, "tern,0,0,20,20");
  EXPECT_THAT(Names(Read("label,x,y,w,h").value()), ElementsAre("left", "right", "same"));
  EXPECT_THAT(warnings_.text(), HasSubstr("under two classes, left out (3):"));
}

TEST_F(TrainingPhotosTest, KinShareASide) {
  for (int i = 0; i < 8; ++i) AddMany(3 * i, 3, absl::StrCat("tern,nest", i));
  Add("link", 0, "tern,nest1");
  AddMany(30, 6, "gull,one");
  AddMany(40, 6, "gull,other");
  AddMany(50, 4, "skua,only");
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const TrainingPhotos read = Read("label,group", {0.2, seed}).value();
    std::map<std::string, int> sizes;
    for (const SoundPhoto& photo : read.photos) ++sizes[*photo.groups.begin()];
    EXPECT_EQ(sizes["one"] + sizes["other"], 6);
    EXPECT_EQ(sizes["one"] * sizes["other"], 0);
    EXPECT_EQ(sizes["only"], 4);
    EXPECT_EQ(sizes["nest0"] > 0, sizes["nest1"] > 0);
    EXPECT_THAT(read.held_out, SizeIs(6 + 6));
  }
}

TEST_F(TrainingPhotosTest, AnExtendedModelsPhotosKeepTheirSide) {
  for (int i = 0; i < 20; ++i) Add(absl::StrCat(i), i, absl::StrCat(i < 10 ? "tern," : "gull,", i));
  const TrainingPhotos before = Read("label,group", {0.3, 1}).value();
  for (int i = 0; i < 20; ++i)
    Add(absl::StrCat("kin", i), 100 + i, absl::StrCat(i < 10 ? "tern," : "gull,", i));
  AddMany(200, 10, "skua");
  SplitOptions options{0.5, 2, 2, before.held_out, Fingerprints(before)};
  const TrainingPhotos after = Read("label,group", options).value();
  EXPECT_THAT(after.held_out, AllOf(SizeIs(2 * 6 + 5), IsSupersetOf(before.held_out)));
  EXPECT_THAT(Fingerprints(after), AllOf(SizeIs(2 * 14 + 5), IsSupersetOf(options.trained_before)));

  Add("x", 300, "tern,joined");
  Add("y", 301, "tern,joined");
  options = {0, 0, 1, {Fingerprint(PhotoBytes(300))}, {Fingerprint(PhotoBytes(301))}};
  const TrainingPhotos joined = Read("label,group", options).value();
  EXPECT_EQ(joined.held_out, options.held_out_before);
  EXPECT_THAT(joined.photos, SizeIs(50));
}

TEST_F(TrainingPhotosTest, APhotoJoinsItsGroupsInAnyLetterCase) {
  Add("pair", 0, "tern,train,Ann");
  Add("pair", 0, "tern,train,Bob");
  Add("ann", 1, "tern,train,ann");
  Add("bob", 2, "tern,test,BOB");
  Add("a", 3, "tern,train");
  Add("b", 4, "gull,train");
  EXPECT_THAT(Names(Read("label,split,group").value()), ElementsAre("a", "b"));
}

TEST_F(TrainingPhotosTest, ChecksTheTestSplitAndClassesOfOneGroup) {
  AddMany(0, 5, "tern,train,nest");
  AddMany(5, 5, "gull,train");
  Add("twice", 10, "tern,test");
  Add("twice", 10, "gull,test");
  Add("empty", 11, "tern,test,,1,1,-5,9");
  Add("seen", 12, "tern,test");
  EXPECT_THAT(Read("label,split,group,x,y,w,h", {.trained_before = {Fingerprint(PhotoBytes(12))}})
                  .value()
                  .photos,
              SizeIs(10));
  for (const char* expected :
       {"under two classes, left out (1):", "bad boxes, left out (1):", "flatter the model (1):",
        "seen.png", "cannot be validated (1):\n  'tern': 5 photos"}) {
    EXPECT_THAT(warnings_.text(), HasSubstr(expected));
  }
}

TEST_F(TrainingPhotosTest, TestingKnowsKinOfTrainedPhotosAndSkipsContradictions) {
  Add("trained", 0, "tern,nest,train");
  Add("sibling", 1, "tern,nest,test");
  Add("held", 2, "tern,,test");
  Add("twice", 3, "tern,,test");
  Add("twice", 3, "gull,,test");
  rows_ += "lost.png,tern,nest,train\n";
  v1::SplitRecord split;
  split.add_trained(Fingerprint(PhotoBytes(0)));
  split.add_held_out(Fingerprint(PhotoBytes(2)));
  std::vector<Photo> photos =
      ReadDataset(folder_.Write("t.csv", "path,label,group,split\n" + rows_)).value();
  const Survey all = SurveyForTesting(photos, 1);
  const Survey tests = KeepTestPhotos(all, split);
  ASSERT_THAT(Names({tests.photos}), ElementsAre("sibling", "held"));
  EXPECT_EQ(tests.photos_skipped, 1);
  EXPECT_THAT(TrainedKin(split, all.photos), ElementsAre(tests.photos[0].kin));
  for (Photo& photo : photos) photo.split = Split::kNone;
  EXPECT_THAT(Names({TestPhotos(SurveyForTesting(photos, 1).photos, split)}), ElementsAre("held"));
}

TEST_F(TrainingPhotosTest, AFolderIsSurveyedAtAnyDepthAndNeedsAPhoto) {
  folder_.Write("notes.txt", "junk");
  EXPECT_THAT(SurveyFolder(folder_.path(), 1), Refused("there is no photo here"));
  Add("deep/a", 0, "");
  EXPECT_THAT(Names({SurveyFolder(folder_.path(), 1).value().photos}), ElementsAre("a"));
}

TEST(HoldOut, WithoutGroupsTakesTheLowestLotsOfEachClass) {
  Random random = RandomStream(3, 0);
  std::vector<SoundPhoto> photos;
  std::map<std::string, std::map<uint64_t, uint64_t>> lots;
  for (int i = 0; i < 500; ++i) {
    const uint64_t picture = Below(400, random);
    const std::string label = absl::StrCat(picture % 90);
    photos.push_back({{.objects = {{label}}}, picture, {}, picture});
    lots[label][Fingerprint(absl::StrCat("7 ", picture))] = picture;
  }
  for (const double fraction : {0.0, 0.2, 0.5, 0.9}) {
    std::set<uint64_t> expected;
    for (const auto& [label, members] : lots) {
      int count = std::min<int>(cvRound(fraction * members.size()), members.size() - 1);
      for (auto member = members.begin(); count-- > 0; ++member) expected.insert(member->second);
    }
    EXPECT_THAT(HoldOut(photos, fraction, 7), testing::ElementsAreArray(expected));
  }
}

}  // namespace
}  // namespace symbio
