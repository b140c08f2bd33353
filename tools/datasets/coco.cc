// The layout of COCO: JSON files of images, categories and annotations.
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "common/image/codec.h"
#include "tools/datasets/annotation_files.h"
#include "tools/datasets/layouts.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

using Json = nlohmann::json;

// The keys of the sections' entries that are read. The rest, such as polygons, is never stored.
constexpr auto kKeys = std::to_array<std::string_view>(
    {"id", "file_name", "width", "height", "name", "image_id", "category_id", "bbox", "iscrowd"});

// Ids and numbers come both bare and quoted. Empty for null, a list or an object.
std::string TextOf(const Json& value) {
  if (value.is_string())
    return std::string(absl::StripAsciiWhitespace(value.get_ref<const std::string&>()));
  if (value.is_null() || value.is_structured()) return "";
  return std::string(absl::StripSuffix(value.dump(), ".0"));
}

std::string TextAt(const Json& entry, const char* key) {
  return entry.contains(key) ? TextOf(entry[key]) : "";
}

absl::StatusOr<std::string> RequiredText(const Json& entry, const char* key) {
  std::string text = TextAt(entry, key);
  if (text.empty()) return InvalidArgument("it has no ", key);
  return text;
}

absl::StatusOr<std::optional<Box>> BoxOf(const Json& entry) {
  const auto bbox = entry.find("bbox");
  if (bbox == entry.end() || bbox->empty()) return std::nullopt;
  std::array<double, 4> numbers{};
  if (!bbox->is_array() || bbox->size() != numbers.size())
    return InvalidArgument("its bbox is not [x, y, width, height]");
  for (int i = 0; i < numbers.size(); ++i) {
    ASSIGN_OR_RETURN(numbers[i], About("its bbox", ParseNumber(TextOf((*bbox)[i]))));
  }
  return Box(numbers[0], numbers[1], numbers[2], numbers[3]);
}

// Takes a file's entries one at a time as they are parsed, with the sections in any order.
class CocoReader {
 public:
  CocoReader(const Path& file, Problems& problems) : file_(file), problems_(problems) {}

  // The parser's callback, which says whether to store `parsed`.
  bool Visit(int depth, Json::parse_event_t event, const Json& parsed) {
    using enum Json::parse_event_t;
    if (event == key && depth == 1) {
      section_ = parsed;
      index_ = 0;
    }
    if (depth == 0) return true;
    if (section_ != "images" && section_ != "categories" && section_ != "annotations") return false;
    if (event == key && depth == 3)
      return std::ranges::count(kKeys, parsed.get_ref<const std::string&>()) > 0;
    if (event != object_end || depth != 2) return true;
    Blame(section_, index_, Add(parsed));
    ++index_;
    return false;
  }

  std::vector<ListedPhoto> Finish() && {
    for (const Annotation& annotation : annotations_)
      Blame("annotations", annotation.index, Attach(annotation));
    return std::move(photos_);
  }

 private:
  struct Annotation {
    int index;
    bool crowd;
    std::string image;
    std::string category;
    std::optional<Box> box;
  };

  void Blame(std::string_view section, int index, const absl::Status& status) {
    if (status.ok()) return;
    problems_.Add(Problem::kUnreadableRow,
                  About(absl::StrCat(file_.string(), ": ", section, "[", index, "]"), status));
  }

  absl::Status Add(const Json& entry) {
    if (section_ == "annotations") return AddAnnotation(entry);
    ASSIGN_OR_RETURN(const std::string id, RequiredText(entry, "id"));
    if (section_ == "categories") {
      ASSIGN_OR_RETURN(const std::string name, RequiredText(entry, "name"));
      if (labels_.try_emplace(id, name).first->second == name) return absl::OkStatus();
      return InvalidArgument("another category has the id ", id);
    }
    ASSIGN_OR_RETURN(const std::string name, RequiredText(entry, "file_name"));
    ASSIGN_OR_RETURN(const cv::Size2d size,
                     ParseStatedSize(TextAt(entry, "width"), TextAt(entry, "height")));
    if (!indices_.try_emplace(id, photos_.size()).second)
      return InvalidArgument("another image has the id ", id);
    photos_.push_back({{.file = PortablePath(name), .stated_size = size}});
    return absl::OkStatus();
  }

  absl::Status AddAnnotation(const Json& entry) {
    const std::string crowd = TextAt(entry, "iscrowd");
    Annotation annotation{index_, crowd == "1" || crowd == "true"};
    ASSIGN_OR_RETURN(annotation.image, RequiredText(entry, "image_id"));
    ASSIGN_OR_RETURN(annotation.category, RequiredText(entry, "category_id"));
    ASSIGN_OR_RETURN(annotation.box, BoxOf(entry));
    annotations_.push_back(std::move(annotation));
    return absl::OkStatus();
  }

  absl::Status Attach(const Annotation& annotation) {
    const auto index = indices_.find(annotation.image);
    if (index == indices_.end()) return InvalidArgument("no image has the id ", annotation.image);
    const auto label = labels_.find(annotation.category);
    if (label == labels_.end())
      return InvalidArgument("no category has the id ", annotation.category);
    Photo& photo = photos_[index->second].photo;
    if (annotation.crowd) {
      photo.difficult.push_back(annotation.box.value_or(Box(0, 0, kMaxImageSide, kMaxImageSide)));
    } else {
      photo.objects.push_back(
          {label->second, annotation.box.value_or(Box()), 0, annotation.box.has_value()});
    }
    return absl::OkStatus();
  }

  const Path& file_;
  Problems& problems_;
  std::string section_;
  int index_ = 0;  // Of the entry in its section.
  std::vector<ListedPhoto> photos_;
  std::vector<Annotation> annotations_;
  std::unordered_map<std::string, int> indices_;  // In photos_, by id.
  std::unordered_map<std::string, std::string> labels_;
};

absl::StatusOr<std::vector<ListedPhoto>> ReadCocoFile(const Path& file, Problems& problems) {
  RETURN_IF_ERROR(File::Open(file).status());
  std::ifstream stream(file, std::ios::binary);
  CocoReader reader(file, problems);
  try {
    const Json rest = Json::parse(stream, [&](int depth, Json::parse_event_t event, Json& value) {
      return reader.Visit(depth, event, value);
    });
    if (!rest.contains("images") || !rest["images"].is_array())
      return InvalidArgument(file.string(),
                             ": this is not COCO JSON, as it has no list \"images\"");
  } catch (const std::exception& error) {
    return InvalidArgument(
        file.string(), ": the JSON is damaged: ", std::string_view(error.what()).substr(0, 300));
  }
  return std::move(reader).Finish();
}

bool StartsLikeCoco(std::string_view start) {
  static const RE2 kSection(
      R"re("(images|annotations|categories)"\s*:\s*\[\s*\{(?s:.)*"(image_)?id"\s*:)re",
      RE2::Latin1);
  return RE2::PartialMatch(start, kSection);
}

constexpr std::array<std::string_view, 1> kExtensions = {".json"};

}  // namespace

const AnnotationFormat kCocoFormat = {kExtensions, StartsLikeCoco, ReadCocoFile};

}  // namespace symbio
