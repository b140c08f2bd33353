#include "services/segmenter/colour_kernels.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "services/segmenter/colour_kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "common/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

template <typename Lanes>
HWY_INLINE FloatVector Centred(Lanes lanes, const Colours& colours, const cv::Vec3f& centre,
                               int channel) {
  return hn::Sub(lanes.Load(Floats(), colours[channel].data()), hn::Set(Floats(), centre[channel]));
}

void EvaluateMixtureKernel(std::span<const WhitenedGaussian> gaussians, const Colours& colours,
                           std::span<float> costs, cv::Mat1f& posteriors) {
  // Smaller posteriors change nothing, and their products would be slow subnormal numbers.
  constexpr float kLogLeastPosterior = -30;
  const Floats d;
  ForEachVector(costs.size(), [&](auto lanes) SYMBIO_INLINE {
    FloatVector top = hn::Set(d, std::numeric_limits<float>::lowest());
    for (int k = 0; k < gaussians.size(); ++k) {
      const WhitenedGaussian& gaussian = gaussians[k];
      const FloatVector r = Centred(lanes, colours, gaussian.mean, 0);
      const FloatVector g = Centred(lanes, colours, gaussian.mean, 1);
      const FloatVector b = Centred(lanes, colours, gaussian.mean, 2);
      FloatVector distance = hn::Zero(d);
      for (int axis = 0; axis < 3; ++axis) {
        FloatVector along = hn::Mul(r, hn::Set(d, gaussian.whitening(axis, 0)));
        along = hn::MulAdd(g, hn::Set(d, gaussian.whitening(axis, 1)), along);
        along = hn::MulAdd(b, hn::Set(d, gaussian.whitening(axis, 2)), along);
        distance = hn::MulAdd(along, along, distance);
      }
      const FloatVector density =
          hn::MulAdd(distance, hn::Set(d, -0.5F), hn::Set(d, gaussian.constant));
      top = hn::Max(top, density);
      lanes.Store(density, d, posteriors[k]);
    }
    FloatVector total = hn::Zero(d);
    for (int k = 0; k < gaussians.size(); ++k) {
      const FloatVector odds = hn::Exp(d, hn::Clamp(hn::Sub(lanes.Load(d, posteriors[k]), top),
                                                    hn::Set(d, kLogLeastPosterior), hn::Zero(d)));
      total = hn::Add(total, odds);
      lanes.Store(odds, d, posteriors[k]);
    }
    const FloatVector scale = hn::Div(hn::Set(d, 1), total);
    for (int k = 0; k < gaussians.size(); ++k) {
      lanes.Store(hn::Mul(lanes.Load(d, posteriors[k]), scale), d, posteriors[k]);
    }
    lanes.Store(hn::Neg(hn::Add(top, hn::Log(d, total))), d, costs.data());
  });
}

ColourMoments SumMomentsKernel(const Colours& colours, const cv::Vec3f& centre,
                               std::span<const float> counts, const float* posteriors) {
  const Floats d;
  FloatVector mass = hn::Zero(d), r1 = mass, g1 = mass, b1 = mass;
  FloatVector rr = mass, gg = mass, bb = mass, rg = mass, rb = mass, gb = mass;
  ForEachVector(counts.size(), [&](auto lanes) SYMBIO_INLINE {
    const FloatVector weight = hn::Mul(lanes.Load(d, counts.data()), lanes.Load(d, posteriors));
    const FloatVector r = Centred(lanes, colours, centre, 0);
    const FloatVector g = Centred(lanes, colours, centre, 1);
    const FloatVector b = Centred(lanes, colours, centre, 2);
    const FloatVector wr = hn::Mul(weight, r), wg = hn::Mul(weight, g), wb = hn::Mul(weight, b);
    mass = hn::Add(mass, weight);
    r1 = hn::Add(r1, wr);
    g1 = hn::Add(g1, wg);
    b1 = hn::Add(b1, wb);
    rr = hn::MulAdd(wr, r, rr);
    gg = hn::MulAdd(wg, g, gg);
    bb = hn::MulAdd(wb, b, bb);
    rg = hn::MulAdd(wr, g, rg);
    rb = hn::MulAdd(wr, b, rb);
    gb = hn::MulAdd(wg, b, gb);
  });
  const auto sum = [&](FloatVector lanes)
                       SYMBIO_INLINE -> double { return hn::ReduceSum(d, lanes); };
  return {sum(mass),
          {sum(r1), sum(g1), sum(b1)},
          {sum(rr), sum(rg), sum(rb), sum(rg), sum(gg), sum(gb), sum(rb), sum(gb), sum(bb)}};
}

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symbio {

HWY_EXPORT(EvaluateMixtureKernel);
HWY_EXPORT(SumMomentsKernel);

void EvaluateMixture(std::span<const WhitenedGaussian> gaussians, const Colours& colours,
                     std::span<float> costs, cv::Mat1f& posteriors) {
  HWY_DYNAMIC_DISPATCH(EvaluateMixtureKernel)(gaussians, colours, costs, posteriors);
}

ColourMoments SumMoments(const Colours& colours, const cv::Vec3f& centre,
                         std::span<const float> counts, const float* posteriors) {
  return HWY_DYNAMIC_DISPATCH(SumMomentsKernel)(colours, centre, counts, posteriors);
}

}  // namespace symbio
#endif
