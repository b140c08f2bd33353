#include <unistd.h>

#include <cstdio>
#include <map>

#include "common/base/files.h"
#include "common/server/process.h"
#include "tools/cli/commands.h"

namespace symbio {
namespace {

// `batch` is a program of its own, since loading Arrow would slow the start of every command.
// Returns only if it cannot be started.
int BecomeBatch(char** arguments) {
  std::error_code ignored;
  const Path program =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("symbio-batch");
  execv(program.c_str(), arguments);
  std::perror(program.c_str());
  return 1;
}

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
  add("batch", kBatchPurpose, [](CLI::App&) -> Action {
    return [] { return UsageError(InvalidArgument("'batch' must be the first argument")); };
  });
  add("serve", "Serve the gRPC API from one process", DefineServe);
  add("inspect", "Describe a model, and draw its filters", DefineInspect);
  return [&app, actions] { return actions.at(app.get_subcommands().front())(); };
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "batch") return symbio::BecomeBatch(argv + 1);
  return symbio::RunProgram("symbio",
                            "Tells near-identical kinds apart, and shows where it looked.", argc,
                            argv, symbio::Define);
}
