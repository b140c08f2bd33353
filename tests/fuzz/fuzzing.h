// What the mutation tests share. They are meant for the sanitizers, which see what they provoke.
#pragma once

#include <cstdlib>
#include <fstream>

#include "tests/support/testing.h"

namespace symbio {

// `quick`, or many times more if SYMBIO_LONG_TESTS is set.
inline int Trials(int quick) {
  return std::getenv("SYMBIO_LONG_TESTS") == nullptr ? quick : 30 * quick;
}

inline auto OneOf(const auto& choices, Random& random) {
  return choices[Below(std::size(choices), random)];
}

// Unlike WriteFile, it does not wait for the disk.
inline void Overwrite(const Path& file, std::string_view bytes) {
  std::filesystem::remove(file);  // Emptying it instead would make ext4 flush it.
  std::ofstream(file, std::ios::binary) << bytes;
}

}  // namespace symbio
