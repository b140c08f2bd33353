#include "tools/evaluation/reliability_plot.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace symbio {
namespace {

constexpr double kSide = 260;
constexpr int kGridSteps = 5;

// The origin is at the plot's top left, and its labels lie outside the square.
double X(double share) { return share * kSide; }
double Y(double share) { return (1 - share) * kSide; }

std::string Line(double x1, double y1, double x2, double y2, std::string_view style = "grid") {
  return absl::StrFormat(R"(<line class="%s" x1="%g" y1="%g" x2="%g" y2="%g"/>)", style, X(x1),
                         Y(y1), X(x2), Y(y2));
}

std::string Label(std::string_view text, double x, double y, int degrees = 0) {
  return absl::StrFormat(
      R"svg(<text transform="translate(%g %g) rotate(%d)" text-anchor="middle">%s</text>)svg", x, y,
      degrees, text);
}

std::string Axes() {
  std::string svg;
  for (int step = 0; step <= kGridSteps; ++step) {
    const double share = static_cast<double>(step) / kGridSteps;
    const std::string tick = absl::StrFormat("%.0f%%", 100 * share);
    svg += Line(share, 0, share, 1) + Line(0, share, 1, share);
    svg += Label(tick, X(share), Y(0) + 20) + Label(tick, -22, Y(share) + 4) + "\n";
  }
  return svg + Line(0, 0, 1, 1, "ideal") + Label("Best label's probability", X(0.5), Y(0) + 40) +
         Label("Share that is right", -48, Y(0.5), -90);
}

}  // namespace

std::string ReliabilityPlot(std::span<const ReliabilityBin> bins) {
  const double most = std::ranges::max(bins, {}, &ReliabilityBin::count).count;
  std::string path;
  std::string dots;
  for (const ReliabilityBin& bin : bins) {
    absl::StrAppendFormat(&path, "%.1f,%.1f ", X(bin.probability), Y(bin.accuracy));
    absl::StrAppendFormat(
        &dots,
        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"><title>%d at %.0f%%: %.0f%% right</title>"
        "</circle>\n",
        X(bin.probability), Y(bin.accuracy), 2 + 6 * std::sqrt(bin.count / most), bin.count,
        100 * bin.probability, 100 * bin.accuracy);
  }
  return absl::StrFormat(
      "<svg viewBox=\"-62 -12 %g %g\" role=\"img\" aria-label=\"Reliability plot\">\n%s\n"
      "<polyline points=\"%s\"/>\n%s</svg>\n",
      kSide + 82, kSide + 60, Axes(), path, dots);
}

}  // namespace symbio
