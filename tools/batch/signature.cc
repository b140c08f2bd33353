#include "tools/batch/signature.h"

#include <random>

#include "common/base/digest.h"

namespace symbio {

std::vector<float> FlatSignature(const v1::Object& object) {
  std::vector<float> values;
  for (const v1::Block& block : object.signature()) {
    values.insert(values.end(), block.values().begin(), block.values().end());
    if (!block.name().starts_with("part-") || block.name().starts_with("part-0-")) continue;
    std::mt19937_64 signs(Fingerprint(block.name()));
    for (auto value = values.end() - block.values_size(); value != values.end(); ++value) {
      if (signs() % 2 == 1) *value = -*value;
    }
  }
  return values;
}

}  // namespace symbio
