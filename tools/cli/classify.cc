#include <iostream>
#include <memory>
#include <set>

#include "absl/strings/str_format.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/image/codec.h"
#include "common/model/json.h"
#include "common/server/process.h"
#include "services/coordinator/request_fields.h"
#include "tools/cli/commands.h"
#include "tools/cli/request_flags.h"
#include "tools/drawing/answer_picture.h"

namespace symbio {
namespace {

// Answers are printed in order, after each batch of this many images for each thread.
constexpr int kImagesPerThread = 16;

struct Flags : RequestFlags {
  std::vector<Path> images;
  std::vector<std::string> boxes;
  std::vector<std::string> parts;
  bool json = false;
  Path draw;
};

absl::StatusOr<v1::ClassifyRequest> RequestOf(const Flags& flags) {
  ASSIGN_OR_RETURN(v1::ClassifyRequest request, flags.Request());
  for (const auto& [name, values] : {std::pair("box", flags.boxes), {"part", flags.parts}}) {
    for (const std::string& value : values) {
      const absl::Status status = SetRequestField(name, value, request);
      if (!status.ok()) return UsageError(InvalidArgument("--", status.message()));
    }
  }
  return request;
}

// Photos in different folders may share a name, and no picture may replace a photo.
std::vector<Path> PictureFiles(const Flags& flags) {
  std::set<std::string> taken;
  for (const Path& image : flags.images) taken.insert(image.filename());
  std::vector<Path> files;
  for (const Path& image : flags.images) {
    std::string name = image.stem().string() + ".symbio.png";
    for (int copy = 2; !taken.insert(name).second; ++copy)
      name = absl::StrCat(image.stem().string(), "-", copy, ".symbio.png");
    files.push_back(flags.draw / name);
  }
  return files;
}

std::string Readable(const Path& image, const v1::ClassifyResponse& response) {
  std::string text = Printable(image.string());
  for (const v1::Object& object : response.objects()) {
    const v1::Box& box = object.box();
    if (object.box_source() == v1::BOX_SOURCE_WHOLE_FRAME) {
      text += "\n  no object found, so the whole frame";
    } else {
      absl::StrAppendFormat(&text, "\n  box %g,%g,%g,%g", box.x(), box.y(), box.width(),
                            box.height());
    }
    if (object.unknown()) text += "\n    unknown; the nearest are";
    for (const v1::Prediction& prediction : object.predictions()) {
      absl::StrAppendFormat(&text, "\n    %5.1f%%  %s", 100 * prediction.probability(),
                            Printable(prediction.label()));
    }
  }
  return text;
}

absl::StatusOr<std::string> Answer(const Flags& flags, const ClassifyFunction& classify,
                                   v1::ClassifyRequest request, const Path& image,
                                   const Path& picture_file) {
  ASSIGN_OR_RETURN(*request.mutable_image(), ReadPhotoFile(image));
  ASSIGN_OR_RETURN(const v1::ClassifyResponse response,
                   About(image.string(), Guarded([&] { return classify(request); })));
  if (!flags.draw.empty()) {
    ASSIGN_OR_RETURN(const Image picture, DrawAnswer(request.image(), response));
    RETURN_IF_ERROR(WriteImage(picture_file, picture));
  }
  return flags.json ? ToJson(response) : Readable(image, response);
}

absl::Status Run(const Flags& flags) {
  ASSIGN_OR_RETURN(const v1::ClassifyRequest request, RequestOf(flags));
  ASSIGN_OR_RETURN(const ClassifyFunction classify,
                   flags.remote() ? ConnectTo(flags.server) : flags.LoadModel());
  const std::vector<Path> pictures =
      flags.draw.empty() ? std::vector<Path>(flags.images.size()) : PictureFiles(flags);
  const int count = flags.images.size();
  int failures = 0;
  for (int first = 0; first < count; first += kImagesPerThread * flags.threads) {
    std::vector<absl::StatusOr<std::string>> answers(
        std::min(kImagesPerThread * flags.threads, count - first));
    ParallelFor(answers.size(), flags.threads, [&](int i) {
      answers[i] = Answer(flags, classify, request, flags.images[first + i], pictures[first + i]);
    });
    for (const absl::StatusOr<std::string>& answer : answers) {
      if (answer.ok()) {
        std::cout << *answer << '\n';
        continue;
      }
      if (count == 1) return answer.status();
      std::cerr << "symbio: " << Printable(answer.status().message()) << '\n';
      ++failures;
    }
    std::cout.flush();
  }
  if (failures > 0)
    return absl::AbortedError(absl::StrCat(failures, " of ", count, " images got no answer"));
  return absl::OkStatus();
}

}  // namespace

Action DefineClassify(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  command.add_option("IMAGE", flags->images, "JPEG, PNG, WebP, TIFF, GIF, BMP or HEIC files")
      ->required();
  AddRequestFlags(command, *flags);
  command
      .add_option("--box", flags->boxes,
                  "The object, in pixels from the top left; may be repeated (default: search)")
      ->type_name("X,Y,W,H")
      ->allow_extra_args(false);
  command.add_option("--part", flags->parts, "Where one of the box's parts is; may be repeated")
      ->type_name("INDEX,X,Y")
      ->allow_extra_args(false);
  command.add_flag("--json", flags->json, "Prints one ClassifyResponse a line");
  command.add_option("--draw", flags->draw, "Writes each photo with its masks and parts here")
      ->type_name("DIR");
  return [flags] { return Run(*flags); };
}

}  // namespace symbio
