#include <cmath>

#include "common/math/kernels.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

using testing::FloatNear;
using testing::Pointwise;

// Calls `check` with two random vectors of each awkward length, on each instruction set.
void ForAwkwardLengths(const std::function<void(std::vector<float>, std::vector<float>)>& check) {
  ForEachInstructionSet([&] {
    Random random = RandomStream(1, 0);
    for (const int length : {1, 3, 7, 8, 9, 16, 17, 63, 64, 65, 203}) {
      check(RandomFloats(length, random), RandomFloats(length, random));
    }
  });
}

template <typename Function>
std::vector<float> Mapped(std::vector<float> values, const Function& function) {
  for (float& value : values) value = function(value);
  return values;
}

TEST(Kernels, DotProducts) {
  ForAwkwardLengths([](const auto& a, const auto& b) {
    std::vector<int8_t> bytes;
    double plain = 0;
    double with_bytes = 0;
    for (int i = 0; i < a.size(); ++i) {
      plain += a[i] * b[i];
      with_bytes += bytes.emplace_back(127 * a[i]) * b[i];
    }
    EXPECT_NEAR(Dot(a, b), plain, 1e-5);
    EXPECT_NEAR(Dot(bytes, b), with_bytes, 1e-3);
  });
}

TEST(Kernels, AddScaled) {
  ForAwkwardLengths([](const auto& a, auto sum) {
    std::vector<float> expected = sum;
    for (int i = 0; i < a.size(); ++i) expected[i] += 3 * a[i];
    AddScaled(3, a, sum);
    EXPECT_THAT(sum, Pointwise(FloatNear(1e-6F), expected));
  });
}

TEST(Kernels, ElementwiseFunctions) {
  ForAwkwardLengths([](auto a, auto b) {
    const auto roots = Mapped(a, [](float x) { return std::copysign(std::sqrt(std::abs(x)), x); });
    const auto powers = Mapped(b, [](float x) { return std::exp(x); });
    SignedSqrt(a);
    Exp(b);
    EXPECT_THAT(a, Pointwise(FloatNear(1e-6F), roots));
    EXPECT_THAT(b, Pointwise(FloatNear(1e-6F), powers));
  });
}

TEST(Kernels, NormalizeKeepsTheDirectionAndLeavesZero) {
  ForAwkwardLengths([](auto a, auto b) {
    const float norm = RowVector::Map(a.data(), a.size()).norm();
    const auto expected = Mapped(a, [&](float x) { return 2 * x / norm; });
    Normalize(a, 2);
    EXPECT_THAT(a, Pointwise(FloatNear(1e-5F), expected));
    std::ranges::fill(b, 0);
    Normalize(b);
    EXPECT_THAT(b, testing::Each(0));
  });
}

TEST(Kernels, SoftmaxOfValuesWhoseExponentialsUnderflow) {
  ForAwkwardLengths([](auto a, const auto&) {
    a = Mapped(a, [](float x) { return 10 * x - 200; });
    double total = 0;
    for (const double x : a) total += std::exp(x);
    const auto expected =
        Mapped(a, [&](double x) { return static_cast<float>(std::exp(x) / total); });
    EXPECT_NEAR(Softmax(a), std::log(total), 1e-4);
    EXPECT_THAT(a, Pointwise(FloatNear(1e-6F), expected));
  });
}

TEST(Kernels, HalfPrecisionAgreesWithEigen) {
  ForAwkwardLengths([](const auto& a, auto back) {
    std::vector<uint16_t> halves(a.size());
    ToHalf(a, halves);
    FromHalf(halves, back);
    for (int i = 0; i < a.size(); ++i) {
      EXPECT_NEAR(halves[i], Eigen::numext::bit_cast<uint16_t>(Eigen::half(a[i])), 1);
      EXPECT_EQ(back[i], static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(halves[i])));
    }
  });
}

TEST(Matrix, ProductsAgreeWithEigen) {
  Random random = RandomStream(2, 0);
  const Matrix a = RandomMatrix(19, 33, random);
  const Matrix b = RandomMatrix(33, 7, random);
  const Matrix expected = a.lazyProduct(b);
  EXPECT_TRUE(Product(a, b).isApprox(expected));
  EXPECT_TRUE(Product(Matrix(a.transpose()), Matrix(b.transpose()),
                      {.transpose_a = true, .transpose_b = true})
                  .isApprox(expected));
  Matrix sum = Product(a.leftCols(10), b.topRows(10));
  Multiply(a.rightCols(23), b.bottomRows(23), sum, {.accumulate = true});
  EXPECT_TRUE(sum.isApprox(expected));
  EXPECT_TRUE(Product(a.leftCols(0), b.topRows(0)).isZero());
}

}  // namespace
}  // namespace symbio
