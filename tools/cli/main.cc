#include <map>

#include "common/server/process.h"
#include "tools/cli/commands.h"

int main(int argc, char** argv) {
  CLI::App app("Tells near-identical kinds apart, and shows where it looked.", "symbio");
  app.set_version_flag("--version", SYMBIO_VERSION);
  app.require_subcommand(1);
  std::map<const CLI::App*, symbio::Action> actions;
  const auto add = [&](const char* name, const char* purpose, symbio::Action (*define)(CLI::App&)) {
    CLI::App* command = app.add_subcommand(name, purpose);
    actions[command] = define(*command);
  };
  add("train", "Learn a model from boxed photos", symbio::DefineTrain);
  add("eval", "Score a model on a data set's test split", symbio::DefineEval);
  add("classify", "Classify photos, with a model or a server", symbio::DefineClassify);
  add("serve", "Serve the gRPC API from one process", symbio::DefineServe);
  add("inspect", "Describe a model, and draw its filters", symbio::DefineInspect);
  return symbio::RunProgram(app, argc, argv,
                            [&] { return actions[app.get_subcommands().front()](); });
}
