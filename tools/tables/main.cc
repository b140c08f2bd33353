// Repeats the tables of Chai et al. on a data set, and prints them as Markdown.
#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "common/server/process.h"
#include "tools/tables/markdown.h"

namespace symbio {
namespace {

const std::map<std::string, Benchmark>& Benchmarks() {
  static const std::map<std::string, Benchmark> benchmarks = {{"birds11", Benchmark::kBirds2011},
                                                              {"birds10", Benchmark::kBirds2010},
                                                              {"dogs", Benchmark::kDogs}};
  return benchmarks;
}

struct Flags {
  ExperimentOptions experiments{.profile = kTablesProfile};
  PlanOptions plan;
  std::vector<int> tables = {1, 2, 3, 4};
  std::string published = "birds11";
};

absl::Status Run(Flags& flags) {
  flags.plan.published = Benchmarks().at(flags.published);
  std::vector<PaperTable> tables;
  for (const int number : flags.tables) {
    const absl::StatusOr<PaperTable> table = PlanTable(number, flags.plan);
    if (!table.ok()) return UsageError(table.status());
    for (const PaperRow& row : table->rows) flags.experiments.variants.push_back(row.settings);
    tables.push_back(*table);
  }
  ASSIGN_OR_RETURN(const Experiments experiments, Experiments::Open(flags.experiments));
  for (const PaperTable& table : tables) {
    ASSIGN_OR_RETURN(const std::string text,
                     TableMarkdown(table, flags.plan.published, experiments));
    std::cout << text << std::flush;
  }
  return absl::OkStatus();
}

Action Define(CLI::App& app) {
  const auto flags = std::make_shared<Flags>();
  const auto add_overrides = [&](const char* name, auto& overrides, const char* help) {
    app.add_option(name, overrides, help)->type_name("KEY=VALUE")->allow_extra_args(false);
  };
  app.add_option("DATA", flags->experiments.data, "Photos in any layout that train reads")
      ->required();
  app.add_option("--work", flags->experiments.work,
                 "Keeps the models and their scores, so that another run resumes")
      ->type_name("DIR")
      ->required();
  app.add_option("--tables", flags->tables, "Which to print, in this order (default: 1,2,3,4)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, kPaperTables));
  app.add_option("--published", flags->published,
                 "The data set whose published figures are shown (default: birds11)")
      ->transform(CLI::IsMember(Benchmarks(), CLI::ignore_case));
  add_overrides("--set", flags->plan.overrides, "Overrides one setting; may be repeated");
  add_overrides("--sweep-set", flags->plan.sweep_overrides, "The same for Tables 3 and 4 only");
  AddThreadsFlag(app, flags->experiments.threads);
  return [flags] { return Run(*flags); };
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  return symbio::RunProgram("symbio-tables", "Sets Symbio's figures beside the paper's tables.",
                            argc, argv, symbio::Define);
}
