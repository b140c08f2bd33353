#pragma once

#include <opencv2/core/matx.hpp>

namespace symbio {

// The RGB cube cut into 2^bits equal steps a side.
class ColourBins {
 public:
  explicit ColourBins(int bits) : bits_(bits), shift_(8 - bits) {}

  int size() const { return 1 << (3 * bits_); }

  int BinOf(const cv::Vec3b& colour) const {
    return (((colour[0] >> shift_ << bits_) | (colour[1] >> shift_)) << bits_) |
           (colour[2] >> shift_);
  }

  // The mean of the bin's colours, each channel in [0, 255].
  cv::Vec3f Centre(int bin) const {
    const auto channel = [&](int i) {
      const int step = (bin >> (i * bits_)) & ((1 << bits_) - 1);
      return (step + 0.5F) * (1 << shift_) - 0.5F;
    };
    return {channel(2), channel(1), channel(0)};
  }

 private:
  int bits_;
  int shift_;
};

}  // namespace symbio
