#include "common/base/random.h"

#include <algorithm>
#include <numeric>

namespace symbio {

Random RandomStream(uint64_t seed, uint64_t stream) {
  std::seed_seq sequence{seed, seed >> 32, stream, stream >> 32};
  return Random(sequence);
}

std::vector<int> Permutation(int count, Random& random) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  return order;
}

std::vector<int> SampleIndices(int count, int limit, Random& random) {
  std::vector<int> sample = Permutation(count, random);
  sample.resize(std::min(count, limit));
  std::ranges::sort(sample);
  return sample;
}

}  // namespace symbio
