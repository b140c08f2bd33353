// The stages' data types as protobuf messages. Reading checks everything that the stages rely
// on, and fails with INVALID_ARGUMENT.
#pragma once

#include "common/stages/types.h"
#include "symbio/v1/detector.pb.h"
#include "symbio/v1/encoder.pb.h"
#include "symbio/v1/geometry.pb.h"
#include "symbio/v1/stages.pb.h"

namespace symbio {

using BlockMessages = google::protobuf::RepeatedPtrField<v1::Block>;

void ToMessage(const View& view, v1::View& message);
void ToMessage(std::span<const Detection> found, v1::DetectResponse& message);
void ToMessage(std::span<const Pin> pins, v1::FitRequest& message);
void ToMessage(const SaliencyMap& map, v1::SaliencyMap& message);
void ToMessage(const PartFit& fit, v1::FitResponse& message);
void ToMessage(const Region& region, v1::Region& message);
void ToMessage(const Signature& signature, BlockMessages& messages);

absl::StatusOr<View> FromMessage(const v1::View& message);
absl::StatusOr<std::vector<Detection>> FromMessage(const v1::DetectResponse& message,
                                                   cv::Size view);
absl::StatusOr<std::vector<Pin>> PinsOf(const v1::FitRequest& message);
absl::StatusOr<SaliencyMap> FromMessage(const v1::SaliencyMap& message);
absl::StatusOr<PartFit> FromMessage(const v1::FitResponse& message);
absl::StatusOr<std::vector<Region>> FromMessage(
    const google::protobuf::RepeatedPtrField<v1::Region>& messages, cv::Size view);
absl::StatusOr<Mask> FromMessage(const v1::Mask& message, cv::Size view);
Signature FromMessage(const BlockMessages& messages);

}  // namespace symbio
