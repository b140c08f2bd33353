#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>

#include "services/segmenter/grid_max_flow.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

struct Edge {
  cv::Point from;
  int direction;
  int capacity;

  cv::Point to() const { return from + GridMaxFlow::Step(direction); }
};

int64_t BoostMaxFlow(const std::vector<Edge>& edges, const cv::Mat1i& terminals) {
  using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;
  struct Arc {
    int64_t capacity = 0;
    int64_t residual = 0;
    Traits::edge_descriptor reverse;
  };
  const int source = terminals.total();
  const int sink = source + 1;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc> graph(
      sink + 1);
  const auto add = [&](int from, int to, int capacity) {
    const auto forward = boost::add_edge(from, to, {capacity}, graph).first;
    const auto backward = boost::add_edge(to, from, {0, 0, forward}, graph).first;
    graph[forward].reverse = backward;
  };
  const auto index = [&](cv::Point at) { return at.y * terminals.cols + at.x; };
  for (const Edge& edge : edges) {
    add(index(edge.from), index(edge.to()), edge.capacity);
    add(index(edge.to()), index(edge.from), edge.capacity);
  }
  for (int i = 0; i < source; ++i)
    terminals(i) > 0 ? add(source, i, terminals(i)) : add(i, sink, -terminals(i));
  return boost::push_relabel_max_flow(graph, source, sink, get(&Arc::capacity, graph),
                                      get(&Arc::residual, graph), get(&Arc::reverse, graph),
                                      get(boost::vertex_index, graph));
}

int64_t CutCost(const GridMaxFlow& flow, const std::vector<Edge>& edges,
                const cv::Mat1i& terminals) {
  int64_t cost = 0;
  for (const Edge& edge : edges)
    cost += flow.OnSourceSide(edge.from) != flow.OnSourceSide(edge.to()) ? edge.capacity : 0;
  for (const cv::Point at : flow.points())
    cost += std::max(0, flow.OnSourceSide(at) ? -terminals(at) : terminals(at));
  return cost;
}

std::vector<Edge> RandomEdges(const cv::Mat1b& cells, int limit, Random& random) {
  std::vector<Edge> edges;
  for (int i = 0; i < cells.total() * GridMaxFlow::kForwardDirections; ++i) {
    const int cell = i / GridMaxFlow::kForwardDirections;
    const Edge edge{{cell % cells.cols, cell / cells.cols},
                    i % GridMaxFlow::kForwardDirections,
                    Below(limit, random)};
    if (cv::Rect({}, cells.size()).contains(edge.to()) && cells(edge.from) != 0 &&
        cells(edge.to()) != 0)
      edges.push_back(edge);
  }
  return edges;
}

GridMaxFlow Build(const cv::Mat1b& cells, const std::vector<Edge>& edges,
                  const cv::Mat1i& terminals) {
  GridMaxFlow flow(cells);
  for (const Edge& edge : edges) flow.Connect(edge.from, edge.direction, edge.capacity);
  for (const cv::Point at : flow.points()) flow.AddTerminal(at, terminals(at));
  return flow;
}

TEST(GridMaxFlow, CutsAsCheaplyAsBoostWhileTerminalsChange) {
  Random random = RandomStream(1, 0);
  for (int trial = 0; trial < 150; ++trial) {
    const cv::Size size(1 + Below(24, random), 1 + Below(24, random));
    const cv::Mat1b cells = RandomMap(size, random) > (trial % 2 == 0 ? -2 : -0.6);
    const std::vector<Edge> edges = RandomEdges(cells, 2 << trial % 7, random);
    cv::Mat1i terminals = cv::Mat1i::zeros(size);
    GridMaxFlow flow = Build(cells, edges, terminals);
    for (int round = 0; round < 4; ++round) {
      const int reach = 1 << Below(8, random);
      for (const cv::Point at : flow.points()) {
        const int change = Below(2 * reach + 1, random) - reach;
        terminals(at) += change;
        flow.AddTerminal(at, change);
      }
      flow.Solve();
      ASSERT_EQ(CutCost(flow, edges, terminals), BoostMaxFlow(edges, terminals)) << trial;
      GridMaxFlow fresh = Build(cells, edges, terminals);
      fresh.Solve();
      for (const cv::Point at : flow.points())
        ASSERT_EQ(flow.OnSourceSide(at), fresh.OnSourceSide(at)) << trial;
    }
  }
}

}  // namespace
}  // namespace symbio
