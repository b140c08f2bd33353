#include "absl/strings/str_replace.h"
#include "tests/tools/planted_layouts.h"
#include "tools/datasets/survey.h"

namespace symbio {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

TEST(Layouts, AllGiveTheSamePhotos) {
  for (const auto& [name, files] : EveryLayout()) {
    EXPECT_THAT(SurveyedFiles(files),
                ElementsAre("a.png train tern(4 2 20 10)", "b.png train gull(0 0 10 20)",
                            "c.png test tern(20 10 20 10)"))
        << name;
  }
}

TEST(Layouts, AllGiveTheSameUnboxedPhotos) {
  const Files photos = {{"p/tern/a.png", "$0"}, {"p/gull/2024/b.PNG", "$1"}};
  const std::vector<Files> tables = {
      {{"p/.DS_Store", ""},
       {"p/tern/Thumbs.db", ""},
       {"p/gull/notes.txt", "seen"},
       {"__MACOSX/p/a.png", ""}},
      {{"list.csv", "Image;Species\np\\tern\\a.png;tern\n./p/gull/2024/b.PNG;gull"}},
      {{"p/all.json", R"({"images": [{"id": 1, "file_name": "tern/a.png", "width": 9, "height": 9},
         {"id": 2, "file_name": "gull/2024/b.PNG"}], "categories": [{"id": 1, "name": "tern"}, {"id": 2, "name": "gull"}],
         "annotations": [{"image_id": 1, "category_id": 1}, {"image_id": 2, "category_id": 2, "bbox": []}]})"}},
      {{"images.txt", "1 ../p/tern/a.png\n2 ../p/gull/2024/b.PNG"},
       {"images/.keep", ""},
       {"classes.txt", "1 tern\n2 gull"},
       {"image_class_labels.txt", "1 1\n2 2"}}};
  for (const Files& files : tables) {
    const ScratchFolder folder;
    Write(folder, photos);
    Write(folder, files);
    const Warnings warnings;
    ASSERT_THAT(Surveyed(folder.path()), ElementsAre("a.png tern", "b.PNG gull")) << files[0].first;
    EXPECT_EQ(SurveyPhotos(*ReadDataset(folder.path()), 1).photos[0].objects[0].box,
              Box(0, 0, 40, 20));
    EXPECT_THAT(warnings.text(), IsEmpty());
  }
}

TEST(ClassFolders, TestsOnTestOrElseOnValidation) {
  const ScratchFolder folder;
  folder.Write("Train/tern/a.jpg", "");
  EXPECT_THAT(Listed(folder.path()), ElementsAre("a.jpg tern"));
  folder.Write("VALID/Tern/b.jpg", "");
  folder.Write("Train/tern/old/c.jpg", "");
  folder.Write("test/unlabelled.jpg", "");
  const Warnings warnings;
  EXPECT_THAT(Listed(folder.path()),
              ElementsAre("a.jpg train tern", "b.jpg test tern", "c.jpg train tern"));
  EXPECT_THAT(warnings.text(), HasSubstr("unlabelled.jpg: it is not in the folder of a class"));
  folder.Write("test/caf\xe9/d.jpg", "");
  EXPECT_THAT(Listed(folder.path()), ElementsAre("a.jpg train tern", "b.jpg train tern",
                                                 "c.jpg train tern", "d.jpg test !"));
}

TEST(ClassFolders, AreNotConfusedWithOtherFolders) {
  EXPECT_THAT(SurveyedFiles({{"bus/a.png", "$0"}, {"train/b.png", "$1"}}),
              ElementsAre("a.png bus", "b.png train"));
  EXPECT_THAT(SurveyedFiles({{"bus/a.png", "$0"}, {"train/steam/b.png", "$1"}}),
              ElementsAre(HasSubstr("may be a split or a class")));
  EXPECT_THAT(SurveyedFiles({{"images/a.png", "$0"}, {"masks/a.png", "$1"}}),
              ElementsAre(HasSubstr("no data set is recognised")));
}

TEST(ClassFolders, FindSplitWordsInsideNames) {
  for (const auto& [train, test] : {std::pair<std::string, std::string>("seg_train", "seg_test"),
                                    {"seg_train/seg_train", "seg_test/seg_test"},
                                    {"train_images", "Test Data"},
                                    {"BirdsTrain", "BirdsVal"}}) {
    EXPECT_THAT(SurveyedFiles({{train + "/tern/a.png", "$0"}, {test + "/tern/b.png", "$1"}}),
                ElementsAre("a.png train tern", "b.png test tern"));
  }
  EXPECT_THAT(SurveyedFiles({{"Test tube/a.png", "$0"}, {"train/b.png", "$1"}}),
              ElementsAre("a.png Test tube", "b.png train"));
}

TEST(ClassFolders, IgnoreSpaceRoundAName) {
  EXPECT_THAT(SurveyedFiles({{"tern/a.png", "$0"}, {"tern /b.png", "$1"}}),
              ElementsAre("a.png tern", "b.png tern"));
}

TEST(ClassFolders, TakeBoxesFromYoloFilesThatAgree) {
  Files files = {{"tern/a.png", "$0"}, {"gull/b.png", "$1"}, {"tern/a.txt", kYoloA}};
  EXPECT_THAT(SurveyedFiles(files), ElementsAre("a.png tern(4 2 20 10)", "b.png gull"));
  files.emplace_back("tern/classes.txt", "cat\ndog");
  EXPECT_THAT(SurveyedFiles(files), ElementsAre(HasSubstr("or 2 class folders")));
}

TEST(ClassFolders, AreNotReplacedByAStrayTable) {
  const Files files = {{"tern/a.png", "$0"},
                       {"tern/b.png", "$1"},
                       {"gull/c.png", "$2"},
                       {"check.csv", "file,species\ntern/a.png,tern"}};
  EXPECT_THAT(SurveyedFiles(files), ElementsAre(AllOf(HasSubstr("or 2 class folders with 3 photos"),
                                                      HasSubstr("check.csv itself"))));
  testing::internal::CaptureStderr();
  EXPECT_THAT(SurveyedFiles(files, "check.csv"), ElementsAre("a.png tern"));
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      AllOf(HasSubstr("Read CSV from "), HasSubstr("check.csv: 1 photo, 1 class, no split")));
}

TEST(Coco, ReadsAFileForEachSplitAndNamesTheOthers) {
  const Warnings warnings;
  EXPECT_THAT(SurveyedFiles({{"a.png", "$0"},
                             {"b.png", "$1"},
                             {"c.png", "$2"},
                             {"instances_train.json", kCocoTrain},
                             {"points_train.json", kCocoTrain},
                             {"test.json", kCocoTest},
                             {"dev.json", kCocoTest},
                             {"more.csv", "path,label"}}),
              testing::Contains("c.png test tern(20 10 20 10)"));
  EXPECT_THAT(warnings.text(), AllOf(HasSubstr("passed over (3)"), HasSubstr("points_train.json"),
                                     HasSubstr("dev.json"), HasSubstr("more.csv")));
}

TEST(Coco, ReadsCvatsExportAndSplitsInNames) {
  const std::string text =
      absl::StrReplaceAll(kCocoTrain, {{"a.png", "train/a.png"}, {"b.png", "test/b.png"}});
  EXPECT_THAT(SurveyedFiles({{"images/default/train/a.png", "$0"},
                             {"images/default/test/b.png", "$1"},
                             {"annotations/instances_default.json", text}}),
              ElementsAre("a.png train tern(4 2 20 10)", "b.png test gull(0 0 10 20)"));
}

TEST(Coco, ReadsOneFileAndItsCrowds) {
  const std::string crowd = absl::StrReplaceAll(kCocoTest, {{"\"iscrowd\": 0", "\"iscrowd\": 1"}});
  for (const char* photo : {"c.png", "images/c.png", "val/c.png"}) {
    EXPECT_THAT(
        SurveyedFiles({{photo, "$0"}, {"annotations/val.json", crowd}}, "annotations/val.json"),
        ElementsAre("c.png ?(20 10 20 10)"));
  }
}

TEST(Coco, NamesEveryFault) {
  const auto read = [](const std::string& text) {
    return SurveyedFiles({{"x.json", text}}, "x.json");
  };
  EXPECT_THAT(read(std::string(kCocoTrain, 200)), ElementsAre(HasSubstr("the JSON is damaged")));
  EXPECT_THAT(read("[[1], {}]"), ElementsAre(HasSubstr("not COCO JSON")));
  EXPECT_THAT(SurveyedFiles({{"x.json", kCocoTest}, {"y.json", kCocoTest}}),
              ElementsAre(HasSubstr("name one")));
  const Warnings warnings;
  EXPECT_THAT(
      read(absl::StrReplaceAll(
          kCocoTrain, {{"20.0, ", ""}, {"1.0", "5"}, {"\"name\": \"gull\"", "\"name\": []"}})),
      ElementsAre(HasSubstr("3 rows cannot be read")));
  EXPECT_THAT(warnings.text(), AllOf(HasSubstr("annotations[0]: its bbox"),
                                     HasSubstr("annotations[1]: no category has the id 5"),
                                     HasSubstr("categories[0]: it has no name")));
}

TEST(StatedSize, LeavesOutAPhotoThatIsNotItsPicture) {
  const auto survey = [](cv::Size stated, cv::Size size) {
    return SurveyedFiles({{"JPEGImages/a.png", PhotoBytes(0, size)},
                          {"Annotations/a.xml", Voc("tern", {0, 0, 10, 10}, stated)}});
  };
  EXPECT_THAT(survey({100, 75}, {50, 37}), ElementsAre("a.png tern(0 0 5 4.933)"));
  const Warnings warnings;
  EXPECT_THAT(survey({20, 40}, {40, 20}), IsEmpty());
  EXPECT_THAT(survey({400, 401}, {41, 40}), IsEmpty());
  EXPECT_THAT(warnings.text(), HasSubstr("20 x 40, but it is displayed as 40 x 20; it was turned"));
  EXPECT_THAT(survey({40, 30}, {40, 20}), IsEmpty());
  EXPECT_THAT(warnings.text(), HasSubstr("cropped or stretched"));
}

TEST(Cub, ReadsVisiblePoints) {
  const ScratchFolder folder;
  Write(folder, EveryLayout().at("CUB"));
  folder.Write("parts/parts.txt", "1 Beak\n2 left eye");
  folder.Write("parts/part_locs.txt", "1 1 5.5 6 1\n1 2 7 8 1\n2 1 0.0 0.0 0\n2 2 1 2 1\n");
  const std::vector<Photo> photos = ReadDataset(folder.path()).value();
  EXPECT_THAT(photos[0].objects[0].points,
              ElementsAre(Pair("beak", cv::Point2d(5.5, 6)), Pair("left eye", cv::Point2d(7, 8))));
  EXPECT_THAT(photos[1].objects[0].points, ElementsAre(Pair("left eye", cv::Point2d(1, 2))));
  EXPECT_THAT(photos[2].objects[0].points, IsEmpty());
  folder.Write("parts/part_locs.txt", "1 3 5 6 1\n1 1 nan 6 1\n1 1 5 6");
  EXPECT_THAT(ReadDataset(folder.path()), Refused("3 rows cannot be read"));
}

}  // namespace
}  // namespace symbio
