// Vector kernels, dispatched at run time. Spans that are used together have one length.
#pragma once

#include <cstdint>
#include <span>

namespace symbio {

float Dot(std::span<const float> a, std::span<const float> b);
float Dot(std::span<const int8_t> a, std::span<const float> b);

// sum += factor x values
void AddScaled(float factor, std::span<const float> values, std::span<float> sum);

// Scales `values` to the Euclidean norm `norm`. Zero stays zero.
void Normalize(std::span<float> values, float norm = 1);

// x -> sign(x) sqrt(|x|)
void SignedSqrt(std::span<float> values);

// x -> e^x, for x up to 88.
void Exp(std::span<float> values);

// Replaces `values`, which must not be empty, by their softmax, and returns the log of the sum
// of their exponentials.
float Softmax(std::span<float> values);

// To and from the bits of IEEE half precision.
void ToHalf(std::span<const float> values, std::span<uint16_t> halves);
void FromHalf(std::span<const uint16_t> halves, std::span<float> values);

}  // namespace symbio
