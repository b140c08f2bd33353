#include "tools/batch/scorer.h"

#include "absl/strings/strip.h"
#include "common/image/codec.h"
#include "tools/batch/shrink.h"
#include "tools/datasets/stated_boxes.h"

namespace symbio {
namespace {

// Whether the file is at fault, and not the disk or the network that holds it.
bool IsLasting(const absl::Status& fault, const Path& file) {
  std::error_code error;
  return absl::IsNotFound(fault) || absl::IsPermissionDenied(fault) ||
         absl::IsInvalidArgument(fault) ||
         (!std::filesystem::exists(std::filesystem::status(file, error)) &&
          (error == std::errc::not_a_directory ||
           error == std::errc::too_many_symbolic_link_levels));
}

// A box that was drawn on a scaled copy of the photo is scaled back.
absl::StatusOr<Box> PlaceBox(const Box& box, cv::Size2d stated, std::string_view bytes) {
  if (stated.empty()) return box;
  ASSIGN_OR_RETURN(const EncodedImage photo, EncodedImage::Open(bytes));
  const cv::Size2d size = photo.size();
  RETURN_IF_ERROR(CheckSameShape(stated, size));
  return MapOnto(Box({}, stated), Box({}, size))(box);
}

}  // namespace

absl::StatusOr<Scorer> Scorer::Create(ClassifyFunction classify, v1::ClassifyRequest request,
                                      std::optional<v1::RequestLimits> server_limits) {
  Scorer scorer;
  v1::ClassifyRequest trial = request;
  ASSIGN_OR_RETURN(*trial.mutable_image(), EncodeImage(Image(64, 64, {128, 128, 128}), ".png"));
  ToMessage(Box(0, 0, 64, 64), *trial.add_boxes());
  ASSIGN_OR_RETURN(scorer.sample_, classify(trial));
  if (scorer.sample_.objects().empty() || scorer.sample_.model_digest().empty())
    return absl::FailedPreconditionError("the server is too old: its answers name no digest");
  request.set_model(absl::StrCat(scorer.sample_.model(), "@", scorer.sample_.model_version()));
  trial.set_model(request.model());
  scorer.trial_ = std::move(trial);
  scorer.classify_ = std::move(classify);
  scorer.request_ = std::move(request);
  scorer.server_limits_ = std::move(server_limits);
  return scorer;
}

absl::StatusOr<v1::ClassifyResponse> Scorer::Answer(const Input& input, std::string bytes) const {
  v1::ClassifyRequest request = request_;
  if (input.box) {
    ASSIGN_OR_RETURN(const Box box, PlaceBox(*input.box, input.stated_size, bytes));
    ToMessage(box, *request.add_boxes());
  }
  request.set_image(std::move(bytes));
  return server_limits_ ? ClassifyWithin(*server_limits_, classify_, std::move(request))
                        : classify_(request);
}

absl::StatusOr<Scored> Scorer::Score(Input& input) const {
  if (absl::IsAborted(input.fault)) return input.fault;
  if (!input.fault.ok()) return Scored{input.size, input.fault};
  absl::StatusOr<std::string> bytes =
      input.file.empty() ? std::move(input.bytes) : ReadPhotoFile(input.file);
  if (const absl::Status& fault = bytes.status(); !fault.ok()) {
    // Rows do not depend on where the photos lie.
    const std::string_view cause = absl::StripPrefix(fault.message(), input.file.string() + ": ");
    if (!IsLasting(fault, input.file)) return absl::AbortedError(cause);
    return Scored{SizeOf(input), InvalidArgument(cause)};
  }
  const int64_t size = bytes->size();
  Scored scored{size, Guarded([&] { return Answer(input, *std::move(bytes)); })};
  const absl::Status& status = scored.answer.status();
  if (absl::IsInternal(status) || absl::IsUnavailable(status)) {
    RETURN_IF_ERROR(classify_(trial_).status());
    return absl::AbortedError(status.message());
  }
  if (!status.ok() && !absl::IsInvalidArgument(status)) return status;
  if (status.ok() && scored.answer->model_digest() != sample_.model_digest()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the server's ", request_.model(), " is no longer the same model"));
  }
  return scored;
}

}  // namespace symbio
