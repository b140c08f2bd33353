#include <map>

#include "common/server/process.h"
#include "tools/cli/commands.h"

namespace symbio {
namespace {

Action Define(CLI::App& app) {
  app.set_version_flag("--version", SYMBIO_VERSION);
  app.require_subcommand(1);
  std::map<const CLI::App*, Action> actions;
  const auto add = [&](const char* name, const char* purpose, Action (*define)(CLI::App&)) {
    CLI::App* command = app.add_subcommand(name, purpose);
    actions[command] = define(*command);
  };
  add("train", "Learn a model from labelled photos", DefineTrain);
  add("eval", "Score a model on a data set's test split", DefineEval);
  add("classify", "Classify photos, with a model or a server", DefineClassify);
  add("serve", "Serve the gRPC API from one process", DefineServe);
  add("inspect", "Describe a model, and draw its filters", DefineInspect);
  return [&app, actions] { return actions.at(app.get_subcommands().front())(); };
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  return symbio::RunProgram("symbio",
                            "Tells near-identical kinds apart, and shows where it looked.", argc,
                            argv, symbio::Define);
}
