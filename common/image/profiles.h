// ICC colour profiles, as bytes.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace symbio {

// Whether `profile` gives samples of so many `colours` (1, 3 or 4) another look than they have as
// sRGB. This is judged by what it does, not by its name. False if it is damaged or does not fit.
bool ChangesColours(std::string_view profile, int colours);

// The x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

inline constexpr Chromaticities kSrgbChromaticities = {0.3127, 0.329, 0.64, 0.33,
                                                       0.3,    0.6,   0.15, 0.06};
// Programs write this, or nearly, to mean sRGB's curve.
inline constexpr double kSrgbGamma = 2.2;

// Profiles for other ways to describe colours. Each is empty for sRGB, or if it makes no sense.
std::string ProfileOfGamma(bool grey, const Chromaticities& points, double gamma);
// The code points are those of ITU-T H.273. High dynamic range is clipped at its reference white.
std::string ProfileOfCodePoints(bool grey, int primaries, int transfer);

}  // namespace symbio
