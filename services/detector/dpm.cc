#include "services/detector/dpm.h"

#include <cmath>
#include <opencv2/core.hpp>

#include "common/model/matrix_message.h"

namespace symbio {
namespace {

constexpr int kMaxFilterSide = 64;

// Far beyond any trained weight, and small enough that no score or capacity overflows.
bool IsModerate(float value) { return std::abs(value) < 1e6F; }

Template Mirrored(const Template& original) {
  return {original.filter.Mirrored(), MirroredBins(original.saliency)};
}

void ToMessage(const Template& source, v1::DetectorModel::Template& message) {
  const auto write = [](const cv::Mat1f& values, v1::Matrix& matrix) {
    const cv::Mat1f dense = values.clone();
    symbio::ToMessage(Eigen::Map<const Matrix>(dense[0], dense.rows, dense.cols), matrix);
  };
  write(source.filter.values, *message.mutable_filter());
  write(source.saliency, *message.mutable_saliency());
}

absl::StatusOr<Template> FromMessage(const v1::DetectorModel::Template& message,
                                     int bins_per_cell) {
  const cv::Size cells(message.filter().columns() / kHogChannels, message.filter().rows());
  if (cells.empty() || cells.width > kMaxFilterSide || cells.height > kMaxFilterSide) {
    return InvalidArgument("a filter's size is out of range");
  }
  const auto read = [](const v1::Matrix& matrix, cv::Mat1f& values) {
    ASSIGN_OR_RETURN(const Matrix checked, symbio::FromMessage(matrix, values.rows, values.cols));
    if (!std::ranges::all_of(Values(checked), IsModerate))
      return InvalidArgument("a filter's weights are out of range");
    std::ranges::copy(Values(checked), values[0]);
    return absl::OkStatus();
  };
  Template result = Template::Zeros(cells, bins_per_cell);
  RETURN_IF_ERROR(read(message.filter(), result.filter.values));
  RETURN_IF_ERROR(read(message.saliency(), result.saliency));
  return result;
}

absl::StatusOr<Part> FromMessage(const v1::DetectorModel::Part& message, cv::Size root_cells) {
  ASSIGN_OR_RETURN(const Template appearance, FromMessage(message.appearance(), kBinsPerPartCell));
  const cv::Point anchor(message.anchor_x(), message.anchor_y());
  const cv::Size room = root_cells * kPartCellsPerRootCell - appearance.filter.cells();
  if (anchor.x < 0 || anchor.y < 0 || anchor.x > room.width || anchor.y > room.height) {
    return InvalidArgument("a part lies outside its root");
  }
  const auto& costs = message.deformation();
  if (costs.size() != 4 || !std::ranges::all_of(costs, IsModerate) || costs[0] <= 0 ||
      costs[2] <= 0) {
    return InvalidArgument("a part's deformation costs are not valid");
  }
  return Part{appearance, anchor, {costs[0], costs[1], costs[2], costs[3]}};
}

}  // namespace

Template Template::Zeros(cv::Size cells, int bins_per_cell) {
  return {HogMap::Zeros(cells), cv::Mat1f::zeros(cells * bins_per_cell)};
}

Component Component::Mirrored() const {
  Component mirrored{symbio::Mirrored(root), parts, bias};
  for (Part& part : mirrored.parts) {
    part.appearance = symbio::Mirrored(part.appearance);
    part.anchor.x = root.filter.cells().width * kPartCellsPerRootCell -
                    part.appearance.filter.cells().width - part.anchor.x;
    part.deformation.x = -part.deformation.x;
  }
  return mirrored;
}

std::vector<cv::Size> RootSizes(const Dpm& dpm) {
  std::vector<cv::Size> sizes;
  for (const Component& component : dpm) sizes.push_back(component.root.filter.cells());
  return sizes;
}

cv::Mat1f MirroredBins(const cv::Mat1f& bins) {
  cv::Mat1f mirrored;
  cv::flip(bins, mirrored, 1);
  return mirrored;
}

v1::DetectorModel ToMessage(const Dpm& dpm, const v1::DetectorSettings& settings) {
  v1::DetectorModel message;
  *message.mutable_settings() = settings;
  for (const Component& component : dpm) {
    v1::DetectorModel::Component& entry = *message.add_components();
    ToMessage(component.root, *entry.mutable_root());
    entry.set_bias(component.bias);
    for (const Part& part : component.parts) {
      v1::DetectorModel::Part& part_entry = *entry.add_parts();
      ToMessage(part.appearance, *part_entry.mutable_appearance());
      part_entry.set_anchor_x(part.anchor.x);
      part_entry.set_anchor_y(part.anchor.y);
      const auto [xx, x, yy, y] = part.deformation;
      for (const float cost : {xx, x, yy, y}) part_entry.add_deformation(cost);
    }
  }
  return message;
}

absl::StatusOr<Dpm> FromMessage(const v1::DetectorModel& message) {
  if (message.components().empty()) return InvalidArgument("the part model has no component");
  Dpm dpm;
  for (const v1::DetectorModel::Component& entry : message.components()) {
    Component& component = dpm.emplace_back();
    ASSIGN_OR_RETURN(component.root, FromMessage(entry.root(), kBinsPerRootCell));
    component.bias = entry.bias();
    if (!IsModerate(component.bias)) return InvalidArgument("a bias is out of range");
    for (const v1::DetectorModel::Part& part : entry.parts()) {
      ASSIGN_OR_RETURN(component.parts.emplace_back(),
                       FromMessage(part, component.root.filter.cells()));
    }
  }
  return dpm;
}

}  // namespace symbio
