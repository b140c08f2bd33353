#include <unistd.h>

#include <cerrno>
#include <map>

#include "common/base/files.h"
#include "common/server/process.h"
#include "tools/cli/commands.h"

namespace symbio {
namespace {

// `batch` is a program of its own, since loading Arrow would slow the start of every command.
Action DefineBatch(CLI::App& command) {
  command.set_help_flag();
  command.prefix_command();
  return [&command] {
    const Path program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("symbio-batch");
    std::vector<std::string> words = command.remaining();
    words.insert(words.begin(), program);
    std::vector<char*> arguments(words.size() + 1);
    for (int i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    execv(program.c_str(), arguments.data());
    return absl::ErrnoToStatus(errno, program.string());
  };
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
  add("batch", kBatchPurpose, DefineBatch);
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
