#include "services/encoder/llc.h"

#include <Eigen/LU>
#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "common/learning/kmeans.h"
#include "common/math/kernels.h"

namespace symbio {
namespace {

constexpr int kNeighbours = LlcCode::kNeighbours;
constexpr Eigen::Index kChunkRows = 256;
// Five words can rebuild three numbers in many ways. This share of their spread picks an even one.
constexpr double kRidge = 1e-2;

LlcCode Code(const Eigen::RowVector3f& colour, const Matrix& words,
             std::span<const float> distances) {
  LlcCode code;
  std::array<float, kNeighbours> nearest{};
  nearest.fill(std::numeric_limits<float>::infinity());
  for (int word = 0; word < distances.size(); ++word) {
    if (distances[word] >= nearest.back()) continue;
    int place = kNeighbours - 1;
    for (; place > 0 && nearest[place - 1] > distances[word]; --place) {
      nearest[place] = nearest[place - 1];
      code.words[place] = code.words[place - 1];
    }
    nearest[place] = distances[word];
    code.words[place] = word;
  }
  // With the words' offsets from the colour as the rows of Z, the weights are (Z Z' + ridge I)^-1
  // 1, scaled to sum to one. By Woodbury's identity that needs only a 3 x 3 inverse.
  const int count = std::min<int>(kNeighbours, words.rows());
  Eigen::Matrix<double, kNeighbours, 3> offsets = Eigen::Matrix<double, kNeighbours, 3>::Zero();
  for (int i = 0; i < count; ++i)
    offsets.row(i) = (words.row(code.words[i]) - colour).cast<double>();
  Eigen::Matrix3d spread = offsets.transpose() * offsets;
  spread.diagonal().array() += kRidge * spread.trace() + 1e-9;
  const Eigen::Vector3d lean = spread.inverse() * offsets.colwise().sum().transpose();
  const Eigen::Array<double, kNeighbours, 1> weights = 1 - (offsets * lean).array();
  const double total = weights.head(count).sum();
  for (int i = 0; i < count; ++i) code.weights[i] = static_cast<float>(weights[i] / total);
  return code;
}

}  // namespace

Matrix ToLab(const Matrix& rgb) {
  Matrix lab = rgb / 255;
  cv::Mat pixels(1, lab.rows(), CV_32FC3, lab.data());
  cv::cvtColor(pixels.clone(), pixels, cv::COLOR_RGB2Lab);
  return lab;
}

std::vector<LlcCode> LlcCodes(const Matrix& colours, const Matrix& words) {
  std::vector<LlcCode> codes;
  for (Eigen::Index start = 0; start < colours.rows(); start += kChunkRows) {
    const auto chunk = colours.middleRows(start, std::min(kChunkRows, colours.rows() - start));
    const Matrix distances = RelativeDistances(chunk, words);
    for (int i = 0; i < chunk.rows(); ++i)
      codes.push_back(Code(chunk.row(i), words, Row(distances, i)));
  }
  return codes;
}

LlcCoder::LlcCoder(std::span<const Matrix> vocabularies, int colour_bits, bool max_pooling)
    : bins_(colour_bits), max_pooling_(max_pooling) {
  Matrix rgb(bins_.size(), 3);
  for (int bin = 0; bin < bins_.size(); ++bin)
    rgb.row(bin) = Eigen::RowVector3f(bins_.Centre(bin).val);
  const Matrix lab = ToLab(rgb);
  for (const Matrix& words : vocabularies) {
    lengths_.push_back(words.rows());
    tables_.push_back(LlcCodes(lab, words));
  }
}

std::vector<std::vector<float>> LlcCoder::Encode(const RegionGroup& group,
                                                 std::span<const int> vocabularies) const {
  std::vector<std::vector<float>> vectors;
  std::vector<int> counts(bins_.size());
  std::vector<int> occurring(bins_.size() + 1);
  for (int i = 0; i < group.regions.size(); ++i) {
    const Region& region = group.regions[i];
    int distinct = 0;
    for (int y = region.window.y; y < region.window.br().y; ++y) {
      const cv::Vec3b* pixels = group.pixels[y];
      const uint8_t* mask = region.mask.empty() ? nullptr : region.mask[y];
      for (int x = region.window.x, end = region.window.br().x; x < end; ++x) {
        if (mask != nullptr && mask[x] == 0) continue;
        const int bin = bins_.BinOf(pixels[x]);
        occurring[distinct] = bin;
        distinct += static_cast<int>(counts[bin]++ == 0);
      }
    }
    std::vector<float>& vector = vectors.emplace_back(Length(vocabularies[i]));
    for (const int bin : std::span(occurring).first(distinct)) {
      const LlcCode& code = tables_[vocabularies[i]][bin];
      const float count = std::exchange(counts[bin], 0);
      for (int j = 0; j < kNeighbours; ++j) {
        float& pooled = vector[code.words[j]];
        pooled =
            max_pooling_ ? std::max(pooled, code.weights[j]) : pooled + count * code.weights[j];
      }
    }
    if (!max_pooling_) SignedSqrt(vector);
    Normalize(vector);
  }
  return vectors;
}

}  // namespace symbio
