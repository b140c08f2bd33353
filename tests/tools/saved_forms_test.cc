// Every layout, as other systems and programs save it.
#include "absl/strings/str_replace.h"
#include "common/image/codec.h"
#include "tests/tools/planted_layouts.h"
#include "tools/datasets/file_finder.h"

namespace symbio {
namespace {

using std::string_literals::operator""s;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Replacements = std::vector<std::pair<std::string_view, std::string_view>>;

bool IsPlantedPhoto(const std::string& text) { return text.starts_with('$'); }

// Each layout must read the same after `change`, but for `seen`, and with no new warning.
void ExpectSameAfter(const std::function<void(Files&)>& change, const Replacements& seen = {}) {
  for (auto [layout, files] : EveryLayoutAndUnsplit()) {
    const Warnings warnings;
    const auto count = [&] { return std::ranges::count(warnings.text(), '\n'); };
    Texts expected = SurveyedFiles(files);
    ASSERT_THAT(expected, testing::Contains(testing::StartsWith("a.png "))) << layout;
    for (std::string& text : expected) absl::StrReplaceAll(seen, &text);
    const int usual = count();
    change(files);
    EXPECT_THAT(SurveyedFiles(files), testing::UnorderedElementsAreArray(expected)) << layout;
    EXPECT_EQ(count(), 2 * usual) << layout << ": " << warnings.text();
  }
}

// Renames in the photos' paths, in the other files' paths, and in those files' text.
auto Renaming(const Replacements& photos, const Replacements& others, const Replacements& inside) {
  return [=](Files& files) {
    for (auto& [name, text] : files) {
      absl::StrReplaceAll(IsPlantedPhoto(text) ? photos : others, &name);
      absl::StrReplaceAll(inside, &text);
    }
  };
}

TEST(SavedForms, AByteOrderMarkAndCrlf) {
  ExpectSameAfter([](Files& files) {
    for (auto& [name, text] : files) {
      if (!IsPlantedPhoto(text))
        text = absl::StrCat("\uFEFF", absl::StrReplaceAll(text, {{"\n", "\r\n"}}), "\r\n");
    }
  });
}

TEST(SavedForms, StrayFilesInEveryFolder) {
  ExpectSameAfter([](Files& files) {
    for (const auto& [name, text] : Files(files)) {
      const Path folder = Path(name).parent_path();
      for (const std::string& stray :
           {".DS_Store"s, "Thumbs.db"s, "desktop.ini"s, "._" + Path(name).filename().string()})
        files.emplace_back(folder / stray, "\0\5\26\7"s);
      files.emplace_back("__MACOSX/" + name, text);
      if (IsPlantedPhoto(text)) files.emplace_back(folder / "raw.NEF", "II*\0\10\0\0\0"s);
    }
  });
}

TEST(SavedForms, NamesWithSpacesAndAccentsInEitherForm) {
  for (const auto& [disk, text] : {std::pair("e\u0301 鳥", "é 鳥"), {"é 鳥", "e\u0301 鳥"}}) {
    const std::string on_disk = absl::StrCat(disk, ".png");
    const std::string listed = absl::StrCat(text, ".png");
    const std::string beside = absl::StrCat("/", text);
    ExpectSameAfter(Renaming({{"a.png", on_disk}, {"tern", disk}},
                             {{"tern", disk},
                              {"/a.xml", beside + ".xml"},
                              {"/a.txt", beside + ".txt"},
                              {"tern/a", disk + beside}},
                             {{"a.png", listed}, {"tern", text}}),
                    {{"a.png", on_disk}, {"tern", "é 鳥"}});
  }
}

TEST(SavedForms, APhotoWithAnotherExtensionOrNone) {
  for (const char* name : {"a", "a.dat", "a.jpg", "a.BMP"})
    ExpectSameAfter(Renaming({{"a.png", name}}, {}, {{"a.png", name}}), {{"a.png", name}});
  ExpectSameAfter(Renaming({{".png", ".PNG"}}, {}, {}), {{".png", ".PNG"}});
}

TEST(SavedForms, BackslashesInListedPaths) {
  ExpectSameAfter([](Files& files) {
    for (auto& [name, text] : files) {
      absl::StrReplaceAll({{"a.png", name.ends_with(".json") ? R"(.\\a.png)" : R"(.\a.png)"}},
                          &text);
      if (name.ends_with("Main/test.txt")) text = R"(JPEGImages\c.png)";
    }
  });
}

TEST(SavedForms, DecimalCoordinatesInAnyCaseOfTagOrHeader) {
  const auto expected = ElementsAre("a.png tern(4.5 2.25 20 10)");
  EXPECT_THAT(SurveyedFiles({{"JPEGImages/a.png", "$0"},
                             {"Annotations/a.XML",
                              "<Annotation><Size><Width>Unknown</Width></Size><Object><Name> tern "
                              "</Name><BndBox><XMin>5,5</XMin><YMin>3.25</YMin><XMax>2.45e1</XMax>"
                              "<YMax>12.25</YMax></BndBox></Object></Annotation>"}}),
              expected);
  EXPECT_THAT(SurveyedFiles({{"a.png", "$0"},
                             {"a.csv", "FILE;Label;X;Y;WIDTH;Height\na.png;tern;4,5;2,25;20;10"}}),
              expected);
  EXPECT_THAT(SurveyedFiles({{"images/a.png", "$0"},
                             {"images.txt", "1;a.png"},
                             {"classes.txt", "1;tern"},
                             {"image_class_labels.txt", "1;1"},
                             {"Bounding_Boxes.txt", "ID;X;Y;W;H\n1;4,5;2,25;20;10"}}),
              expected);
  EXPECT_THAT(SurveyedFiles(
                  {{"a.png", "$0"}, {"a.txt", "0;0,3625;0,3625;0,5;0,5"}, {"classes.txt", "tern"}}),
              expected);
}

TEST(FileFinder, DoesNotGuessBetweenTwoFiles) {
  const ScratchFolder folder;
  for (const char* name : {"Ab", "aB", "E\u0301", "e\u0301"}) folder.Write(name, "");
  FileFinder finder;
  EXPECT_EQ(finder.Find(folder.path() / "ab"), folder.path() / "ab");
  EXPECT_EQ(finder.Find(folder.path() / "é"), folder.path() / "e\u0301");
}

TEST(FileFinder, NeedsExactNamesPastItsRoom) {
  const ScratchFolder folder;
  for (const char* name : {"a", "b", "c"}) folder.Write(name, "");
  EXPECT_EQ(FileFinder(4).Find(folder.path() / "A"), folder.path() / "a");
  EXPECT_EQ(FileFinder(2).Find(folder.path() / "A"), folder.path() / "A");
}

// A JPEG that is stored as 40 x 20, and displayed as 20 x 40.
std::string TurnedPhoto() {
  const std::string exif =
      "\xFF\xE1\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
  return EncodeImage(Image::zeros(20, 40), ".jpg[keep=none]").value().insert(2, exif);
}

Texts SurveyedRows(const std::string& photo, const std::string& rows) {
  return SurveyedFiles(
      {{"a.jpg", photo}, {"a.csv", "path,label,x,y,w,h,image_width,image_height\n" + rows}});
}

TEST(StatedSize, BoxesForTheStoredPictureOfATurnedPhotoAreNamed) {
  const Warnings warnings;
  EXPECT_THAT(SurveyedRows(TurnedPhoto(), "a,tern,2,10,10,28"),
              ElementsAre("a.jpg tern(2 10 10 28)"));
  EXPECT_THAT(SurveyedRows(TurnedPhoto(), "a,tern,2,10,10,28,40,80"),
              ElementsAre("a.jpg tern(1 5 5 14)"));
  EXPECT_THAT(warnings.text(), IsEmpty());
  EXPECT_THAT(SurveyedRows(TurnedPhoto(), "a,tern,2,2,9,9,40,20"), IsEmpty());
  EXPECT_THAT(warnings.text(), HasSubstr("it was turned, perhaps by its EXIF orientation"));
  EXPECT_THAT(SurveyedRows(TurnedPhoto(), "a,tern,2,2,9,9\na,gull,5,2,20,15"), IsEmpty());
  EXPECT_THAT(warnings.text(), HasSubstr("fit a picture of 40 x 20, but its EXIF orientation"));
}

TEST(StatedSize, WhatLeavesItInDoubtIsNamed) {
  const Warnings warnings;
  EXPECT_THAT(SurveyedRows("$0", "a,tern,30,5,15,10"), ElementsAre("a.jpg tern(30 5 10 10)"));
  EXPECT_THAT(SurveyedRows("$0", "a,tern,0,0,999,999"), ElementsAre("a.jpg tern(0 0 40 20)"));
  EXPECT_THAT(SurveyedRows("$0", "a,tern,20,10,50,25"), IsEmpty());
  EXPECT_THAT(warnings.text(), HasSubstr("if it was resized"));
  EXPECT_THAT(SurveyedRows("$0", "a,tern,2,2,9,9,40,20\na,gull,22,2,9,9,80,40"), IsEmpty());
  EXPECT_THAT(warnings.text(), HasSubstr("its rows state different sizes"));
  EXPECT_THAT(SurveyedRows("$0", "a,tern,2,2,9,9,\"1,600\",800"),
              ElementsAre(HasSubstr("the photo's width: the comma in '1,600'")));
}

TEST(SavedForms, NamesCannotForgeAWarning) {
  const Warnings warnings;
  EXPECT_THAT(SurveyedFiles({{"tern/a.png", "$0"}, {"gull/\033[2J\nforged\xC2\x9B.png", "text"}}),
              ElementsAre("a.png tern"));
  EXPECT_THAT(warnings.text(), HasSubstr(R"(gull/\x1b[2J\x0aforged\xc2\x9b.png: the image)"));
}

}  // namespace
}  // namespace symbio
