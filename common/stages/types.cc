#include "common/stages/types.h"

#include <algorithm>

namespace symbio {
namespace {

// A bin's share of a square, along one axis.
struct Share {
  int square;
  int bin;
  float fraction;
};

std::vector<Share> Shares(const std::vector<int>& edges, int start, int length, int factor) {
  std::vector<Share> shares;
  for (int bin = 0; bin + 1 < edges.size(); ++bin) {
    const int end = std::min(edges[bin + 1] - start, length);
    for (int from = std::max(edges[bin] - start, 0); from < end;) {
      const int square = from / factor;
      const int to = std::min(end, (square + 1) * factor);
      shares.push_back({square, bin, static_cast<float>(to - from) / factor});
      from = to;
    }
  }
  return shares;
}

}  // namespace

cv::Mat1f SaliencyMap::Paint(const cv::Rect& area, int factor) const {
  cv::Mat1f painted = cv::Mat1f::zeros(area.size() / factor);
  const std::vector<Share> columns = Shares(x_edges, area.x, area.width, factor);
  for (const Share& row : Shares(y_edges, area.y, area.height, factor)) {
    float* squares = painted[row.square];
    const float* bins = values[row.bin];
    for (const Share& column : columns) {
      squares[column.square] += row.fraction * column.fraction * bins[column.bin];
    }
  }
  return painted;
}

int TotalLength(std::span<const BlockShape> layout) {
  int length = 0;
  for (const BlockShape& shape : layout) length += shape.size;
  return length;
}

std::string PartName(int component, int part) {
  return absl::StrCat("part-", component, "-", part);
}

}  // namespace symbio
