#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "common/model/model_store.h"
#include "common/stages/stages.h"
#include "services/encoder/fisher.h"
#include "services/encoder/llc.h"

namespace symbio {

// Describes each region by a block for each kind of descriptor (Chai et al., section 4).
class Encoder : public EncoderStage {
 public:
  using Model = v1::EncoderModel;
  static constexpr const char* kFile = kEncoderFile;

  static absl::StatusOr<std::shared_ptr<const Encoder>> Create(const Model& model);

  absl::StatusOr<Signature> Encode(const View& view,
                                   std::span<const Region> regions) const override;

  // Every block that Encode can return.
  std::vector<BlockShape> Layout() const;

 private:
  struct Channel {
    std::string name;
    float weight;  // The squares of all channels' weights sum to 1.
    std::variant<FisherCoder, LlcCoder> coder;
  };

  std::vector<std::string> regions_;
  std::vector<Channel> channels_;
};

}  // namespace symbio
