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

Classifier::Classifier(const Model& model)
    : biases_(model.biases().begin(), model.biases().end()), doubt_(model) {
  for (const Model::BlockWeights& block : model.blocks()) blocks_[block.name()] = block;
}

absl::StatusOr<std::shared_ptr<const Classifier>> Classifier::Create(const Model& model) {
  auto classifier = std::make_shared<const Classifier>(model);
  const int64_t labels = model.biases_size();
  if (labels < 2 || !AllFinite(classifier->biases_) || !classifier->doubt_.IsValid()) {
    return InvalidArgument("the biases or the calibration are not valid");
  }
  for (const Model::BlockWeights& block : model.blocks()) {
    if (block.scales().empty() && block.weights().empty()) continue;
    if (block.scales_size() != labels || block.weights().size() != labels * block.size() ||
        !AllFinite({block.scales().data(), classifier->biases_.size()})) {
      return InvalidArgument("the weights of block '", block.name(), "' are not valid");
    }
  }
  return classifier;
}

absl::StatusOr<Scores> Classifier::Score(const Signature& signature, const Evidence& evidence,
                                         bool by_block) const {
  std::vector<float> margins = biases_;
  std::vector<float> terms;
  for (const Block& block : signature) {
    const auto found = blocks_.find(block.name);
    const size_t size = block.values.size();
    if (found == blocks_.end() || found->second.size() != size) {
      return InvalidArgument("the model has no block '", block.name, "' of ", size, " numbers");
    }
    const auto* weights = reinterpret_cast<const int8_t*>(found->second.weights().data());
    for (int label = 0; label < margins.size(); ++label) {
      const float term =
          found->second.scales().empty()
              ? 0
              : found->second.scales(label) * Dot({weights + label * size, size}, block.values);
      margins[label] += term;
      if (by_block) terms.push_back(term);
    }
  }
  const auto is_moderate = [](float value) { return std::abs(value) < 1e20F; };
  if (!std::ranges::all_of(margins, is_moderate) || !is_moderate(evidence.fit_score)) {
    return InvalidArgument("the signature is not finite");
  }
  Scores scores = doubt_.Weigh(std::move(margins), evidence);
  scores.terms = std::move(terms);
  return scores;
}

}  // namespace symbio
