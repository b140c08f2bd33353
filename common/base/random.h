#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace symbio {

using Random = std::mt19937_64;

// One of the independent generators that a seed gives. Parallel tasks take a stream each, so
// that results do not depend on which thread runs first.
Random RandomStream(uint64_t seed, uint64_t stream);

// 0 to count - 1, in random order.
std::vector<int> Permutation(int count, Random& random);

// At most `limit` different numbers below `count`, in rising order.
std::vector<int> SampleIndices(int count, int limit, Random& random);

}  // namespace symbio
