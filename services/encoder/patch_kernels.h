// The inner loops of dense patch descriptors. Each pixel, and each cell, has 8 channels side by
// side, so that one AVX2 register holds it.
#pragma once

#include <array>
#include <span>

namespace symbio {

inline constexpr int kCellChannels = 8;
inline constexpr int kPatchSideCells = 4;
inline constexpr int kPatchCells = kPatchSideCells * kPatchSideCells;
inline constexpr int kDescriptorLength = kPatchCells * kCellChannels;

// Shares each pixel's gradient magnitude between the nearest two of 8 directions, turning from +x
// towards +y. `grey` has a pixel of padding all round, and rows `stride` apart.
void OrientationChannels(const float* grey, size_t stride, int count, float* channels);

// Cell i is the sum over t of taps[t] x pixel (i x pitch + t).
void PoolAlongRow(const float* pixels, std::span<const float> taps, int pitch, int count,
                  float* cells);

// `result` is the sum over t of taps[t] x rows[t].
void PoolRows(const float* const* rows, std::span<const float> taps, std::span<float> result);

// Copies a patch's cells, row by row. They lie `x_stride` and `y_stride` numbers apart.
void GatherPatch(const float* first_cell, size_t x_stride, size_t y_stride, float* descriptor);

// The same, as a square-rooted SIFT descriptor: weights the cells, scales to unit length, clips
// at 0.2, scales to unit sum and takes square roots (Arandjelovic and Zisserman, 2012). A patch
// without gradients is zero.
void GatherRootSift(const float* first_cell, size_t x_stride, size_t y_stride,
                    const std::array<float, kPatchCells>& weights, float* descriptor);

}  // namespace symbio
