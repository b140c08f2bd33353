#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "tools/batch/input.h"
#include "tools/client/client.h"

namespace symbio {

// What became of one input.
struct Scored {
  int64_t size = kNoSize;
  absl::StatusOr<v1::ClassifyResponse> answer;  // An error here is the input's own.
};

// Scores inputs with one version of one model. Thread-safe.
class Scorer {
 public:
  // `request` has the options for every input. They are tried on a drawn picture, so that a fault
  // in them is never taken for a photo's. With `server_limits`, a photo past them is shrunk.
  static absl::StatusOr<Scorer> Create(ClassifyFunction classify, v1::ClassifyRequest request,
                                       std::optional<v1::RequestLimits> server_limits);

  const v1::ClassifyRequest& request() const { return request_; }
  // The answer to the drawn picture, which names the model and shows a signature's length.
  const v1::ClassifyResponse& sample() const { return sample_; }

  // An error is not the input's. It is ABORTED if the photo could not be read, or if the model
  // failed on it but still answers the drawn picture.
  absl::StatusOr<Scored> Score(Input& input) const;

 private:
  absl::StatusOr<v1::ClassifyResponse> Answer(const Input& input, std::string bytes) const;

  ClassifyFunction classify_;
  v1::ClassifyRequest request_;
  v1::ClassifyRequest trial_;
  std::optional<v1::RequestLimits> server_limits_;
  v1::ClassifyResponse sample_;
};

}  // namespace symbio
