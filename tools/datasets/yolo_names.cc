#include "tools/datasets/yolo_names.h"

#include <yaml.h>

#include <memory>
#include <span>

#include "absl/strings/numbers.h"
#include "tools/datasets/photo_files.h"
#include "tools/datasets/text_table.h"

namespace symbio {
namespace {

constexpr std::array<std::string_view, 2> kYamlExtensions = {".yaml", ".yml"};
constexpr std::array<std::string_view, 2> kListExtensions = {".names", ".labels"};

class Yaml {
 public:
  Yaml() = default;
  Yaml(const Yaml&) = delete;
  Yaml& operator=(const Yaml&) = delete;
  ~Yaml() { yaml_document_delete(&document_); }

  absl::Status Load(const Path& file) {
    ASSIGN_OR_RETURN(const std::string text, ReadText(file));
    yaml_parser_t parser;
    if (yaml_parser_initialize(&parser) == 0) return absl::ResourceExhaustedError("out of memory");
    const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> owner(&parser,
                                                                              yaml_parser_delete);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
    if (yaml_parser_load(&parser, &document_) != 0) return absl::OkStatus();
    return InvalidArgument(PlaceOf(file, parser.problem_mark.line + 1),
                           ": the YAML is damaged: ", absl::NullSafeStringView(parser.problem));
  }

  // Nodes are numbered from kRoot. Empty unless `node` is a scalar.
  std::string Text(int node) {
    const yaml_node_t* found = yaml_document_get_node(&document_, node);
    if (found == nullptr || found->type != YAML_SCALAR_NODE) return "";
    return {reinterpret_cast<const char*>(found->data.scalar.value), found->data.scalar.length};
  }

  // The nodes in a mapping by key, or in a sequence by index.
  std::multimap<std::string, int> Children(int node) {
    std::multimap<std::string, int> children;
    const yaml_node_t* found = yaml_document_get_node(&document_, node);
    if (found != nullptr && found->type == YAML_MAPPING_NODE) {
      const auto& pairs = found->data.mapping.pairs;
      for (const auto& [key, value] : std::span(pairs.start, pairs.top))
        children.emplace(Text(key), value);
    } else if (found != nullptr && found->type == YAML_SEQUENCE_NODE) {
      const auto& items = found->data.sequence.items;
      for (const int item : std::span(items.start, items.top))
        children.emplace(absl::StrCat(children.size()), item);
    }
    return children;
  }

  static constexpr int kRoot = 1;

 private:
  yaml_document_t document_{};
};

// Without labels if the file has no `names`.
absl::StatusOr<YoloNames> ReadYaml(const Path& file) {
  Yaml yaml;
  RETURN_IF_ERROR(yaml.Load(file));
  const std::multimap<std::string, int> keys = yaml.Children(Yaml::kRoot);
  YoloNames names{.file = file, .has_key_points = keys.contains("kpt_shape")};
  for (const auto& [key, node] : keys) {
    const SplitName split = ParseSplitName(key);
    if (split == SplitName::kNone) continue;
    names.sources.emplace(split, yaml.Text(node));
    for (const auto& [index, item] : yaml.Children(node))
      names.sources.emplace(split, yaml.Text(item));
  }
  const auto listed = keys.find("names");
  if (listed == keys.end()) return names;
  bool sound = keys.count("names") == 1;
  for (const auto& [key, node] : yaml.Children(listed->second)) {
    int64_t number = 0;
    sound &= absl::SimpleAtoi(key, &number) && names.labels.emplace(number, yaml.Text(node)).second;
  }
  if (sound && !names.labels.empty()) return names;
  return InvalidArgument(file.string(),
                         ": `names` must be one list, or give each class number one name");
}

absl::StatusOr<YoloNames> ReadList(const Path& file) {
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(file));
  YoloNames names{file};
  for (int i = 0; i < lines.size(); ++i) {
    if (lines[i].number != i + 1) {
      return InvalidArgument(PlaceOf(file, i + 1),
                             ": a blank line or a comment makes the class "
                             "numbers below it ambiguous; remove it");
    }
    const std::optional<TableRow> row = SplitRow(lines[i].text, true);
    const bool numbered = row && row->id == i && row->fields.size() == 1;
    names.labels[i] = numbered ? row->fields.front() : Unquote(lines[i].text);
  }
  return names;
}

}  // namespace

bool IsYoloNamesFile(const Path& file) {
  return HasExtension(file, kYamlExtensions) || HasExtension(file, kListExtensions) ||
         IsNamed(file, "classes.txt");
}

absl::StatusOr<YoloNames> ReadYoloNames(const std::vector<Path>& files) {
  YoloNames chosen;
  for (const bool yaml : {true, false}) {
    for (const Path& file : files) {
      if (!IsYoloNamesFile(file) || HasExtension(file, kYamlExtensions) != yaml) continue;
      ASSIGN_OR_RETURN(YoloNames names, yaml ? ReadYaml(file) : ReadList(file));
      if (names.labels.empty()) continue;
      if (!chosen.labels.empty() && chosen.labels != names.labels) {
        return InvalidArgument(chosen.file.string(), " and ", file.string(),
                               " name different classes; move one of them away");
      }
      names.sources.merge(chosen.sources);
      chosen = std::move(names);
    }
    if (!chosen.labels.empty()) break;
  }
  return chosen;
}

}  // namespace symbio
