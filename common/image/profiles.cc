#include "common/image/profiles.h"

#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace symbio {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
// From a sample to its light, both from 0 to 1. Empty for sRGB's.
using Curve = std::function<double(double)>;

constexpr int kSameLevels = 2;  // The makers of sRGB profiles disagree by this much.

constexpr Chromaticities kDisplayP3 = {0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06};
constexpr Chromaticities kBt2020 = {0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046};

// Greys, and colours that keep away from the dark end, where tiny errors in a primary are many
// levels.
std::vector<uint8_t> Probes(int colours) {
  std::vector<uint8_t> samples;
  for (int level = 0; level <= 255; level += 15) samples.insert(samples.end(), colours, level);
  for (int corner = 1; corner < 7 && colours == 3; ++corner) {
    for (const int band : {1, 2, 4}) samples.push_back((corner & band) != 0 ? 224 : 64);
  }
  return samples;
}

bool Judge(std::string_view bytes, int colours) {
  const Profile profile(cmsOpenProfileFromMem(bytes.data(), bytes.size()), cmsCloseProfile);
  if (profile == nullptr) return false;
  const Profile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  const int grey_or_inks = colours == 1 ? TYPE_GRAY_8 : TYPE_CMYK_8;
  const std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform(
      cmsCreateTransform(profile.get(), colours == 3 ? TYPE_RGB_8 : grey_or_inks, srgb.get(),
                         TYPE_RGB_8, INTENT_RELATIVE_COLORIMETRIC,
                         cmsFLAGS_NOOPTIMIZE | cmsFLAGS_BLACKPOINTCOMPENSATION),
      cmsDeleteTransform);
  if (transform == nullptr) return false;
  if (colours == 4) return true;
  const std::vector<uint8_t> probes = Probes(colours);
  std::vector<uint8_t> seen(probes.size() / colours * 3);
  cmsDoTransform(transform.get(), probes.data(), seen.data(), seen.size() / 3);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (std::abs(seen[i] - probes[i * colours / 3]) > kSameLevels) return true;
  }
  return false;
}

cmsToneCurve* ToneCurveOf(const Curve& curve) {
  constexpr int kSrgbCurveType = 4;
  constexpr std::array kSrgbCurve = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  if (!curve) return cmsBuildParametricToneCurve(nullptr, kSrgbCurveType, kSrgbCurve.data());
  std::array<uint16_t, 1024> table{};
  for (int i = 0; i < table.size(); ++i)
    table[i] = std::lround(65535 * std::min(1.0, curve(i / (table.size() - 1.0))));
  return cmsBuildTabulatedToneCurve16(nullptr, table.size(), table.data());
}

std::string MakeProfile(bool grey, const Chromaticities& points, const Curve& curve) {
  const auto near = [](double a, double b) { return std::abs(a - b) < 0.005; };
  if (!curve && (grey || std::ranges::equal(points, kSrgbChromaticities, near))) return "";
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> tones(ToneCurveOf(curve),
                                                                         cmsFreeToneCurve);
  const auto point = [&](size_t i) { return cmsCIExyY{points[2 * i], points[2 * i + 1], 1}; };
  const cmsCIExyY white = point(0);
  const cmsCIExyYTRIPLE primaries = {point(1), point(2), point(3)};
  const std::array curves = {tones.get(), tones.get(), tones.get()};
  const Profile profile(grey ? cmsCreateGrayProfile(cmsD50_xyY(), tones.get())
                             : cmsCreateRGBProfile(&white, &primaries, curves.data()),
                        cmsCloseProfile);
  cmsUInt32Number size = 0;
  if (profile == nullptr || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) return "";
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
  return bytes;
}

// The two curves of ITU-R BT.2100. Their reference whites are 203 cd/m2 and a signal of 75%.
double PerceptualQuantiser(double signal) {
  const double root = std::pow(signal, 1 / 78.84375);
  const double share = std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root);
  return 10'000.0 / 203 * std::pow(share, 1 / 0.1593017578125);
}

double HybridLogGamma(double signal) {
  const auto light = [](double at) {
    return at <= 0.5 ? at * at / 3 : (std::exp((at - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  };
  return light(signal) / light(0.75);
}

}  // namespace

bool ChangesColours(std::string_view profile, int colours) {
  // Photos come in runs from one camera or program.
  constexpr size_t kMaxKeptBytes = 1 << 20;
  thread_local struct {
    std::string profile;
    int colours = 0;
    bool changes = false;
  } last;
  if (profile.size() > kMaxKeptBytes) return Judge(profile, colours);
  if (last.profile != profile || last.colours != colours)
    last = {std::string(profile), colours, Judge(profile, colours)};
  return last.changes;
}

std::string ProfileOfGamma(bool grey, const Chromaticities& points, double gamma) {
  // Some programs write the inverse of the usual gamma by mistake.
  const bool usual = std::abs(gamma / kSrgbGamma - 1) < 0.05 || gamma < 0.5 || gamma > 5;
  return MakeProfile(
      grey, points, usual ? Curve() : [gamma](double sample) { return std::pow(sample, gamma); });
}

std::string ProfileOfCodePoints(bool grey, int primaries, int transfer) {
  Chromaticities points = kSrgbChromaticities;
  if (primaries == 9) points = kBt2020;
  if (primaries == 12) points = kDisplayP3;
  Curve curve;
  if (transfer == 8) curve = std::identity();
  if (transfer == 16) curve = PerceptualQuantiser;
  if (transfer == 18) curve = HybridLogGamma;
  return MakeProfile(grey, points, curve);
}

}  // namespace symbio
