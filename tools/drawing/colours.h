#pragma once

#include <array>
#include <opencv2/core/types.hpp>

namespace symbio {

// A part has one colour in every picture. These stay apart under colour blindness (Okabe and Ito).
inline cv::Scalar PartColour(int part) {
  constexpr std::array<std::array<double, 3>, 6> kColours = {{{230, 159, 0},
                                                              {86, 180, 233},
                                                              {0, 158, 115},
                                                              {204, 121, 167},
                                                              {240, 228, 66},
                                                              {213, 94, 0}}};
  const auto& [red, green, blue] = kColours[part % kColours.size()];
  return {red, green, blue};
}

}  // namespace symbio
