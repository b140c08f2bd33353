#include "tests/support/vlfeat.h"

#include <memory>
#include <opencv2/imgproc.hpp>

extern "C" {
#include <vl/dsift.h>
#include <vl/fisher.h>
#include <vl/generic.h>
#include <vl/imopv.h>
}

namespace symbio {
namespace {

constexpr int kLength = 128;

// Appends the descriptors of one scale, set up as VLFeat's vl_phow does.
void AddScale(const cv::Mat1f& grey, const Region& region, int cell_px, int step_px,
              std::vector<float>& rows) {
  cv::Mat1f blurred(grey.size());
  vl_imsmooth_f(blurred[0], grey.cols, grey[0], grey.cols, grey.rows, grey.cols, cell_px / 6.0,
                cell_px / 6.0);
  const int reach = 3 * cell_px / 2;
  const auto first = [&](int start) {
    return (std::max(start, reach) + step_px - 1) / step_px * step_px - reach;
  };
  const auto last = [&](int end, int size) {
    return std::min(end - 1 - reach + 3 * cell_px, size - 1);
  };
  const std::unique_ptr<VlDsiftFilter, decltype(&vl_dsift_delete)> sift(
      vl_dsift_new_basic(grey.cols, grey.rows, step_px, cell_px), vl_dsift_delete);
  vl_dsift_set_bounds(sift.get(), first(region.window.x), first(region.window.y),
                      last(region.window.br().x, grey.cols), last(region.window.br().y, grey.rows));
  vl_dsift_set_flat_window(sift.get(), VL_TRUE);
  vl_dsift_set_window_size(sift.get(), 1.5);
  vl_dsift_process(sift.get(), blurred[0]);
  const float* descriptor = vl_dsift_get_descriptors(sift.get());
  for (const VlDsiftKeypoint& centre :
       std::span(vl_dsift_get_keypoints(sift.get()), vl_dsift_get_keypoint_num(sift.get()))) {
    if (region.mask.empty() || region.mask(cvFloor(centre.y), cvFloor(centre.x)) != 0) {
      rows.insert(rows.end(), descriptor, descriptor + kLength);
    }
    descriptor += kLength;
  }
}

}  // namespace

Matrix VlfeatRootSift(const Image& image, const Region& region,
                      const v1::FisherSettings& settings) {
  cv::Mat1b levels;
  cv::cvtColor(image, levels, cv::COLOR_RGB2GRAY);
  const cv::Mat1f grey = levels;
  std::vector<float> rows;
  for (const int cell_px : settings.cell_sizes_px())
    AddScale(grey, region, cell_px, settings.step_px(), rows);
  Matrix descriptors = Matrix::Map(rows.data(), rows.size() / kLength, kLength);
  for (auto row : descriptors.rowwise()) row = (row / std::max(row.sum(), 1e-10F)).cwiseSqrt();
  return descriptors;
}

std::vector<float> VlfeatFisher(const Gmm& gmm, const Matrix& samples) {
  vl_set_num_threads(1);
  std::vector<float> vector(2 * gmm.means().size());
  vl_fisher_encode(vector.data(), VL_TYPE_FLOAT, gmm.means().data(), gmm.dimensions(), gmm.size(),
                   gmm.variances().data(), gmm.weights().data(), samples.data(), samples.rows(),
                   VL_FISHER_FLAG_IMPROVED);
  return vector;
}

}  // namespace symbio
