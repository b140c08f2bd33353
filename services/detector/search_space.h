// A feature pyramid together with the places in it where a root may lie. Only the levels that
// hold such a place are computed.
#pragma once

#include <vector>

#include "common/stages/types.h"
#include "services/detector/dpm.h"

namespace symbio {

// How a level's cells lie on the image. It may run past the image, whose edge then repeats.
struct LevelGrid {
  cv::Point2d origin;
  double root_cell_px = 0;
  cv::Size root_cells;

  Box RootBox(cv::Point at, cv::Size cells) const;
  // The first pixel of a column or a row of saliency bins.
  int BinLeft(int column) const;
  int BinTop(int row) const;
  // The pixels of a rectangle of bins.
  cv::Rect Pixels(const cv::Rect& bins) const;
};

struct Level {
  LevelGrid grid;
  HogMap root_features;
  HogMap part_features;  // Empty if the model has no parts.
};

// A place for a root.
struct Site {
  int level;
  int component;
  cv::Point at;  // In root cells.
};

struct SearchSpace {
  std::vector<Level> levels;
  std::vector<Site> sites;  // Sorted by level, then by component.
};

// What to do with a box whose shape no root can overlap by `min_overlap`.
enum class OverlapRule : uint8_t {
  kStrict,   // There is no site.
  kRelaxed,  // The sites that come nearest are allowed, so there always is one.
};

// The sites whose roots overlap the view's box.
SearchSpace SpaceAroundBox(const View& view, const Dpm& dpm, const v1::DetectorSettings& settings,
                           OverlapRule rule);

// A photo in which to look for negatives.
struct Scene {
  Image pixels;
  std::vector<Box> objects;
};

// The sites outside the scene's objects. If these leave no room, the sites that are too small or
// too far off to count as a detection of any.
SearchSpace NegativeSpace(const Scene& scene, const Dpm& dpm, const v1::DetectorSettings& settings);

}  // namespace symbio
