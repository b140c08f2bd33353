#include "common/stages/messages.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <opencv2/core.hpp>

namespace symbio {
namespace {

// Far beyond any view, and small enough that sums and areas cannot overflow.
bool IsCoordinate(int value) { return value >= -8 * kMaxViewSide && value <= 8 * kMaxViewSide; }

void ToMessage(const cv::Rect& rect, v1::Rect& message) {
  message.set_x(rect.x);
  message.set_y(rect.y);
  message.set_width(rect.width);
  message.set_height(rect.height);
}

absl::StatusOr<cv::Rect> FromMessage(const v1::Rect& message) {
  const cv::Rect rect(message.x(), message.y(), message.width(), message.height());
  if (!std::ranges::all_of(std::array{rect.x, rect.y, rect.width, rect.height}, IsCoordinate) ||
      rect.width < 0 || rect.height < 0) {
    return InvalidArgument("a rectangle is out of range");
  }
  return rect;
}

bool AreEdges(const std::vector<int>& edges) {
  return edges.size() >= 2 && edges.size() <= kMaxViewSide && std::ranges::is_sorted(edges) &&
         std::ranges::all_of(edges, IsCoordinate);
}

}  // namespace

void ToMessage(const View& view, v1::View& message) {
  const Image pixels = view.pixels.isContinuous() ? view.pixels : view.pixels.clone();
  message.set_width(pixels.cols);
  message.set_height(pixels.rows);
  // The message shares the pixels, and gRPC sends them from where they are.
  message.set_rgb(
      absl::MakeCordFromExternal({pixels.ptr<char>(), pixels.total() * 3}, [pixels] {}));
  ToMessage(view.box, *message.mutable_box());
}

absl::StatusOr<View> FromMessage(const v1::View& message) {
  const cv::Size size(message.width(), message.height());
  if (size.empty() || size.width > kMaxViewSide || size.height > kMaxViewSide ||
      message.rgb().size() != 3 * size.area()) {
    return InvalidArgument("a view of ", size.width, " x ", size.height, " pixels with ",
                           message.rgb().size(), " bytes is not valid");
  }
  ASSIGN_OR_RETURN(const cv::Rect box, FromMessage(message.box()));
  if (box.empty() || (box & cv::Rect({}, size)) != box) {
    return InvalidArgument("a view's box must lie inside it and not be empty");
  }
  View view{Image(size), box};
  uint8_t* next = view.pixels.data;
  for (const std::string_view chunk : message.rgb().Chunks()) {
    std::memcpy(std::exchange(next, next + chunk.size()), chunk.data(), chunk.size());
  }
  return view;
}

void ToMessage(std::span<const Detection> found, v1::DetectResponse& message) {
  for (const auto& [box, score] : found) {
    v1::Detection& entry = *message.add_detections();
    ToMessage(box, *entry.mutable_box());
    entry.set_score(score);
  }
}

absl::StatusOr<std::vector<Detection>> FromMessage(const v1::DetectResponse& message,
                                                   cv::Size view) {
  if (message.detections_size() > kMaxDetections) return InvalidArgument("too many detections");
  std::vector<Detection> found;
  for (const v1::Detection& entry : message.detections()) {
    // Clipping a box that is already inside could change its last bit.
    const Box box = symbio::FromMessage(entry.box());
    RETURN_IF_ERROR(ClipBox(box, view).status());
    found.push_back({box, entry.score()});
  }
  return found;
}

void ToMessage(std::span<const Pin> pins, v1::FitRequest& message) {
  for (const auto& [part, centre] : pins) {
    v1::Pin& entry = *message.add_pins();
    entry.set_part(part);
    entry.set_x(centre.x);
    entry.set_y(centre.y);
  }
}

absl::StatusOr<std::vector<Pin>> PinsOf(const v1::FitRequest& message) {
  if (message.pins_size() > kMaxRegions) return InvalidArgument("too many pins");
  std::vector<Pin> pins;
  for (const v1::Pin& entry : message.pins()) {
    if (!IsCoordinate(entry.x()) || !IsCoordinate(entry.y())) {
      return InvalidArgument("a pin is out of range");
    }
    pins.push_back({entry.part(), {entry.x(), entry.y()}});
  }
  return pins;
}

void ToMessage(const SaliencyMap& map, v1::SaliencyMap& message) {
  message.mutable_x_edges()->Assign(map.x_edges.begin(), map.x_edges.end());
  message.mutable_y_edges()->Assign(map.y_edges.begin(), map.y_edges.end());
  message.clear_values();
  for (int y = 0; y < map.values.rows; ++y) {
    message.mutable_values()->Add(map.values[y], map.values[y] + map.values.cols);
  }
}

absl::StatusOr<SaliencyMap> FromMessage(const v1::SaliencyMap& message) {
  if (message.values().empty()) return SaliencyMap();
  SaliencyMap map{{message.x_edges().begin(), message.x_edges().end()},
                  {message.y_edges().begin(), message.y_edges().end()}};
  if (!AreEdges(map.x_edges) || !AreEdges(map.y_edges) ||
      message.values_size() != (map.x_edges.size() - 1) * (map.y_edges.size() - 1)) {
    return InvalidArgument("a saliency map's edges do not fit its values");
  }
  map.values.create(map.y_edges.size() - 1, map.x_edges.size() - 1);
  std::ranges::copy(message.values(), map.values[0]);
  if (!cv::checkRange(map.values, true, nullptr, -1e6, 1e6)) {
    return InvalidArgument("a saliency map's values are out of range");
  }
  return map;
}

void ToMessage(const PartFit& fit, v1::FitResponse& message) {
  message.set_component(fit.layout.component);
  message.set_mirrored(fit.layout.mirrored);
  ToMessage(fit.layout.root, *message.mutable_root());
  for (const cv::Rect& part : fit.layout.parts) ToMessage(part, *message.add_parts());
  message.set_score(fit.score);
  ToMessage(fit.saliency, *message.mutable_saliency());
}

absl::StatusOr<PartFit> FromMessage(const v1::FitResponse& message) {
  PartFit fit{{message.component(), message.mirrored()}, message.score()};
  ASSIGN_OR_RETURN(fit.layout.root, FromMessage(message.root()));
  for (const v1::Rect& part : message.parts()) {
    ASSIGN_OR_RETURN(fit.layout.parts.emplace_back(), FromMessage(part));
  }
  ASSIGN_OR_RETURN(fit.saliency, FromMessage(message.saliency()));
  return fit;
}

void ToMessage(const Region& region, v1::Region& message) {
  message.set_name(region.name);
  ToMessage(region.window, *message.mutable_window());
  if (!region.mask.empty()) ToMessage(region.mask, *message.mutable_mask());
  message.set_mirrored(region.mirrored);
  message.set_weight(region.weight);
}

absl::StatusOr<std::vector<Region>> FromMessage(
    const google::protobuf::RepeatedPtrField<v1::Region>& messages, cv::Size view) {
  if (messages.size() > kMaxRegions) return InvalidArgument("more than ", kMaxRegions, " regions");
  std::vector<Region> regions;
  for (const v1::Region& message : messages) {
    Region region{
        .name = message.name(), .mirrored = message.mirrored(), .weight = message.weight()};
    if (!std::isfinite(region.weight)) return InvalidArgument("a region's weight is not finite");
    ASSIGN_OR_RETURN(region.window, FromMessage(message.window()));
    if (message.has_mask()) {
      ASSIGN_OR_RETURN(region.mask, FromMessage(message.mask(), view));
    }
    regions.push_back(std::move(region));
  }
  return regions;
}

absl::StatusOr<Mask> FromMessage(const v1::Mask& message, cv::Size view) {
  if (cv::Size(message.width(), message.height()) != view) {
    return InvalidArgument("a mask must have its view's size");
  }
  return FromMessage(message);
}

void ToMessage(const Signature& signature, BlockMessages& messages) {
  for (const Block& block : signature) {
    v1::Block& message = *messages.Add();
    message.set_name(block.name);
    message.mutable_values()->Assign(block.values.begin(), block.values.end());
  }
}

Signature FromMessage(const BlockMessages& messages) {
  Signature signature;
  for (const v1::Block& message : messages) {
    const float* values = message.values().data();
    signature.push_back({message.name(), {values, values + message.values_size()}});
  }
  return signature;
}

}  // namespace symbio
