#pragma once

#include <string_view>
#include <vector>

namespace symbio {

struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

// The web page's files and openapi.yaml. cmake/embed.cmake writes the definition.
std::vector<EmbeddedFile> EmbeddedFiles();

}  // namespace symbio
