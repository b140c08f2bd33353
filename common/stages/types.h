// What the stages of a pipeline pass to each other. Coordinates are pixels of the view.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/image/geometry.h"
#include "common/image/mask.h"

namespace symbio {

// A scaled crop of a photo, round one object.
struct View {
  Image pixels;
  cv::Rect box;  // Not empty, and inside `pixels`.
};

// An object that was found in a view.
struct Detection {
  Box box;          // Not empty, and inside the view.
  float score = 0;  // The log-odds that it holds an object.
};

inline constexpr int kMaxDetections = 16;

// A part whose place is known.
struct Pin {
  int part = 0;
  cv::Point centre;
};

// What placed parts expect of the mask (Chai et al., eq. 12), as a grid of bins: labelling a
// pixel f (+1 foreground, -1 background) adds -f x its bin's value to eq. 1. Pixels in no bin
// add nothing.
struct SaliencyMap {
  // Column i spans the pixels [x_edges[i], x_edges[i + 1]). Edges may lie outside the view.
  std::vector<int> x_edges;
  std::vector<int> y_edges;
  cv::Mat1f values;  // Empty for no prior.

  // The mean value under each square of `factor` x `factor` pixels that tiles `area`, whose
  // sides are multiples of `factor`.
  cv::Mat1f Paint(const cv::Rect& area, int factor = 1) const;
};

// Where a part model lies on an object. The rectangles may run past the view.
struct PartLayout {
  int component = 0;
  bool mirrored = false;
  cv::Rect root;
  std::vector<cv::Rect> parts;

  bool operator==(const PartLayout&) const = default;
};

struct PartFit {
  PartLayout layout;
  float score = 0;  // The SVM margin, without the mask's term.
  SaliencyMap saliency;
};

inline constexpr int kMaxRegions = 64;
inline constexpr const char* kForegroundName = "foreground";
std::string PartName(int component, int part);

// An area to describe: the descriptors centred in `window` and, if there is a mask, on it.
struct Region {
  std::string name;  // Selects the vocabularies.
  cv::Rect window;
  Mask mask;              // Empty, or of the view's size.
  bool mirrored = false;  // Describes the area's mirror image.
  float weight = 1;       // The norm of its blocks together.
};

struct Block {
  std::string name;
  std::vector<float> values;
};

// A block that is absent counts as zero.
using Signature = std::vector<Block>;

// The name and length of one of the blocks that a model can produce.
struct BlockShape {
  std::string name;
  int size = 0;
};

int TotalLength(std::span<const BlockShape> layout);

// What the classifier is told of an object beside its signature.
struct Evidence {
  float fit_score = 0;  // The part model's SVM margin.
  bool found = false;   // Whether the box came from the model.
};

struct Scores {
  // Both in the order of the model's labels.
  std::vector<float> margins;
  std::vector<float> probabilities;
  // The chance that the best label is right, allowing that the object may be of no label's kind.
  float confidence = 0;
  float min_confidence = 0;  // The model's threshold for `unknown`.
  // If asked for: what each block in turn added to each label's margin.
  std::vector<float> terms;
};

}  // namespace symbio
