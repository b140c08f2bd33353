#include "tests/tools/planted_layouts.h"

#include "absl/strings/substitute.h"
#include "tests/fuzz/fuzzing.h"

namespace symbio {

void Write(const ScratchFolder& folder, const Files& files) {
  for (const auto& [name, text] : files) {
    EXPECT_TRUE(CreateFolders((folder.path() / name).parent_path()).ok());
    Overwrite(folder.path() / name, text.starts_with('$') ? PhotoBytes(text[1]) : text);
  }
}

Texts SurveyedFiles(const Files& files, const Path& data) {
  const ScratchFolder folder;
  Write(folder, files);
  return Surveyed(folder.path() / data);
}

std::string Voc(std::string_view label, const cv::Rect& box, cv::Size size) {
  return absl::Substitute(
      "<annotation><size><width>$5</width><height>$6</height></size><object><name>$0</name><bndbox>"
      "<xmin>$1</xmin><ymin>$2</ymin><xmax>$3</xmax><ymax>$4</ymax></bndbox></object></annotation>",
      label, box.x + 1, box.y + 1, box.br().x, box.br().y, size.width, size.height);
}

std::map<std::string, Files> EveryLayout() {
  return {
      {"CUB",
       {{"images/a.png", "$0"},
        {"images/b.png", "$1"},
        {"images/c.png", "$2"},
        {"images.txt", "1 a.png\n2 b.png\n3 c.png"},
        {"classes.txt", "1 gull\n2 tern"},
        {"image_class_labels.txt", "1 2\n2 1\n3 2"},
        {"train_test_split.txt", "1 1\n2 1\n3 0"},
        {"bounding_boxes.txt", "1 4 2 20 10\n2 0 0 10 20\n3 20 10 20 10"}}},
      {"VOC",
       {{"JPEGImages/a.png", "$0"},
        {"JPEGImages/b.png", "$1"},
        {"JPEGImages/c.png", "$2"},
        {"annotations/a.xml", Voc("tern", {4, 2, 20, 10})},
        {"annotations/b.xml", Voc("gull", {0, 0, 10, 20}, {0, 0})},
        {"annotations/c.xml", Voc("tern", {10, 5, 10, 5}, {20, 10})},
        {"ImageSets/Main/test.txt", "c"}}},
      {"COCO",
       {{"train2017/a.png", "$0"},
        {"train2017/b.png", "$1"},
        {"val2017/c.png", "$2"},
        {"annotations/instances_train2017.json", kCocoTrain},
        {"annotations/instances_val2017.json", kCocoTest},
        {"annotations/captions_val2017.json", kCocoTest}}},
      {"Roboflow's COCO",
       {{"x/train/a.png", "$0"},
        {"x/valid/b.png", "$1"},
        {"x/train/b.png", "$1"},
        {"x/test/c.png", "$2"},
        {"x/train/_annotations.coco.json", kCocoTrain},
        {"x/test/_annotations.coco.json", kCocoTest}}},
      {"YOLO",
       {{"images/train/a.png", "$0"},
        {"images/train/b.png", "$1"},
        {"images/val/c.png", "$2"},
        {"labels/train/a.txt", kYoloA},
        {"labels/train/b.txt", kYoloB},
        {"labels/val/c.txt", kYoloC},
        {"images/test/d.png", "$3"},
        {"runs/plot.png", "$4"},
        {"data.yaml", "names:\n  0: gull\n  1: tern"}}},
      {"Roboflow's YOLO",
       {{"train/images/a.png", "$0"},
        {"valid/images/b.png", "$1"},
        {"test/images/c.png", "$2"},
        {"train/labels/a.txt", kYoloA},
        {"valid/labels/b.txt", kYoloB},
        {"test/labels/c.txt", kYoloC},
        {"data.yaml", "nc: 2\nnames: ['gull', 'tern']"}}},
      {"CSV",
       {{"images/a.png", "$0"},
        {"images/b.png", "$1"},
        {"images/c.png", "$2"},
        {"labels.csv",
         "path,label,x,y,width,height,split\na.png,tern,4,2,20,10,train\n"
         "b,gull,0,0,10,20,val\nc.png,tern,20,10,20,10,Test"}}},
      {"A CSV for each split",
       {{"train/a.png", "$0"},
        {"train/b.png", "$1"},
        {"test/c.png", "$2"},
        {"train.tsv",
         "file\tclass\tx1\ty1\tx2\ty2\na.png\ttern\t4\t2\t24\t12\nb.png\tgull\t0\t0\t10\t20"},
        {"test/_annotations.csv",
         "filename,width,height,class,xmin,ymin,xmax,ymax\nc.png,80,40,tern,40,20,80,40"}}},
  };
}

std::map<std::string, Files> EveryLayoutAndUnsplit() {
  std::map<std::string, Files> layouts = EveryLayout();
  layouts["Dogs"] = {{"Images/tern/a.png", "$0"},
                     {"Images/gull/b.png", "$1"},
                     {"Annotation/tern/a", Voc("x", {3, 1, 20, 10})},
                     {"Annotation/gull/b.xml", Voc("x", {1, 1, 10, 10})}};
  layouts["Class folders"] = {{"tern/a.png", "$0"}, {"gull/b.png", "$1"}};
  layouts["Class folders with boxes"] = {
      {"tern/a.png", "$0"}, {"tern/a.txt", kYoloA}, {"gull/b.png", "$1"}};
  return layouts;
}

}  // namespace symbio
