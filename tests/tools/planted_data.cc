#include "tests/tools/planted_data.h"

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/image/codec.h"
#include "tools/datasets/survey.h"

namespace symbio {
namespace {

std::string Describe(const Box& box) {
  const auto rounded = [](double number) { return std::round(number * 1000) / 1000 + 0.0; };
  return absl::StrFormat("(%g %g %g %g)", rounded(box.x), rounded(box.y), rounded(box.width),
                         rounded(box.height));
}

Texts DescribeAll(const auto& photos) {
  Texts texts;
  for (const Photo& photo : photos) texts.push_back(Describe(photo));
  std::ranges::sort(texts);
  return texts;
}

}  // namespace

std::string PhotoBytes(int number, cv::Size size) {
  return EncodeImage(Image(size, cv::Vec3b(number % 256, number / 256, 0)), ".png").value();
}

std::string Describe(const Photo& photo) {
  std::string text = photo.file.filename();
  if (photo.split != Split::kNone) text += photo.split == Split::kTrain ? " train" : " test";
  if (!photo.fault.ok()) return text + " !";
  for (const LabelledObject& object : photo.objects)
    absl::StrAppend(&text, " ", object.label, object.boxed ? Describe(object.box) : "");
  for (const Box& box : photo.difficult) absl::StrAppend(&text, " ?", Describe(box));
  for (const std::string& group : photo.groups) absl::StrAppend(&text, " @", group);
  return text;
}

Texts Listed(const Path& data) {
  const auto photos = ReadDataset(data);
  return photos.ok() ? DescribeAll(*photos) : Texts{photos.status().ToString()};
}

Texts Surveyed(const Path& data) {
  const auto photos = ReadDataset(data);
  return photos.ok() ? DescribeAll(SurveyPhotos(*photos, 1).photos)
                     : Texts{photos.status().ToString()};
}

std::string Mutated(std::string text, Random& random) {
  constexpr std::string_view kBytes = ",;\t| \"\"\n\r\\/#.-e09nx\xC3";
  for (int edits = 1 + Below(4, random); edits > 0; --edits) {
    const int at = Below(text.size() + 1, random);
    const int removed = Below(3, random);
    const int added = Below(3, random);
    text.replace(at, removed, added, kBytes[Below(kBytes.size(), random)]);
  }
  return text;
}

Warnings::Warnings()
    : restore_([usual = spdlog::default_logger()] { spdlog::set_default_logger(usual); }) {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "test", std::make_shared<spdlog::sinks::ostream_sink_mt>(stream_)));
  spdlog::default_logger()->set_pattern("%v");
}

Warnings::~Warnings() { restore_(); }

}  // namespace symbio
