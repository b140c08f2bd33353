#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace symbio {

// Maximum flow on an 8-connected grid with integer capacities, by the two search trees of Boykov
// and Kolmogorov (2004). Neighbours are found by arithmetic, so there are no edge lists. The flow
// is kept when terminal capacities change (Kohli and Torr, 2007), so a later solve only has to
// push the difference.
class GridMaxFlow {
 public:
  // The four directions that, with their opposites, reach all neighbours.
  static constexpr int kForwardDirections = 4;
  static cv::Point Step(int direction);

  // A node for each cell of `cells` that is not zero. All capacities start at zero.
  explicit GridMaxFlow(const cv::Mat1b& cells);

  // The nodes, row by row.
  const std::vector<cv::Point>& points() const { return points_; }

  // Joins the node `at` and its neighbour in a forward direction, which must be a node too, with
  // `capacity` each way. Only before the first solve.
  void Connect(cv::Point at, int direction, int capacity) {
    nodes_[NodeAt(at)].residual[direction] = capacity;
    nodes_[NodeAt(at) + offsets_[direction]].residual[Opposite(direction)] = capacity;
  }

  // Adds to the node's capacity from the source, or if negative, to the sink.
  void AddTerminal(cv::Point at, int capacity) { nodes_[NodeAt(at)].terminal += capacity; }

  void Solve();

  // The source's side of the minimum cut. Of several such cuts it is the smallest, so it does not
  // depend on earlier solves.
  bool OnSourceSide(cv::Point at) const { return nodes_[NodeAt(at)].tree == kSource; }

 private:
  enum Tree : int8_t { kSource, kSink, kFree };
  static constexpr int kDirections = 2 * kForwardDirections;
  static constexpr uint8_t kRoot = kDirections;  // As a parent: the terminal itself.
  static constexpr uint8_t kOrphan = kDirections + 1;

  struct Node {
    std::array<int32_t, kDirections> residual{};  // To each neighbour.
    int32_t terminal = 0;                         // From the source, or if negative, to the sink.
    int32_t checked = 0;                          // When `depth` was last known to be right.
    int32_t depth = 0;
    uint8_t parent = kRoot;  // A direction.
    Tree tree = kFree;
    bool active = false;
  };

  int NodeAt(cv::Point at) const { return (at.y - origin_.y) * stride_ + at.x - origin_.x; }
  static int Opposite(int direction) { return direction ^ kForwardDirections; }

  // The residual of the edge between `node` and its neighbour along which `kTree` can grow from
  // `node`: outwards for the source's tree, inwards for the sink's.
  template <Tree kTree>
  int32_t& Outward(int node, int direction);

  void PassOn(int node);
  void PlantTrees();
  void Activate(int node);
  template <Tree kTree>
  void Grow(int node);
  void Augment(int from, int direction);
  template <Tree kTree>
  int32_t Bottleneck(int node, int32_t flow);
  template <Tree kTree>
  void Push(int node, int32_t flow);
  template <Tree kTree>
  void Adopt(int orphan);
  int DepthIfRooted(int node);
  void Orphan(int node);

  std::vector<cv::Point> points_;
  cv::Point origin_;
  int stride_ = 0;
  std::array<int, kDirections> offsets_{};
  std::vector<Node> nodes_;  // With a ring of unconnected nodes, so that no step leaves it.
  std::vector<int> active_;
  std::vector<int> orphans_;
  int32_t time_ = 0;
};

}  // namespace symbio
