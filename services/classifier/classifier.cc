#include "services/classifier/classifier.h"

#include <algorithm>
#include <cmath>

#include "common/math/kernels.h"

namespace symbio {
namespace {

bool AllFinite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Classifier>> Classifier::Create(const Model& model) {
  auto classifier = std::make_shared<Classifier>();
  classifier->biases_.assign(model.biases().begin(), model.biases().end());
  classifier->sharpness_ = model.sharpness();
  const int64_t labels = model.biases_size();
  if (labels < 2 || !AllFinite(classifier->biases_) || !std::isnormal(model.sharpness()) ||
      model.sharpness() < 0) {
    return InvalidArgument("the biases or the calibration are not valid");
  }
  for (const Model::BlockWeights& block : model.blocks()) {
    if (block.scales_size() != labels || block.weights().size() != labels * block.size() ||
        !AllFinite({block.scales().data(), classifier->biases_.size()})) {
      return InvalidArgument("the weights of block '", block.name(), "' are not valid");
    }
    classifier->blocks_[block.name()] = block;
  }
  return classifier;
}

absl::StatusOr<Scores> Classifier::Score(const Signature& signature) const {
  Scores scores{biases_, std::vector<float>(biases_.size())};
  for (const Block& block : signature) {
    const auto found = blocks_.find(block.name);
    const size_t size = block.values.size();
    if (found == blocks_.end() || found->second.size() != size) {
      return InvalidArgument("the model has no block '", block.name, "' of ", size, " numbers");
    }
    const auto* weights = reinterpret_cast<const int8_t*>(found->second.weights().data());
    for (int label = 0; label < biases_.size(); ++label) {
      scores.margins[label] +=
          found->second.scales(label) * Dot({weights + label * size, size}, block.values);
    }
  }
  AddScaled(sharpness_, scores.margins, scores.probabilities);
  if (!AllFinite(scores.probabilities)) return InvalidArgument("the signature is not finite");
  Softmax(scores.probabilities);
  return scores;
}

}  // namespace symbio
