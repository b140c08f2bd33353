#include <array>

#include "absl/strings/str_join.h"
#include "tests/tools/planted_data.h"

namespace symbio {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Reads a photo of 40 x 20 with `labels` beside it.
Texts Read(std::string_view labels, const Path& names_file, std::string_view names) {
  const ScratchFolder folder;
  folder.Write("a.png", PhotoBytes(0));
  folder.Write("a.txt", labels);
  folder.Write(names_file, names);
  return Surveyed(folder.path());
}

constexpr std::string_view kRow = "1 0.5 0.5 0.5 0.5\n";

TEST(Yolo, ReadsEachFormOfNames) {
  for (const auto& [file, text] : {std::pair("data.yaml", "names: [gull,\n  'a tern']  # Two."),
                                   {"data.yaml", "\uFEFFnames:\r\n- gull\r\n- \"a tern\"\r\nnc: 2"},
                                   {"birds.yml", "names:\n  1: a tern\n  0: gull"},
                                   {"classes.txt", "gull\r\na tern\r\n\r\n"},
                                   {"classes.txt", "0 gull\n1 a tern"},
                                   {"obj.names", "gull\na tern"}}) {
    EXPECT_THAT(Read(kRow, file, text), ElementsAre("a.png a tern(10 5 20 10)")) << text;
  }
  EXPECT_THAT(Read(kRow, "notes.txt", ""), ElementsAre("a.png 1(10 5 20 10)"));
  EXPECT_THAT(Read("0 0.5 0.5 0.5 0.5 0.1 0.1", "data.yaml", "kpt_shape: [1, 2]\nnames: [gull]"),
              ElementsAre("a.png gull(10 5 20 10)"));
}

TEST(Yolo, APhotoWithoutRowsHasNoObject) {
  const ScratchFolder folder;
  for (const char* name : {"a", "b", "c"})
    folder.Write(absl::StrCat("obj_train_data/", name, ".jpg"), "");
  folder.Write("obj.names", "gull\ntern");
  folder.Write("obj_train_data/a.txt", kRow);
  folder.Write("obj_train_data/b.txt", "");
  folder.Write("obj_train_data/lost.txt", kRow);
  const Warnings warnings;
  EXPECT_THAT(Listed(folder.path()),
              ElementsAre("a.jpg tern(0.25 0.25 0.5 0.5)", "b.jpg", "c.jpg"));
  EXPECT_THAT(warnings.text(), HasSubstr("lost.txt: no photo has its name"));
  folder.Write("obj_train_data/classes.txt", "tern\ngull");
  EXPECT_THAT(ReadDataset(folder.path()), Refused("name different classes"));
}

TEST(Yolo, TakesSplitsFromFoldersAndYamlAndReportsPhotosWithout) {
  const auto read = [](const Texts& stems, std::string_view yaml) {
    const ScratchFolder folder;
    for (const std::string& stem : stems) {
      folder.Write(stem + ".png", PhotoBytes(0));
      folder.Write(stem + ".txt", kRow);
    }
    folder.Write("held.txt", "./images/b.png");
    folder.Write("data.yaml", absl::StrCat("names: [gull, tern]\n", yaml));
    return Surveyed(folder.path());
  };
  const auto split = ElementsAre("a.png train tern(10 5 20 10)", "b.png test tern(10 5 20 10)");
  EXPECT_THAT(read({"obj_Train_data/a", "obj_Test_data/b"}, ""), split);
  EXPECT_THAT(read({"images/train/a", "images/holdout/b"}, "test: ../x/images/holdout/"), split);
  EXPECT_THAT(read({"images/a", "images/b"}, "train: [images]\nval: held.txt"), split);
  const Warnings warnings;
  EXPECT_THAT(read({"images/train/a", "images/holdout/b"}, ""),
              ElementsAre("a.png tern(10 5 20 10)"));
  EXPECT_THAT(warnings.text(), HasSubstr("without a split while others have one, left out (1)"));
}

TEST(Yolo, NamesWhatItCannotRead) {
  for (const auto& [row, cause] : {std::pair("0 20 10 8 8", "a.txt:2: 20 is not a fraction"),
                                   {"0 0.5 0.5 0.5 0.5 0.9", "there are 5 numbers"},
                                   {"0 0.5 0.5 nan 0.5", "not a fraction"},
                                   {"gull 0.5 0.5 0.5 0.5", "does not start with a class number"},
                                   {"2 0.5 0.5 0.5 0.5", "has no name for class 2"}}) {
    EXPECT_THAT(Read(absl::StrCat(kRow, row), "obj.names", "gull\ntern"),
                ElementsAre(HasSubstr(cause)));
  }
  EXPECT_THAT(Read(kRow, "obj.names", "gull\n\ntern"), ElementsAre(HasSubstr("obj.names:2")));
  EXPECT_THAT(Read(kRow, "data.yaml", "names: [gull"), ElementsAre(HasSubstr("YAML is damaged")));
  EXPECT_THAT(Read(kRow, "data.yaml", "names: gull"), ElementsAre(HasSubstr("`names` must be")));
}

TEST(Yolo, ReadsBackRandomRowsAndSurvivesTheirDamage) {
  constexpr std::string_view kNames = "names: [gull, tern]";
  const Warnings quiet;
  Random random = RandomStream(2, 0);
  for (int i = 0; i < 150; ++i) {
    Photo photo{"a.png"};
    std::string text;
    for (int rows = 1 + Below(4, random); rows > 0; --rows) {
      const int label = Below(2, random);
      const cv::Rect box{Below(20, random), Below(10, random), 2 + Below(18, random),
                         2 + Below(8, random)};
      photo.objects.push_back({label == 0 ? "gull" : "tern", box});
      const Box b(box.x / 40.0, box.y / 20.0, box.width / 40.0, box.height / 20.0);
      const std::vector<double> centred = {b.x + b.width / 2, b.y + b.height / 2, b.width,
                                           b.height};
      const std::vector<double> polygon = {b.br().x, b.y, centred[0], b.br().y, b.x, centred[1]};
      const char* gap = std::array{" ", "\t", "  ", ","}[Below(4, random)];
      const std::string numbers = absl::StrJoin(Below(2, random) == 0 ? centred : polygon, gap);
      absl::StrAppend(&text, label, gap, numbers,
                      std::array{"\n", " \r\n", "\n\n"}[Below(3, random)]);
    }
    ASSERT_THAT(Read(text, "data.yaml", kNames), ElementsAre(Describe(photo))) << text;
    const auto read_or_refused =
        testing::AnyOf(testing::StartsWith("a.png"), testing::StartsWith("INVALID_ARGUMENT"));
    EXPECT_THAT(Read(Mutated(text, random), "data.yaml", kNames), testing::Each(read_or_refused));
    EXPECT_THAT(Read(text, "data.yaml", Mutated(std::string(kNames), random)),
                testing::Each(read_or_refused));
  }
}

}  // namespace
}  // namespace symbio
