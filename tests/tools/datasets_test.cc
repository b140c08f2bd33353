#include <map>

#include "absl/strings/str_replace.h"
#include "tests/support/testing.h"
#include "tools/datasets/survey.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;

absl::StatusOr<std::map<int64_t, TableRow>> StrictTable(const Path& file, int fields) {
  Problems problems;
  auto rows = ReadTable(file, fields, problems);
  RETURN_IF_ERROR(problems.Failure());
  return rows;
}

std::vector<std::string> OnlyRow(std::string_view text, int fields) {
  const ScratchFolder folder;
  const auto rows = StrictTable(folder.Write("table.txt", text), fields);
  EXPECT_TRUE(rows.ok() && rows->size() == 1) << rows.status() << text;
  return rows.value().at(7).fields;
}

TEST(TextTable, ReadsNumbersAsPeopleSaveThem) {
  for (const char* text : {"7 1.5 20", "7\t1.5\t20\r\n", "\uFEFF7,1.5,20\r", "7, 1.5, 20,,\n,,,\n",
                           "7;1,5;20", "7 1,5 20", "7 1.5,20", "7|1.5|20", R"("7","1.5","20")",
                           R"(7,"1,5",20)", "Boxes\n\nid x y\n  007   1.5  2e1 \n# end",
                           "7 1.5 20\n7 1.5 20", "2024 field survey\n7 1.5 20"}) {
    const std::vector<std::string> fields = OnlyRow(text, 2);
    EXPECT_EQ(ParseNumber(fields[0]).value(), 1.5) << text;
    EXPECT_EQ(ParseNumber(fields[1]).value(), 20) << text;
  }
}

TEST(TextTable, ASingleFieldKeepsItsSeparators) {
  for (const char* text :
       {"7 Tern, Arctic (é)", "id,name\n7,\"Tern, Arctic (é)\",", "7\tTern, Arctic (é) \r\n"}) {
    EXPECT_THAT(OnlyRow(text, 1), ElementsAre("Tern, Arctic (é)"));
  }
}

TEST(TextTable, FaultsNameTheirLine) {
  const ScratchFolder folder;
  const auto read = [&](std::string_view text) {
    return StrictTable(folder.Write("table.txt", text), 2);
  };
  EXPECT_THAT(read("1 2 3\n\n2 3"),
              Refused("table.txt:3: expected a whole-number id and 2 more fields"));
  EXPECT_THAT(read("1 2 3\n1 2 4"), Refused("table.txt:2: id 1 already has another row"));
  EXPECT_THAT(read("1,2,5,3,5"), Refused("table.txt:1"));
  EXPECT_THAT(read("1 caf\xe9 3"), Refused("not UTF-8"));
  EXPECT_THAT(ParseNumber("1,275"), Refused("decimals or thousands"));
  EXPECT_THAT(StrictTable(folder.Write("classes.txt", "1,Tern,Sterna"), 1),
              Refused("classes.txt:1"));
  EXPECT_THAT(read("\n"), Refused("no row"));
}

TEST(Datasets, ReadsCubByIdFromTheFolderAbove) {
  const ScratchFolder folder;
  folder.Write("cub/Images.txt", "9 b\\x y.jpg\n4 a/z.jpg\n5 a/no box.jpg\n");
  folder.Write("cub/classes.txt", "30 Tern\n12 Gull\n");
  folder.Write("cub/image_class_labels.txt", "4 30\n5 30\n9 12\n");
  folder.Write("cub/bounding_boxes.txt", "9 5 6 7 8\n5,,,,\n4 1.0 2.0 3.0 4.0\n");
  folder.Write("cub/train_test_split.txt", "4 1\n5 1\n9 0\n");
  const Path mask = folder.Write("cub/segmentations/a/z.png", "");
  const std::vector<Photo> photos = ReadDataset(folder.path()).value();
  ASSERT_EQ(photos.size(), 3);
  EXPECT_THAT(photos[1].fault, FailsWith(absl::StatusCode::kNotFound, "no row for id 5"));
  EXPECT_THAT(photos[0], FieldsAre(folder.path() / "cub/images/a/z.jpg", Split::kTrain,
                                   ElementsAre(FieldsAre("Tern", Box(1, 2, 3, 4), 0, true, _)),
                                   ElementsAre(), mask, absl::OkStatus(), ElementsAre(), _, false));
  EXPECT_THAT(photos[2], FieldsAre(folder.path() / "cub/images/b/x y.jpg", Split::kTest,
                                   ElementsAre(FieldsAre("Gull", Box(5, 6, 7, 8), 0, true, _)),
                                   ElementsAre(), "", absl::OkStatus(), ElementsAre(), _, false));

  for (const char* header : {"image_id,x,y,w,h", "ID\tLeft\tTop\tWidth\tHeight",
                             "id box_x box_y box_w box_h", "Boxes"}) {
    folder.Write("cub/bounding_boxes.txt", absl::StrCat(header, "\n4.0 1 2 3 4"));
    EXPECT_EQ(ReadDataset(folder.path()).value().front().objects.front().box, Box(1, 2, 3, 4));
  }
  for (const char* header : {"id,xmin,ymin,xmax,ymax", "id x1 y1 x2 y2", "id;width;height;x;y"}) {
    folder.Write("cub/bounding_boxes.txt", absl::StrCat(header, "\n4 1 2 3 4"));
    EXPECT_THAT(ReadDataset(folder.path()), Refused("must be id, x, y, width and height"));
  }
}

constexpr std::string_view kAnnotation = R"(<annotation>
  <object><name>dog</name><difficult>1</difficult>
    <bndbox><xmin>5</xmin><ymin>5</ymin><xmax>6</xmax><ymax>6</ymax></bndbox></object>
  <object><name> LABEL </name>
    <part><name>head</name><bndbox><xmin>3</xmin><ymin>3</ymin><xmax>4</xmax><ymax>4</ymax></bndbox></part>
    <bndbox><xmin>1</xmin><ymin>2</ymin><xmax>10</xmax><ymax>21.0</ymax></bndbox></object>
</annotation>)";

std::map<std::string, Split> SplitsOf(const Path& data) {
  std::map<std::string, Split> splits;
  const std::vector<Photo> photos = ReadDataset(data).value();
  for (const Photo& photo : photos) splits[photo.file.stem()] = photo.split;
  return splits;
}

TEST(Datasets, ReadsVocObjectsAndEachKindOfSplit) {
  const ScratchFolder folder;
  for (const auto& [name, label] : {std::pair("a", "Person"), {"b", "person"}, {"c", "person"}}) {
    folder.Write(Path("Annotations") / name += ".xml",
                 absl::StrReplaceAll(kAnnotation, {{"LABEL", label}}));
    folder.Write(Path("JPEGImages") / name += ".JPG", "");
    folder.Write(Path("JPEGImages") / name += ".CR2", "");
    folder.Write(Path("Annotations") / name += ".txt", "0 0.5 0.5 1 1");
  }
  folder.Write("Annotations/damaged.xml", "<annotation><object>");
  EXPECT_THAT(
      ReadDataset(folder.path())->front(),
      FieldsAre(folder.path() / "JPEGImages/a.JPG", Split::kNone,
                ElementsAre(FieldsAre("person", Box(0, 1, 10, 20), 2, true, _)),
                ElementsAre(Box(4, 4, 2, 2)), "", absl::OkStatus(), ElementsAre(), _, false));
  using Splits = std::map<std::string, Split>;
  folder.Write("ImageSets/Main/val.txt", "name\nJPEGImages/b.jpg\n");
  EXPECT_EQ(SplitsOf(folder.path()), (Splits{{"a", Split::kTrain},
                                             {"b", Split::kTest},
                                             {"c", Split::kTrain},
                                             {"damaged", Split::kTrain}}));
  folder.Write("ImageSets/Main/train.txt", "a\r\n");
  folder.Write("ImageSets/Main/test.txt", "without_annotation");
  EXPECT_EQ(SplitsOf(folder.path()), (Splits{{"a", Split::kTrain}, {"b", Split::kTest}}));
  folder.Write("ImageSets/Main/test.txt", "c");
  EXPECT_EQ(SplitsOf(folder.path()),
            (Splits{{"a", Split::kTrain}, {"b", Split::kTrain}, {"c", Split::kTest}}));
  folder.Write("ImageSets/Main/trainval.txt", "a\nc");
  EXPECT_THAT(ReadDataset(folder.path()), Refused("'c' is listed both"));
}

TEST(Datasets, NamesWhatItExpected) {
  const ScratchFolder folder;
  EXPECT_THAT(ReadDataset(folder.path()), Refused("expected images.txt"));
  folder.Write("one/images.txt", "");
  folder.Write("two/Annotations/a.xml", "");
  EXPECT_THAT(ReadDataset(folder.path()), Refused("several data sets"));
}

TEST(HoldOut, IsStratifiedSeededAndBlindToOrder) {
  std::vector<SoundPhoto> photos;
  for (const auto& [label, count] : {std::pair("a", 50), {"b", 10}, {"c", 1}}) {
    for (int i = 0; i < count; ++i)
      photos.push_back({{.objects = {{label}}}, photos.size(), {}, photos.size()});
  }
  const std::vector<uint64_t> held_out = HoldOut(photos, 0.6, 1);
  ASSERT_EQ(held_out.size(), 30 + 6);
  EXPECT_LT(held_out[29], 50);
  EXPECT_GE(held_out[30], 50);
  EXPECT_LT(held_out.back(), 60);
  EXPECT_NE(HoldOut(photos, 0.6, 2), held_out);
  std::ranges::reverse(photos);
  EXPECT_EQ(HoldOut(photos, 0.6, 1), held_out);
}

}  // namespace
}  // namespace symbio
