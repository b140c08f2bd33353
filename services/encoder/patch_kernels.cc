#include "services/encoder/patch_kernels.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "services/encoder/patch_kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "common/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace symbio::HWY_NAMESPACE {

using CellLanes = hn::CappedTag<float, kCellChannels>;
using CellVector = hn::Vec<CellLanes>;

// The direction of (x, y) in eighths of a turn, in [0, 8], to within 0.002.
HWY_INLINE FloatVector Direction(FloatVector x, FloatVector y) {
  const Floats d;
  const FloatVector across = hn::Abs(x), down = hn::Abs(y);
  const FloatVector t =
      hn::Div(hn::Min(across, down), hn::Max(hn::Max(across, down), hn::Set(d, 1e-20F)));
  // atan(t) / (pi / 4) is close to t + t (1 - t) (a + b t) on [0, 1].
  const FloatVector bend = hn::MulAdd(t, hn::Set(d, 0.0844F), hn::Set(d, 0.3116F));
  FloatVector angle = hn::MulAdd(hn::NegMulAdd(t, t, t), bend, t);
  angle = hn::IfThenElse(hn::Gt(down, across), hn::Sub(hn::Set(d, 2), angle), angle);
  angle = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(hn::Set(d, 4), angle), angle);
  return hn::IfThenElse(hn::Lt(y, hn::Zero(d)), hn::Sub(hn::Set(d, 8), angle), angle);
}

void OrientationChannelsKernel(const float* grey, size_t stride, int count, float* channels) {
  constexpr size_t kStretch = 256;
  const Floats d;
  const CellLanes c;
  std::array<float, kStretch> magnitudes;  // NOLINT(*-member-init): written before it is read.
  std::array<float, kStretch> directions;  // NOLINT(*-member-init)
  for (size_t start = 0; start < count; start += kStretch) {
    const size_t size = std::min(kStretch, count - start);
    const float* centre = grey + stride + 1 + start;
    ForEachVector(size, [&](auto lanes) SYMBIO_INLINE {
      const FloatVector x = hn::Sub(lanes.Load(d, centre + 1), lanes.Load(d, centre - 1));
      const FloatVector y = hn::Sub(lanes.Load(d, centre + stride), lanes.Load(d, centre - stride));
      lanes.Store(hn::Sqrt(hn::MulAdd(x, x, hn::Mul(y, y))), d, magnitudes.data());
      lanes.Store(Direction(x, y), d, directions.data());
    });
    for (size_t lane = 0; lane < kCellChannels; lane += hn::Lanes(c)) {
      const CellVector bins = hn::Iota(c, lane);
      float* out = channels + start * kCellChannels + lane;
      for (size_t i = 0; i < size; ++i, out += kCellChannels) {
        // One less the distance round the circle is |distance - 4| - 3.
        const CellVector distance = hn::AbsDiff(hn::Set(c, directions[i]), bins);
        const CellVector share = hn::Sub(hn::AbsDiff(distance, hn::Set(c, 4)), hn::Set(c, 3));
        hn::StoreU(hn::Mul(hn::Max(share, hn::Zero(c)), hn::Set(c, magnitudes[i])), c, out);
      }
    }
  }
}

// Writes four sums at once, which hides the latency of the multiply-add. `source(t)` is where tap
// t of the first sum lies. Those of the others lie at `offsets` from it.
template <typename Tag, typename Source>
HWY_INLINE void FourSums(Tag tag, std::span<const float> taps, const Source& source,
                         const std::array<size_t, 4>& offsets,
                         const std::array<float*, 4>& results) {
  auto s0 = hn::Zero(tag), s1 = s0, s2 = s0, s3 = s0;
  for (size_t t = 0; t < taps.size(); ++t) {
    const auto tap = hn::Set(tag, taps[t]);
    const float* values = source(t);
    s0 = hn::MulAdd(tap, hn::LoadU(tag, values + offsets[0]), s0);
    s1 = hn::MulAdd(tap, hn::LoadU(tag, values + offsets[1]), s1);
    s2 = hn::MulAdd(tap, hn::LoadU(tag, values + offsets[2]), s2);
    s3 = hn::MulAdd(tap, hn::LoadU(tag, values + offsets[3]), s3);
  }
  hn::StoreU(s0, tag, results[0]);
  hn::StoreU(s1, tag, results[1]);
  hn::StoreU(s2, tag, results[2]);
  hn::StoreU(s3, tag, results[3]);
}

// Pools `count` cells, whose sources lie `step` numbers apart.
template <typename Source>
HWY_INLINE void PoolCells(std::span<const float> taps, const Source& source, size_t step,
                          size_t count, float* cells) {
  const CellLanes c;
  for (size_t first = 0; first < count; first += 4) {
    for (size_t lane = 0; lane < kCellChannels; lane += hn::Lanes(c)) {
      const auto cell = [&](size_t i) { return std::min(first + i, count - 1); };
      const auto from = [&](size_t i) { return cell(i) * step + lane; };
      const auto to = [&](size_t i) { return cells + cell(i) * kCellChannels + lane; };
      FourSums(c, taps, source, {from(0), from(1), from(2), from(3)}, {to(0), to(1), to(2), to(3)});
    }
  }
}

void PoolAlongRowKernel(const float* pixels, std::span<const float> taps, int pitch, int count,
                        float* cells) {
  const auto source = [&](size_t t) { return pixels + t * kCellChannels; };
  PoolCells(taps, source, static_cast<size_t>(pitch) * kCellChannels, count, cells);
}

void PoolRowsKernel(const float* const* rows, std::span<const float> taps,
                    std::span<float> result) {
  const auto source = [&](size_t t) { return rows[t]; };
  PoolCells(taps, source, kCellChannels, result.size() / kCellChannels, result.data());
}

// Calls `visit(cell, values, where they go in the descriptor)` for each vector of a patch.
template <typename Visit>
HWY_INLINE void ForEachCell(const float* first_cell, size_t x_stride, size_t y_stride,
                            const Visit& visit) {
  const CellLanes c;
#pragma GCC unroll 16
  for (size_t cell = 0; cell < kPatchCells; ++cell) {
    const float* values =
        first_cell + cell / kPatchSideCells * y_stride + cell % kPatchSideCells * x_stride;
    for (size_t lane = 0; lane < kCellChannels; lane += hn::Lanes(c)) {
      visit(cell, hn::LoadU(c, values + lane), cell * kCellChannels + lane);
    }
  }
}

void GatherPatchKernel(const float* first_cell, size_t x_stride, size_t y_stride,
                       float* descriptor) {
  ForEachCell(first_cell, x_stride, y_stride,
              [&](size_t, CellVector values, size_t at)
                  SYMBIO_INLINE { hn::StoreU(values, CellLanes(), descriptor + at); });
}

void GatherRootSiftKernel(const float* first_cell, size_t x_stride, size_t y_stride,
                          const std::array<float, kPatchCells>& weights, float* descriptor) {
  constexpr float kClip = 0.2F;
  constexpr float kLeastSum = 1e-4F;  // Far below one grey level's step, and above rounding noise.
  const CellLanes c;
  CellVector even = hn::Zero(c), odd = even;
  ForEachCell(first_cell, x_stride, y_stride,
              [&](size_t cell, CellVector values, size_t at) SYMBIO_INLINE {
                values = hn::Mul(values, hn::Set(c, weights[cell]));
                CellVector& squares = cell % 2 == 0 ? even : odd;
                squares = hn::MulAdd(values, values, squares);
                hn::StoreU(values, c, descriptor + at);
              });
  const CellVector ceiling =
      hn::Mul(hn::Set(c, kClip), hn::Sqrt(hn::SumOfLanes(c, hn::Add(even, odd))));
  const auto for_each_clipped = [&](const auto& visit) SYMBIO_INLINE {
    ForEachCell(descriptor, kCellChannels, size_t{kCellChannels} * kPatchSideCells,
                [&](size_t cell, CellVector values, size_t at)
                    SYMBIO_INLINE { visit(cell, hn::Min(values, ceiling), at); });
  };
  even = odd = hn::Zero(c);
  for_each_clipped([&](size_t cell, CellVector values, size_t) SYMBIO_INLINE {
    CellVector& sum = cell % 2 == 0 ? even : odd;
    sum = hn::Add(sum, values);
  });
  const float sum = hn::ReduceSum(c, hn::Add(even, odd));
  const CellVector scale = hn::Set(c, sum > kLeastSum ? 1 / sum : 0);
  for_each_clipped([&](size_t, CellVector values, size_t at) SYMBIO_INLINE {
    hn::StoreU(hn::Sqrt(hn::Mul(values, scale)), c, descriptor + at);
  });
}

}  // namespace symbio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace symbio {

HWY_EXPORT(OrientationChannelsKernel);
HWY_EXPORT(PoolAlongRowKernel);
HWY_EXPORT(PoolRowsKernel);
HWY_EXPORT(GatherPatchKernel);
HWY_EXPORT(GatherRootSiftKernel);

void OrientationChannels(const float* grey, size_t stride, int count, float* channels) {
  HWY_DYNAMIC_DISPATCH(OrientationChannelsKernel)(grey, stride, count, channels);
}

void PoolAlongRow(const float* pixels, std::span<const float> taps, int pitch, int count,
                  float* cells) {
  HWY_DYNAMIC_DISPATCH(PoolAlongRowKernel)(pixels, taps, pitch, count, cells);
}

void PoolRows(const float* const* rows, std::span<const float> taps, std::span<float> result) {
  HWY_DYNAMIC_DISPATCH(PoolRowsKernel)(rows, taps, result);
}

void GatherPatch(const float* first_cell, size_t x_stride, size_t y_stride, float* descriptor) {
  HWY_DYNAMIC_DISPATCH(GatherPatchKernel)(first_cell, x_stride, y_stride, descriptor);
}

void GatherRootSift(const float* first_cell, size_t x_stride, size_t y_stride,
                    const std::array<float, kPatchCells>& weights, float* descriptor) {
  HWY_DYNAMIC_DISPATCH(GatherRootSiftKernel)(first_cell, x_stride, y_stride, weights, descriptor);
}

}  // namespace symbio
#endif
