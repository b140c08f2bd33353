#pragma once

#include <functional>

#include "common/server/server.h"
#include "services/coordinator/model_registry.h"

namespace symbio {

// The settings of a server of the public API.
struct ApiFlags {
  ServerFlags server{.queue = {.tasks = 256}, .max_connection_age_seconds = 60};
  Path config;
  // If set, it is served in place of the folder of models, and must load at the start.
  Path model;
};

void AddApiFlags(CLI::App& app, ApiFlags& flags);

// Serves the public API, in each of its protocols, until the process is told to stop, working on up
// to `images` images at once.
absl::Status ServeApi(Server& server, const ApiFlags& flags, Backend& backend, int images);

}  // namespace symbio
