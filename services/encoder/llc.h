#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/image/colour_bins.h"
#include "common/math/matrix.h"
#include "services/encoder/dense_patches.h"

namespace symbio {

// Rows of red, green and blue in [0, 255], as rows of CIE L, a and b.
Matrix ToLab(const Matrix& rgb);

// Locality-constrained linear coding (Wang et al., 2010): a colour as the combination, summing to
// one, of its nearest words that best rebuilds it.
struct LlcCode {
  static constexpr int kNeighbours = 5;

  // With fewer words than neighbours, the rest have weight zero.
  std::array<uint16_t, kNeighbours> words{};
  std::array<float, kNeighbours> weights{};
};

// The code of each row of `colours`, in three dimensions like `words`.
std::vector<LlcCode> LlcCodes(const Matrix& colours, const Matrix& words);

// Describes regions by the LLC codes of their pixels' Lab colours. Codes are tabulated by RGB bin,
// so a region costs a histogram and a look-up for each bin that occurs. Thread-safe.
class LlcCoder {
 public:
  // A vocabulary for each region, with a word in each row.
  LlcCoder(std::span<const Matrix> vocabularies, int colour_bits, bool max_pooling = false);

  int Length(int vocabulary) const { return lengths_[vocabulary]; }

  // For each of the group's regions, the sum of its codes, square-rooted, or else their
  // largest entries. It has unit length.
  std::vector<std::vector<float>> Encode(const RegionGroup& group,
                                         std::span<const int> vocabularies) const;

 private:
  ColourBins bins_;
  bool max_pooling_;
  std::vector<int> lengths_;
  std::vector<std::vector<LlcCode>> tables_;
};

}  // namespace symbio
