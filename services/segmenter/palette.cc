#include "services/segmenter/palette.h"

#include <span>
#include <utility>

#include "common/image/colour_bins.h"

namespace symbio {

Palette::Palette(const Image& image, int bits) : indices(image.size()) {
  const ColourBins bins(bits);
  std::vector<int> entries(bins.size());  // First each bin's count, then its index.
  for (int y = 0; y < image.rows; ++y) {
    const cv::Vec3b* pixels = image[y];
    int* row = indices[y];
    for (int x = 0, width = image.cols; x < width; ++x) ++entries[row[x] = bins.BinOf(pixels[x])];
  }
  for (int bin = 0; bin < bins.size(); ++bin) {
    if (entries[bin] == 0) continue;
    const cv::Vec3f centre = bins.Centre(bin);
    for (int channel = 0; channel < 3; ++channel) colours[channel].push_back(centre[channel]);
    counts.push_back(std::exchange(entries[bin], size()));
  }
  for (int& index : std::span(indices[0], indices.total())) index = entries[index];
}

}  // namespace symbio
