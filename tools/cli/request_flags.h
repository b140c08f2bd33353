// The flags that `classify` and `batch` share: who answers, and what is asked of every photo.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tools/client/client.h"

namespace symbio {

struct RequestFlags {
  Path model;
  ClientOptions server;
  std::string name;
  int top_k = 0;
  std::vector<std::string> labels;
  Path label_file;
  std::optional<float> min_confidence;
  int threads = 1;

  bool remote() const { return !server.target.empty(); }
  // Without an image.
  absl::StatusOr<v1::ClassifyRequest> Request() const;
  absl::StatusOr<ClassifyFunction> LoadModel() const;
};

void AddRequestFlags(CLI::App& command, RequestFlags& flags);

}  // namespace symbio
