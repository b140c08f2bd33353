// Drawn creatures on cluttered backgrounds. Like related birds, all have one shape and individuals
// vary in colour, size and pose; only a few small marks tell the species.
#pragma once

#include "common/base/random.h"
#include "common/image/mask.h"

namespace symbio {

inline constexpr int kMaxSpecies = 400;

struct CreaturePicture {
  Image pixels;
  Mask mask;
};

// `species` is below kMaxSpecies.
CreaturePicture DrawCreature(int species, Random& random);

}  // namespace symbio
