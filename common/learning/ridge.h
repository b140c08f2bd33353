#pragma once

#include <span>

#include "common/base/status.h"
#include "common/math/matrix.h"

namespace symbio {

// Both have the shape of the targets.
struct RidgeFit {
  Matrix duals;     // (gram + ridge x I)^-1 x targets.
  Matrix held_out;  // Each example's prediction by the fit that leaves out its whole group.
};

// Kernel ridge regression by Cholesky's factorisation, which gives every leave-one-group-out fit
// for the price of one more (Rifkin and Lippert, 2007). `groups` has each example's group, and a
// group's examples are neighbours. Only the upper triangle of `gram` is read; the rest is used as
// working space. The thread count does not change the result.
absl::StatusOr<RidgeFit> FitRidge(Matrix& gram, const Matrix& targets, std::span<const int> groups,
                                  float ridge, int threads);

}  // namespace symbio
