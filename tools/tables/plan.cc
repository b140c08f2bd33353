#include "tools/tables/plan.h"

#include <algorithm>
#include <array>

#include "common/model/settings.h"

namespace symbio {
namespace {

struct RowRecipe {
  std::vector<std::string> cells;
  std::vector<std::string> assignments;
  std::array<PublishedFigures, 3> published;  // By Benchmark.
};

struct Recipe {
  std::string title;
  std::vector<std::string> header;
  std::vector<RowRecipe> rows;
  bool sweep = false;
};

std::vector<std::string> Variant(std::string_view method, std::string_view regions,
                                 std::vector<std::string> more = {}) {
  more.push_back(absl::StrCat("fit.method=", method));
  more.push_back(absl::StrCat("classifier.regions=", regions));
  return more;
}

Recipe Mirroring() {
  return {"The whole system",
          {"Model", "Mirrored training photos"},
          {{{"Symb\\*", "no"},
            Variant("symbiotic", "all", {"classifier.mirror=false"}),
            {{{56.6}, {46.5}, {44.1}}}},
           {{"Symb", "yes"},
            Variant("symbiotic", "all", {"classifier.mirror=true"}),
            {{{59.4, 52.1}, {47.3, 35.4}, {45.6, 40.7}}}}}};
}

Recipe Baselines() {
  Recipe recipe{"Baselines", {"Row", "Model fitting", "Regions"}};
  const auto add = [&](const char* fitting, const char* method, const char* regions,
                       PublishedFigures birds11, PublishedFigures birds10, PublishedFigures dogs) {
    recipe.rows.push_back({{absl::StrCat(recipe.rows.size() + 1), fitting, regions},
                           Variant(method, regions),
                           {birds11, birds10, dogs}});
  };
  add("The whole box", "box", "foreground", {40.7, 32.5}, {27.9, 20.0}, {39.7, 33.0});
  add("GrabCut", "independent", "foreground", {51.1, 40.4}, {39.3, 26.7}, {42.2, 33.9});
  add("Symbiotic", "symbiotic", "foreground", {57.5, 41.9}, {42.1, 25.2}, {47.3, 37.8});
  add("DPM", "independent", "parts", {38.6, 27.3}, {26.7, 15.1}, {22.2, 17.0});
  add("Symbiotic", "symbiotic", "parts", {52.0, 36.0}, {40.1, 23.6}, {34.8, 28.5});
  add("GrabCut and DPM", "independent", "all", {54.4, 46.6}, {41.7, 30.4}, {41.3, 35.8});
  add("Symbiotic", "symbiotic", "all", {59.4, 52.1}, {47.3, 35.4}, {45.6, 40.7});
  return recipe;
}

Recipe ModelSizes() {
  Recipe recipe{.title = "Components and parts", .header = {"N x M"}, .sweep = true};
  const auto add = [&](int components, int parts, PublishedFigures birds11) {
    recipe.rows.push_back({{absl::StrCat(components, " x ", parts)},
                           Variant("symbiotic", "all",
                                   {absl::StrCat("detector.components=", components),
                                    absl::StrCat("detector.parts=", parts)}),
                           {birds11}});
  };
  add(1, 8, {59.2, 54.3});
  add(1, 4, {59.4, 52.1});
  add(1, 2, {58.2, 49.2});
  add(1, 1, {58.3, 45.9});
  add(2, 4, {57.6, 52.0});
  add(2, 2, {55.9, 47.2});
  add(4, 2, {52.9, 46.1});
  return recipe;
}

Recipe AnnotatedHeads() {
  constexpr const char* kHead =
      "detector.part_points=beak+crown+forehead+left eye+right eye+nape+throat";
  Recipe recipe{.title = "Annotated heads", .header = {"Head", "Regions"}, .sweep = true};
  const auto add = [&](bool given, const char* regions, PublishedFigures birds11) {
    recipe.rows.push_back({{given ? "Given" : "Detected", regions},
                           Variant("independent", regions,
                                   {"detector.parts=1", kHead,
                                    given ? "fit.given_parts=true" : "fit.given_parts=false"}),
                           {birds11}});
  };
  add(false, "parts", {52.4, 31.9});
  add(false, "all", {61.0, 51.2});
  add(true, "parts", {60.2, 45.5});
  add(true, "all", {69.5, 62.2});
  return recipe;
}

absl::Status OverrideAll(const std::vector<std::string>& assignments, v1::Settings& settings) {
  for (const std::string& assignment : assignments) RETURN_IF_ERROR(Override(assignment, settings));
  return absl::OkStatus();
}

}  // namespace

std::string BenchmarkName(Benchmark benchmark) {
  return std::array{"Birds 2011", "Birds 2010", "Dogs"}[static_cast<int>(benchmark)];
}

absl::StatusOr<PaperTable> PlanTable(int number, const PlanOptions& options) {
  constexpr std::array<Recipe (*)(), kPaperTables> kRecipes = {Mirroring, Baselines, ModelSizes,
                                                               AnnotatedHeads};
  const Recipe recipe = kRecipes[number - 1]();
  PaperTable table{number, recipe.title, recipe.header, {"finder.passes=0"}};
  std::ranges::copy(options.overrides, std::back_inserter(table.overrides));
  if (recipe.sweep) std::ranges::copy(options.sweep_overrides, std::back_inserter(table.overrides));
  ASSIGN_OR_RETURN(v1::Settings shared, ProfileSettings(kTablesProfile));
  RETURN_IF_ERROR(OverrideAll(table.overrides, shared));
  for (const RowRecipe& row : recipe.rows) {
    v1::Settings settings = shared;
    RETURN_IF_ERROR(OverrideAll(row.assignments, settings));
    RETURN_IF_ERROR(About(absl::StrCat("Table ", number), Validate(settings)));
    table.rows.push_back({row.cells, settings, row.published[static_cast<int>(options.published)]});
  }
  return table;
}

}  // namespace symbio
