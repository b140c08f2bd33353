#include "tools/datasets/voc_annotation.h"

#include <array>
#include <pugixml.hpp>

#include "absl/strings/match.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

// Tags may be in any letter case.
pugi::xml_node Child(const pugi::xml_node& parent, std::string_view name) {
  return parent.find_child(
      [&](const pugi::xml_node& child) { return absl::EqualsIgnoreCase(child.name(), name); });
}

absl::StatusOr<Box> ReadBox(const pugi::xml_node& box, int first_pixel) {
  constexpr std::array kNames = {"xmin", "ymin", "xmax", "ymax"};
  std::array<double, kNames.size()> edges{};
  for (int i = 0; i < edges.size(); ++i) {
    ASSIGN_OR_RETURN(edges[i], About(kNames[i], ParseNumber(Child(box, kNames[i]).child_value())));
  }
  return Box(edges[0] - first_pixel, edges[1] - first_pixel, edges[2] - edges[0] + 1,
             edges[3] - edges[1] + 1);
}

absl::Status ReadObject(const pugi::xml_node& object, int index, int first_pixel, Photo& photo) {
  ASSIGN_OR_RETURN(const Box box, ReadBox(Child(object, "bndbox"), first_pixel));
  if (Child(object, "difficult").text().as_bool()) {
    photo.difficult.push_back(box);
    return absl::OkStatus();
  }
  photo.objects.push_back({Child(object, "name").child_value(), box, index});
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadAnnotation(const Path& file, int first_pixel, Photo& photo) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file));
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(
      bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!parsed)
    return InvalidArgument(file.string(), ": the XML is damaged: ", parsed.description());
  const pugi::xml_node annotation = Child(document, "annotation");
  if (!annotation) return InvalidArgument(file.string(), ": there is no <annotation>");
  const pugi::xml_node size = Child(annotation, "size");
  ASSIGN_OR_RETURN(photo.stated_size,
                   About(file.string(), ParseStatedSize(Child(size, "width").child_value(),
                                                        Child(size, "height").child_value())));
  int index = 0;
  for (const pugi::xml_node& object : annotation.children()) {
    if (!absl::EqualsIgnoreCase(object.name(), "object")) continue;
    ++index;
    RETURN_IF_ERROR(About(absl::StrCat(file.string(), ": object ", index),
                          ReadObject(object, index, first_pixel, photo)));
  }
  return absl::OkStatus();
}

}  // namespace symbio
