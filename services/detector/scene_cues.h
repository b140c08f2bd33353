// What tells the cells of a whole photo apart as foreground and background.
#pragma once

#include "common/image/mask.h"
#include "common/math/matrix.h"

namespace symbio {

// The longer side of the grid. The cues are made for photos of four pixels a cell.
inline constexpr int kSceneSideCells = 64;

class SceneCues {
 public:
  static constexpr int kCount = 67;

  explicit SceneCues(const Image& photo);

  // The grid, which is stretched over the photo.
  cv::Size cells() const { return cells_; }

  // A row for each of kCount cues and a column for each cell, row by row.
  const Matrix& values() const { return values_; }

  // Sets the cues that come from an earlier guess at each cell's chance of being foreground. Until
  // then they are zero.
  void SetGuess(const cv::Mat1f& chances);

 private:
  void Add(const cv::Mat1f& cue);
  void AddAtScales(const cv::Mat1f& cue, std::initializer_list<int> sides);
  void AddTexture(const cv::Mat1f& lightness, std::vector<cv::Mat1f>& looks);
  void AddContrast(const std::vector<cv::Mat1f>& looks);
  void AddLayout(const std::vector<cv::Mat1f>& looks);

  cv::Size cells_;
  Matrix values_;
  int added_ = 0;
  int own_cues_ = 0;  // Those that need no guess.
  // Cells x a sample of them, with rows that sum to 1: which look alike, and which also lie near.
  Matrix alike_;
  Matrix near_and_alike_;
};

}  // namespace symbio
