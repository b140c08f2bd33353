#pragma once

#include <span>
#include <string>

#include "common/learning/metrics.h"

namespace symbio {

// An SVG element, for HtmlPage, that plots each bin's accuracy against its probability. A dot grows
// with its bin's count. `bins` must not be empty.
std::string ReliabilityPlot(std::span<const ReliabilityBin> bins);

}  // namespace symbio
