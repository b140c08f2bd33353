#include <iostream>
#include <memory>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/base/lines.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/image/codec.h"
#include "common/model/json.h"
#include "common/server/process.h"
#include "services/coordinator/pipeline.h"
#include "tools/cli/commands.h"
#include "tools/client/client.h"
#include "tools/datasets/text_table.h"
#include "tools/drawing/answer_picture.h"
#include "tools/local/local_model.h"

namespace symbio {
namespace {

// Answers are printed in order, after each batch of this many images for each thread.
constexpr int kImagesPerThread = 16;

struct Flags {
  std::vector<Path> images;
  Path model;
  ClientOptions server;
  std::string name;
  std::vector<std::string> boxes;
  std::vector<std::string> parts;
  int top_k = 0;
  std::vector<std::string> labels;
  Path label_file;
  std::optional<float> min_confidence;
  bool json = false;
  Path draw;
  int threads = 1;
};

absl::StatusOr<std::vector<double>> NumbersOf(std::string_view text, int count,
                                              std::string_view usage) {
  absl::Status wrong = UsageError(InvalidArgument(usage, ", not '", text, "'"));
  std::vector<double> numbers;
  for (const std::string_view field :
       absl::StrSplit(text, absl::ByAnyChar(", ;[]()"), absl::SkipEmpty())) {
    if (!absl::SimpleAtod(field, &numbers.emplace_back())) return wrong;
  }
  if (numbers.size() != count) return wrong;
  return numbers;
}

absl::Status AddLabels(const Flags& flags, v1::ClassifyRequest& request) {
  for (const std::string& label : flags.labels) {
    RETURN_IF_ERROR(About("--label", CheckUtf8(label)));
    request.add_labels(label);
  }
  if (flags.label_file.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Line> lines, ReadLines(flags.label_file));
  if (lines.empty()) return InvalidArgument(flags.label_file.string(), ": it lists no label");
  for (const Line& line : lines) {
    request.add_labels(Unquote(line.text.substr(0, line.text.find_last_not_of(",;") + 1)));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ClassifyRequest> RequestOf(const Flags& flags) {
  v1::ClassifyRequest request;
  request.set_model(flags.name);
  request.set_top_k(flags.top_k);
  if (flags.min_confidence) request.set_min_confidence(*flags.min_confidence);
  RETURN_IF_ERROR(AddLabels(flags, request));
  for (const std::string& text : flags.boxes) {
    ASSIGN_OR_RETURN(const auto box, NumbersOf(text, 4, "--box takes four numbers, X,Y,W,H"));
    ToMessage(Box(box[0], box[1], box[2], box[3]), *request.add_boxes());
  }
  for (const std::string& text : flags.parts) {
    ASSIGN_OR_RETURN(const auto part, NumbersOf(text, 3, "--part takes three numbers, INDEX,X,Y"));
    if (flags.boxes.size() != 1 || part[0] != cv::saturate_cast<int16_t>(part[0])) {
      return UsageError(InvalidArgument("--part needs one --box, and a whole number as INDEX"));
    }
    v1::PartPosition& position = *request.add_part_positions();
    position.set_part(static_cast<int>(part[0]));
    position.set_x(part[1]);
    position.set_y(part[2]);
  }
  return request;
}

absl::StatusOr<ClassifyFunction> ClassifierOf(const Flags& flags) {
  if (!flags.server.target.empty()) return ConnectTo(flags.server);
  ASSIGN_OR_RETURN(const LocalModel model,
                   LocalModel::Open(flags.model.empty() ? ShippedModel() : flags.model));
  return [model](const v1::ClassifyRequest& request) {
    return Classify(model.version, model.stages, request);
  };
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
  ASSIGN_OR_RETURN(const ClassifyFunction classify, ClassifierOf(flags));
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
  command.add_option("IMAGE", flags->images, "JPEG, PNG, WebP, TIFF, GIF or HEIC files")
      ->required();
  CLI::Option* model =
      command
          .add_option("--model", flags->model, absl::StrCat(kModelHelp, " (default: birds-200)"))
          ->type_name("MODEL");
  CLI::Option* server =
      command.add_option("--server", flags->server.target, "A coordinator, or symbio serve")
          ->type_name("HOST:PORT")
          ->excludes(model);
  command.add_option("--name", flags->name, "The server's model: NAME, NAME@ALIAS or NAME@VERSION")
      ->needs(server);
  AddTlsFlags(command, "tls", "the server", flags->server.tls);
  command
      .add_option("--token-file", flags->server.token_file, "Sends the bearer token in this file")
      ->type_name("FILE")
      ->needs(server);
  command
      .add_option("--box", flags->boxes,
                  "The object, in pixels from the top left; may be repeated (default: search)")
      ->type_name("X,Y,W,H")
      ->allow_extra_args(false);
  command.add_option("--part", flags->parts, "Where one of the box's parts is; may be repeated")
      ->type_name("INDEX,X,Y")
      ->allow_extra_args(false);
  command.add_option("--label", flags->labels, "Answers with these labels only; may be repeated")
      ->allow_extra_args(false);
  command.add_option("--labels", flags->label_file, "The same, from a file with a label a line")
      ->type_name("FILE");
  command
      .add_option("--min-confidence", flags->min_confidence,
                  "An answer of less confidence is unknown (default: the model's threshold)")
      ->check(Between(0, 1));
  command.add_option("--top-k", flags->top_k, "Predictions for each object (default: 5)")
      ->check(CLI::Range(0, 1 << 30));
  command.add_flag("--json", flags->json, "Prints one ClassifyResponse a line");
  command.add_option("--draw", flags->draw, "Writes each photo with its masks and parts here")
      ->type_name("DIR");
  AddThreadsFlag(command, flags->threads);
  AddFileLimitFlags(command);
  return [flags] { return Run(*flags); };
}

}  // namespace symbio
