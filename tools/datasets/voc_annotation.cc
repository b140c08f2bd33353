#include "tools/datasets/voc_annotation.h"

#include <array>
#include <pugixml.hpp>

#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

absl::StatusOr<Box> ReadBox(const pugi::xml_node& box, int first_pixel) {
  constexpr std::array kNames = {"xmin", "ymin", "xmax", "ymax"};
  std::array<double, kNames.size()> edges{};
  for (int i = 0; i < edges.size(); ++i) {
    ASSIGN_OR_RETURN(edges[i], About(kNames[i], ParseNumber(box.child_value(kNames[i]))));
  }
  return Box(edges[0] - first_pixel, edges[1] - first_pixel, edges[2] - edges[0] + 1,
             edges[3] - edges[1] + 1);
}

absl::Status ReadObject(const pugi::xml_node& object, int index, int first_pixel, Photo& photo) {
  ASSIGN_OR_RETURN(const Box box, ReadBox(object.child("bndbox"), first_pixel));
  if (object.child("difficult").text().as_bool()) {
    photo.difficult.push_back(box);
    return absl::OkStatus();
  }
  photo.objects.push_back({object.child_value("name"), box, index});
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
  const pugi::xml_node annotation = document.child("annotation");
  if (!annotation) return InvalidArgument(file.string(), ": there is no <annotation>");
  const pugi::xml_node size = annotation.child("size");
  photo.stated_size = {size.child("width").text().as_double(),
                       size.child("height").text().as_double()};
  int index = 0;
  for (const pugi::xml_node& object : annotation.children("object")) {
    ++index;
    RETURN_IF_ERROR(About(absl::StrCat(file.string(), ": object ", index),
                          ReadObject(object, index, first_pixel, photo)));
  }
  return absl::OkStatus();
}

}  // namespace symbio
