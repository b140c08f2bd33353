#include "tests/bench/chain.h"

#include <opencv2/imgproc.hpp>

#include "common/learning/kmeans.h"
#include "common/math/kernels.h"
#include "common/model/settings.h"
#include "services/encoder/llc.h"
#include "tests/support/vlfeat.h"

namespace symbio {
namespace {

constexpr int kIterations = 5;
constexpr int kLearningIterations = 20;
constexpr int kLabStepPx = 3;

Matrix LabColours(const Image& image, const Region& region) {
  std::vector<float> rgb;
  for (int y = region.window.y; y < region.window.br().y; y += kLabStepPx) {
    for (int x = region.window.x; x < region.window.br().x; x += kLabStepPx) {
      if (region.mask.empty() || region.mask(y, x) != 0)
        rgb.insert(rgb.end(), image(y, x).val, image(y, x).val + 3);
    }
  }
  return rgb.empty() ? Matrix(0, 3) : ToLab(Matrix::Map(rgb.data(), rgb.size() / 3, 3));
}

void AppendRows(const Matrix& rows, Matrix& all) {
  all.conservativeResize(all.rows() + rows.rows(), rows.cols());
  all.bottomRows(rows.rows()) = rows;
}

}  // namespace

Mask OpenCvGrabCut(const View& view) {
  // It needs some background to learn from.
  const cv::Rect box = view.box.size() == view.pixels.size()
                           ? view.box + cv::Point(1, 1) - cv::Size(2, 2)
                           : view.box;
  cv::Mat labels;
  cv::Mat background;
  cv::Mat foreground;
  cv::setRNGSeed(1);
  cv::grabCut(view.pixels, labels, box, background, foreground, kIterations, cv::GC_INIT_WITH_RECT);
  return labels & 1;
}

absl::StatusOr<Chain> Chain::Learn(std::span<const Sample> samples, int classes) {
  ASSIGN_OR_RETURN(const v1::Settings paper, ProfileSettings("paper"));
  const v1::FisherSettings& settings = paper.encoder().sift();
  v1::FisherSettings sparse = settings;
  sparse.set_step_px(3 * settings.step_px());
  Matrix descriptors;
  Matrix colours;
  for (const Sample& sample : samples) {
    ASSIGN_OR_RETURN(const Crop crop, sample.Cut());
    AppendRows(VlfeatRootSift(crop.view.pixels, {.window = crop.view.box}, sparse), descriptors);
    AppendRows(LabColours(crop.view.pixels, {.window = crop.view.box}), colours);
  }
  Random random = RandomStream(0, 0);
  const Pca pca = FitPca(descriptors, settings.dimensions());
  const Gmm gmm =
      FitGmm(pca.Project(descriptors), settings.gaussians(), kLearningIterations, random);
  const Matrix words = KMeans(colours, paper.encoder().lab().words(), kIterations, random).centres;
  return Chain{settings, pca, gmm, words,
               Matrix::Random(classes, 2 * gmm.means().size() + words.rows())};
}

absl::StatusOr<ChainResult> Chain::Classify(const Sample& sample, ChainTimes& times) const {
  ChainResult result;
  {
    const CpuTimer timer(times.decode_ms);
    ASSIGN_OR_RETURN(const Crop crop, sample.Cut());
    result.view = crop.view;
  }
  {
    const CpuTimer timer(times.grab_cut_ms);
    Mask mask = OpenCvGrabCut(result.view);
    if (cv::countNonZero(mask) == 0) mask = RectMask(mask.size(), result.view.box);
    result.foreground = {kForegroundName, result.view.box, mask};
  }
  {
    const CpuTimer timer(times.fisher_ms);
    result.fisher = VlfeatFisher(
        gmm, pca.Project(VlfeatRootSift(result.view.pixels, result.foreground, settings)));
  }
  std::vector<float> signature = result.fisher;
  {
    const CpuTimer timer(times.llc_ms);
    std::vector<float> pooled(words.rows());
    for (const LlcCode& code : LlcCodes(LabColours(result.view.pixels, result.foreground), words)) {
      for (int i = 0; i < LlcCode::kNeighbours; ++i) pooled[code.words[i]] += code.weights[i];
    }
    Normalize(pooled);
    signature.insert(signature.end(), pooled.begin(), pooled.end());
  }
  const CpuTimer timer(times.svm_ms);
  std::vector<float> scores(weights.rows());
  for (int i = 0; i < scores.size(); ++i) scores[i] = Dot(Row(weights, i), signature);
  return result;
}

}  // namespace symbio
