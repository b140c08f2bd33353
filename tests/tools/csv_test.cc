#include <algorithm>
#include <array>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/tools/planted_data.h"

namespace symbio {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Texts Read(std::string_view text) {
  const ScratchFolder folder;
  return Listed(folder.Write("t.csv", text));
}

TEST(Csv, ReadsATableAsPeopleSaveIt) {
  for (const char* text :
       {"path,label,x,y,width,height\na.jpg,tern,1.5,2,3,4",
        "\uFEFFSurvey, 2024\r\n\r\nFile Name;Notes;Species;XMin;YMin;XMax;YMax\r\n;;;\r\n"
        "b\\a.jpg;\"one;\r\n\"\"two\"\"\";tern;1,5;2;4,5;6;;\r\n",
        "sep=\t\nbbox_h\tbbox_w\tTop\tLeft\tid\timage\tclass_id\tclass\n4\t3\t2\t1.5\t9\ta."
        "jpg\t7\ttern",
        "path, label, x, y, w, h\n\"a.jpg\" , \" tern\", \"1,5\", 2, 3, 4\n# "
        "end\na.jpg,tern,1.5,2,3,4"}) {
    EXPECT_THAT(Read(text), ElementsAre("a.jpg tern(1.5 2 3 4)")) << text;
  }
}

TEST(Csv, GathersTheRowsOfAPhoto) {
  EXPECT_THAT(Read("path,label,x,y,w,h,group\na.jpg,tern,1,2,3,4\nb.jpg,gull,,,,,NA\n"
                   "./a.jpg,gull,5,6,7,8,nest\nc.jpg,gull,NA,NA,NA,NA\nd.jpg,"),
              ElementsAre("a.jpg tern(1 2 3 4) gull(5 6 7 8) @nest", "b.jpg gull", "c.jpg gull",
                          "d.jpg !"));
}

TEST(Csv, FindsTheSplitInAnyColumnOrElseInThePaths) {
  for (const char* text :
       {"class id,filepaths,labels,data set\n0,a.jpg,tern,train\n0,b.jpg,tern,test",
        "path,label,Usage\na.jpg,tern,Training\nb.jpg,tern,PublicTest",
        "path,label,is_train\na.jpg,tern,1\nb.jpg,tern,0",
        "path,label,is_valid\na.jpg,tern,False\nb.jpg,tern,True",
        "path,label,is_valid\ntrain/a.jpg,tern,0\ntest/b.jpg,tern,0",
        "path,label,dataset\ntrain/a.jpg,tern,inat\ntest/b.jpg,tern,inat",
        "path,label\n/test/birds_train/a.jpg,tern\n/test/birds_test/b.jpg,tern",
        "path,label,split\ntest/a.jpg,tern,train\ntrain/b.jpg,tern,test"}) {
    EXPECT_THAT(Read(text), ElementsAre("a.jpg train tern", "b.jpg test tern")) << text;
  }
  EXPECT_THAT(Read("path,label\ntrain/a.jpg,1\nbus/b.jpg,2\nTest tube/c.jpg,3"),
              ElementsAre("a.jpg 1", "b.jpg 2", "c.jpg 3"));
  EXPECT_THAT(Read("path,label\n/test/a.jpg,tern"), ElementsAre("a.jpg tern"));
}

TEST(Csv, AMissingValueIsNoLabel) {
  EXPECT_THAT(Read("path,label\na.jpg,NA\nb.jpg,#N/A\nc.jpg,nan\nd.jpg,None"),
              ElementsAre("a.jpg !", "b.jpg !", "c.jpg !", "d.jpg None"));
}

TEST(Csv, NamesWhatIsAmbiguous) {
  const std::map<std::string, std::string> causes = {
      {"a.jpg,tern", "no header names"},
      {"path,label,species\n", "t.csv:1: the columns 'label' and 'species' mean the same"},
      {"path,label,x,y,width\n", "a box needs the columns"},
      {"path,label,x_center,y_center,w,h\n", "not 'x_center'"},
      {"path,label,bbox\n", "not 'bbox'"},
      {"path,label\na.jpg,Tern, Arctic", "t.csv:2: the row has 3 cells"},
      {"path,label\na.jpg,\"tern\nb.jpg,gull", "t.csv:2: a quote is not closed"},
      {"path,label\na.jpg,\"tern\nb.jpg,gull\"",
       "t.csv:2: the path or the label holds a line break"},
      {"path,label\n,tern", "no path"},
      {"path,label,split\na.jpg,tern,1", "must be train, val or test, not '1'"},
      {"path,label,is_train\na.jpg,tern,2", "must be 1, 0, true or false, not '2'"},
      {"path;label;x;y;w;h\na.jpg;tern;1,275;2;3;4", "decimals or thousands"},
      {"path;label;x;y;w;h\na.jpg;tern;1.275;2,5;3;4", "t.csv:2: the point in '1.275'"},
      {"path;label;x;y;w;h\na.jpg;tern;1;;3;4", "all four"},
      {"path,label\na.jpg,caf\xe9", "not UTF-8"}};
  for (const auto& [text, cause] : causes) EXPECT_THAT(Read(text), ElementsAre(HasSubstr(cause)));
}

struct Planted {
  std::string text;
  Texts photos;
};

// A table in a random dialect, with its columns in a random order.
Planted RandomTable(Random& random) {
  const std::string separator(1, ",;\t"[Below(3, random)]);
  const std::string line_end = std::array{"\n", "\r\n", "\r", "\n\n"}[Below(4, random)];
  const bool corners = Below(2, random) == 0;
  const std::string decimal = Below(2, random) == 0 ? "." : ",";
  const std::vector<int> order = Permutation(7, random);
  Planted table{Below(2, random) == 0 ? "\uFEFFMy birds" + line_end : ""};
  const auto write = [&](const Texts& cells) {
    Texts written;
    for (const int column : order) {
      const std::string& cell = cells[column];
      const bool quote =
          cell.find_first_of(separator + "\"\n") != std::string::npos || Below(4, random) == 0;
      written.push_back(
          quote ? absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"") : cell);
    }
    table.text += absl::StrJoin(written, separator) + line_end;
  };
  write({"Path", "LABEL", "x", "y", corners ? "xmax" : "w", corners ? "ymax" : "h", "notes"});
  for (int i = 0, rows = 1 + Below(6, random); i < rows; ++i) {
    const std::string label =
        std::array{"tern", "Tern, \"Arctic\"", "mouette; é", "7"}[Below(4, random)];
    const auto length = [&] { return Below(4000, random) / 4.0; };
    const Box box{length(), length(), length(), length()};
    const bool boxed = Below(4, random) > 0;
    const Photo photo{.file = absl::StrCat(i, ", a.jpg"), .objects = {{label, box, 0, boxed}}};
    const cv::Point2d second = corners ? box.br() : cv::Point2d(box.size());
    Texts cells = {"in\\" + photo.file.string(), label};
    for (const double number : {box.x, box.y, second.x, second.y})
      cells.push_back(boxed ? absl::StrReplaceAll(absl::StrCat(number), {{".", decimal}}) : "");
    cells.emplace_back(Below(2, random) == 0 ? "" : "two\nlines, \"quoted\"");
    write(cells);
    table.photos.push_back(Describe(photo));
  }
  return table;
}

TEST(Csv, ReadsBackRandomTablesAndSurvivesTheirDamage) {
  const Warnings quiet;
  Random random = RandomStream(1, 0);
  for (int i = 0; i < 300; ++i) {
    const Planted table = RandomTable(random);
    ASSERT_EQ(Read(table.text), table.photos) << table.text;
    const ScratchFolder folder;
    const auto photos = ReadDataset(folder.Write("t.csv", Mutated(table.text, random)));
    if (!photos.ok()) {
      EXPECT_THAT(photos, Refused("t.csv"));
      continue;
    }
    for (const Photo& photo : *photos)
      EXPECT_TRUE(!photo.fault.ok() || !photo.objects.at(0).label.empty());
  }
}

}  // namespace
}  // namespace symbio
