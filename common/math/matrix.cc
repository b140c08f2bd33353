#include "common/math/matrix.h"

#include <hwy/targets.h>
#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

#include "absl/log/absl_check.h"

namespace symbio {

void Multiply(const ConstMatrixRef& a, const ConstMatrixRef& b, MatrixRef result,
              ProductOptions options) {
  const Eigen::Index depth = options.transpose_a ? a.rows() : a.cols();
  ABSL_CHECK(depth == (options.transpose_b ? b.cols() : b.rows()) &&
             result.rows() == (options.transpose_a ? a.cols() : a.rows()) &&
             result.cols() == (options.transpose_b ? b.rows() : b.cols()));
  if (result.size() == 0 || depth == 0) {
    if (!options.accumulate) result.setZero();
    return;
  }
  // OpenMP's thread count belongs to the calling thread, so it cannot be set once at start-up.
  omp_set_num_threads(1);
  const dnnl_status_t status =
      dnnl_sgemm(options.transpose_a ? 'T' : 'N', options.transpose_b ? 'T' : 'N', result.rows(),
                 result.cols(), depth, 1, a.data(), a.outerStride(), b.data(), b.outerStride(),
                 options.accumulate ? 1 : 0, result.data(), result.outerStride());
  ABSL_CHECK(status == dnnl_success);
}

Matrix Product(const ConstMatrixRef& a, const ConstMatrixRef& b, ProductOptions options) {
  Matrix result(options.transpose_a ? a.cols() : a.rows(),
                options.transpose_b ? b.rows() : b.cols());
  Multiply(a, b, result, options);
  return result;
}

void LimitToAvx2() {
  dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2);
  hwy::DisableTargets(HWY_AVX2 - 1);  // Better targets have lower bits.
}

}  // namespace symbio
