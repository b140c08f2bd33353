// One small data set in each layout.
#pragma once

#include <map>

#include "tests/tools/planted_data.h"

namespace symbio {

// A data set as names and contents. $0 to $2 stand for the photos a, b and c, each 40 x 20.
using Files = std::vector<std::pair<std::string, std::string>>;

void Write(const ScratchFolder& folder, const Files& files);
// As Surveyed gives them, from `data` in a new folder.
Texts SurveyedFiles(const Files& files, const Path& data = "");

// A PASCAL VOC annotation of one object.
std::string Voc(std::string_view label, const cv::Rect& box, cv::Size size = {40, 20});

inline constexpr const char* kCocoTrain = R"({"info": {"images": 2}, "annotations": [
  {"image_id": 7, "category_id": 3, "bbox": [4, 2, 20.0, 10], "segmentation": [[1, 2, 3, 4, 5, 6]]},
  {"segmentation": {"counts": [1], "id": {}}, "image_id": "8", "category_id": 1.0, "bbox": [0, 0, 10, "20"]}],
  "images": [{"id": 7, "file_name": "a.png", "width": 40, "height": 20}, {"id": 8, "file_name": "b.png"}],
  "categories": [{"id": 1, "name": "gull"}, {"id": 3, "name": "tern"}]})";
inline constexpr const char* kCocoTest = R"({"categories": [{"id": 0, "name": "tern"}],
  "images": [{"id": 7, "file_name": "c.png", "width": 80, "height": 40}],
  "annotations": [{"image_id": 7, "category_id": 0, "bbox": [40, 20, 40, 20], "iscrowd": 0}]})";
inline constexpr const char* kYoloA = "1 0.35 0.35 0.5 0.5\n";
inline constexpr const char* kYoloB = "0 0 0 0.25 0.5 0.1 1\r\n";
inline constexpr const char* kYoloC = "1 0.75 0.75 0.5 0.5";

// By name, the layouts that have boxes and a split in text.
std::map<std::string, Files> EveryLayout();
// The same and the rest, with Stanford Dogs and class folders.
std::map<std::string, Files> EveryLayoutAndUnsplit();

}  // namespace symbio
