#include "tests/bench/measure.h"

#include <iostream>

#include "common/base/random.h"
#include "common/model/settings.h"

namespace symbio {

void Report(std::string_view name, double value) { std::cout << name << ' ' << value << '\n'; }

absl::StatusOr<Crop> Sample::Cut() const {
  static const v1::CropSettings kSettings = ProfileSettings("paper")->crop();
  ASSIGN_OR_RETURN(const EncodedImage image, EncodedImage::Open(bytes));
  return Cropper(image, kSettings, {object.box}).Cut(0);
}

absl::StatusOr<std::vector<Sample>> ReadSamples(const Path& data, Split split, int count) {
  ASSIGN_OR_RETURN(const std::vector<Photo> photos, ReadDataset(data));
  std::vector<Sample> all;
  for (const Photo& photo : photos) {
    if (photo.split != split && photo.split != Split::kNone) continue;
    for (const LabelledObject& object : photo.objects) all.push_back({photo, object});
  }
  Random random = RandomStream(0, 0);
  std::vector<Sample> samples;
  for (const int i : SampleIndices(all.size(), count, random)) {
    Sample& sample = samples.emplace_back(all[i]);
    ASSIGN_OR_RETURN(sample.bytes, ReadPhotoFile(sample.photo.file));
    ASSIGN_OR_RETURN(const EncodedImage image, EncodedImage::Open(sample.bytes));
    sample.size = image.size();
    ASSIGN_OR_RETURN(sample.object.box, ClipBox(sample.object.box, sample.size));
  }
  if (samples.empty()) return InvalidArgument(data.string(), ": the split has no object");
  return samples;
}

}  // namespace symbio
