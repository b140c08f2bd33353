#include "services/segmenter/grid_max_flow.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <opencv2/imgproc.hpp>
#include <utility>

namespace symbio {
namespace {

constexpr int kUnrooted = std::numeric_limits<int>::max();

}  // namespace

cv::Point GridMaxFlow::Step(int direction) {
  constexpr std::array<int, kDirections> kX = {1, 0, 1, -1, -1, 0, -1, 1};
  constexpr std::array<int, kDirections> kY = {0, 1, 1, 1, 0, -1, -1, -1};
  return {kX[direction], kY[direction]};
}

GridMaxFlow::GridMaxFlow(const cv::Mat1b& cells) {
  const cv::Rect bounds = cv::boundingRect(cells);
  cv::findNonZero(cells, points_);
  origin_ = bounds.tl() - cv::Point(1, 1);
  stride_ = bounds.width + 2;
  nodes_.resize(static_cast<size_t>(stride_) * (bounds.height + 2));
  for (int i = 0; i < kDirections; ++i) offsets_[i] = Step(i).y * stride_ + Step(i).x;
}

template <GridMaxFlow::Tree kTree>
int32_t& GridMaxFlow::Outward(int node, int direction) {
  return kTree == kSource ? nodes_[node].residual[direction]
                          : nodes_[node + offsets_[direction]].residual[Opposite(direction)];
}

// Passes the node's surplus or shortfall on to its later neighbours, as far as the edges allow.
void GridMaxFlow::PassOn(int node) {
  Node& self = nodes_[node];
  int32_t excess = self.terminal;
  for (int direction = 0; direction < kForwardDirections; ++direction) {
    Node& next = nodes_[node + offsets_[direction]];
    const int32_t flow =
        std::clamp(excess, -next.residual[Opposite(direction)], self.residual[direction]);
    self.residual[direction] -= flow;
    next.residual[Opposite(direction)] += flow;
    excess -= flow;
    next.terminal += flow;
  }
  self.terminal = excess;
}

void GridMaxFlow::PlantTrees() {
  time_ = 0;
  for (const cv::Point at : points_) {
    Node& node = nodes_[NodeAt(at)];
    node.parent = kRoot;
    node.checked = 0;
    node.depth = 1;
    node.tree = kFree;
    if (node.terminal == 0) continue;
    node.tree = node.terminal > 0 ? kSource : kSink;
    Activate(NodeAt(at));
  }
}

void GridMaxFlow::Solve() {
  // This changes no cut's cost but by a constant. It cancels or merges most terminals, each of
  // which would otherwise need a long path of its own.
  for (const cv::Point at : points_) PassOn(NodeAt(at));
  PlantTrees();
  for (std::vector<int> wave; !active_.empty(); wave.clear()) {
    wave.swap(active_);
    for (const int node : wave) {
      nodes_[node].active = false;
      if (nodes_[node].tree == kSource) {
        Grow<kSource>(node);
      } else if (nodes_[node].tree == kSink) {
        Grow<kSink>(node);
      }
    }
  }
}

void GridMaxFlow::Activate(int node) {
  if (!std::exchange(nodes_[node].active, true)) active_.push_back(node);
}

template <GridMaxFlow::Tree kTree>
void GridMaxFlow::Grow(int node) {
  const Node& self = nodes_[node];
  for (int direction = 0; direction < kDirections; ++direction) {
    const int next = node + offsets_[direction];
    Node& neighbour = nodes_[next];
    while (neighbour.tree != kTree && Outward<kTree>(node, direction) > 0) {
      if (neighbour.tree == kFree) {
        neighbour.tree = kTree;
        neighbour.parent = Opposite(direction);
        neighbour.checked = self.checked;
        neighbour.depth = self.depth + 1;
        Activate(next);
      } else {
        kTree == kSource ? Augment(node, direction) : Augment(next, Opposite(direction));
        if (self.tree != kTree) return;
      }
    }
    // A shorter way to the terminal keeps later paths short.
    if (neighbour.tree == kTree && neighbour.depth > self.depth + 1 &&
        neighbour.checked <= self.checked && Outward<kTree>(node, direction) > 0) {
      neighbour.parent = Opposite(direction);
      neighbour.checked = self.checked;
      neighbour.depth = self.depth + 1;
    }
  }
}

// Pushes flow along the path through the edge from `from`, in the source's tree, to the sink's.
void GridMaxFlow::Augment(int from, int direction) {
  const int to = from + offsets_[direction];
  const int32_t flow =
      Bottleneck<kSink>(to, Bottleneck<kSource>(from, Outward<kSource>(from, direction)));
  Outward<kSource>(from, direction) -= flow;
  Outward<kSink>(from, direction) += flow;
  Push<kSource>(from, flow);
  Push<kSink>(to, flow);

  ++time_;
  // Those nearest a terminal go first, since the others may hang on them.
  std::ranges::reverse(orphans_);
  for (int i = 0; i < orphans_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    const int orphan = orphans_[i];
    nodes_[orphan].tree == kSource ? Adopt<kSource>(orphan) : Adopt<kSink>(orphan);
  }
  orphans_.clear();
}

template <GridMaxFlow::Tree kTree>
int32_t GridMaxFlow::Bottleneck(int node, int32_t flow) {
  constexpr Tree kOther = kTree == kSource ? kSink : kSource;
  for (; nodes_[node].parent != kRoot; node += offsets_[nodes_[node].parent]) {
    flow = std::min(flow, Outward<kOther>(node, nodes_[node].parent));
  }
  return std::min(flow, std::abs(nodes_[node].terminal));
}

template <GridMaxFlow::Tree kTree>
void GridMaxFlow::Push(int node, int32_t flow) {
  constexpr Tree kOther = kTree == kSource ? kSink : kSource;
  while (nodes_[node].parent != kRoot) {
    const int up = nodes_[node].parent;
    Outward<kTree>(node, up) += flow;
    int32_t& residual = Outward<kOther>(node, up);
    residual -= flow;
    if (residual == 0) Orphan(node);
    node += offsets_[up];
  }
  nodes_[node].terminal -= kTree == kSource ? flow : -flow;
  if (nodes_[node].terminal == 0) Orphan(node);
}

void GridMaxFlow::Orphan(int node) {
  nodes_[node].parent = kOrphan;
  orphans_.push_back(node);
}

// The node's distance from its terminal, or kUnrooted if an orphan lies between them.
int GridMaxFlow::DepthIfRooted(int node) {
  int depth = 0;
  int top = node;
  for (; nodes_[top].checked != time_; top += offsets_[nodes_[top].parent], ++depth) {
    if (nodes_[top].parent == kOrphan) return kUnrooted;
    if (nodes_[top].parent == kRoot) {
      nodes_[top].checked = time_;
      nodes_[top].depth = 1;
      break;
    }
  }
  depth += nodes_[top].depth;
  for (int known = depth; node != top; node += offsets_[nodes_[node].parent]) {
    nodes_[node].checked = time_;
    nodes_[node].depth = known--;
  }
  return depth;
}

template <GridMaxFlow::Tree kTree>
void GridMaxFlow::Adopt(int orphan) {
  constexpr Tree kOther = kTree == kSource ? kSink : kSource;
  Node& self = nodes_[orphan];
  // Bit masks of directions, built without branches, which would be mispredicted.
  unsigned kin = 0;
  unsigned open = 0;
  for (int direction = 0; direction < kDirections; ++direction) {
    kin |= unsigned{nodes_[orphan + offsets_[direction]].tree == kTree} << direction;
    open |= unsigned{Outward<kOther>(orphan, direction) > 0} << direction;
  }
  int least = kUnrooted;
  int parent = kOrphan;
  for (unsigned left = kin & open; left != 0; left &= left - 1) {
    const int direction = std::countr_zero(left);
    if (const int depth = DepthIfRooted(orphan + offsets_[direction]); depth < least) {
      least = depth;
      parent = direction;
      if (depth == 1) break;
    }
  }
  if (least != kUnrooted) {
    self.parent = parent;
    self.checked = time_;
    self.depth = least + 1;
    return;
  }
  self.tree = kFree;
  for (unsigned left = kin; left != 0; left &= left - 1) {
    const int direction = std::countr_zero(left);
    const int next = orphan + offsets_[direction];
    if ((open >> direction & 1) != 0) Activate(next);
    if (nodes_[next].parent == Opposite(direction)) Orphan(next);
  }
}

}  // namespace symbio
