#include "services/encoder/encoder.h"

#include <algorithm>
#include <cmath>

#include "common/math/kernels.h"
#include "common/model/matrix_message.h"
#include "common/model/settings.h"

namespace symbio {
namespace {

absl::StatusOr<LlcCoder> CreateLlc(const v1::EncoderModel& model) {
  if (model.lab_size() != model.regions_size())
    return InvalidArgument("each region needs Lab words");
  std::vector<Matrix> vocabularies;
  for (const v1::Matrix& words : model.lab()) {
    ASSIGN_OR_RETURN(vocabularies.emplace_back(), FromMessage(words, kAnySize, 3));
  }
  return LlcCoder(vocabularies, model.settings().lab().colour_bits(),
                  model.settings().lab().max_pooling());
}

std::string BlockName(std::string_view region, std::string_view channel) {
  return absl::StrCat(region, "/", channel);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Encoder>> Encoder::Create(const Model& model) {
  const v1::EncoderSettings& settings = model.settings();
  RETURN_IF_ERROR(CheckRanges(settings));
  auto encoder = std::make_shared<Encoder>();
  encoder->regions_.assign(model.regions().begin(), model.regions().end());
  const auto add_fisher = [&](const char* name, PatchKind kind, const v1::FisherSettings& fisher,
                              const Model::FisherVocabulary& vocabulary) {
    if (fisher.gaussians() == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(FisherCoder coder,
                     FisherCoder::Create(kind, fisher, vocabulary, model.regions_size()));
    encoder->channels_.push_back({name, fisher.weight(), std::move(coder)});
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(add_fisher("sift", PatchKind::kSift, settings.sift(), model.sift()));
  RETURN_IF_ERROR(add_fisher("colour", PatchKind::kColour, settings.colour(), model.colour()));
  if (settings.lab().words() > 0) {
    ASSIGN_OR_RETURN(LlcCoder coder, CreateLlc(model));
    encoder->channels_.push_back({"lab", settings.lab().weight(), std::move(coder)});
  }
  float squares = 0;
  for (const Channel& channel : encoder->channels_) squares += channel.weight * channel.weight;
  for (Channel& channel : encoder->channels_) channel.weight /= std::sqrt(squares);
  return encoder;
}

absl::StatusOr<Signature> Encoder::Encode(const View& view, std::span<const Region> regions) const {
  Signature signature(regions.size() * channels_.size());
  for (const RegionGroup& group : GroupBySide(view.pixels, regions)) {
    std::vector<int> vocabularies;
    for (const Region& region : group.regions) {
      const auto found = std::ranges::find(regions_, region.name);
      if (found == regions_.end())
        return InvalidArgument("the model has no region '", region.name, "'");
      vocabularies.push_back(found - regions_.begin());
    }
    for (int c = 0; c < channels_.size(); ++c) {
      const Channel& channel = channels_[c];
      std::vector<std::vector<float>> vectors = std::visit(
          [&](const auto& coder) { return coder.Encode(group, vocabularies); }, channel.coder);
      for (int i = 0; i < vectors.size(); ++i) {
        Normalize(vectors[i], channel.weight * group.regions[i].weight);
        signature[group.indices[i] * channels_.size() + c] = {
            BlockName(group.regions[i].name, channel.name), std::move(vectors[i])};
      }
    }
  }
  return signature;
}

std::vector<BlockShape> Encoder::Layout() const {
  std::vector<BlockShape> layout;
  for (int i = 0; i < regions_.size(); ++i) {
    for (const Channel& channel : channels_) {
      layout.push_back(
          {BlockName(regions_[i], channel.name),
           std::visit([&](const auto& coder) { return coder.Length(i); }, channel.coder)});
    }
  }
  return layout;
}

}  // namespace symbio
