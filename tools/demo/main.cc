// Writes a data set of drawn creatures in the layout of CUB-200-2011.
#include <CLI/CLI.hpp>
#include <map>
#include <opencv2/imgproc.hpp>

#include "absl/strings/str_format.h"
#include "common/base/parallel.h"
#include "common/image/codec.h"
#include "common/server/process.h"
#include "tools/demo/creature.h"

namespace symbio {
namespace {

struct Flags {
  Path out;
  int species = 6;
  int train = 180;
  int test = 60;
  uint64_t seed = 0;
  int threads = 1;
};

std::string SpeciesName(int species) { return absl::StrFormat("species-%03d", species + 1); }

absl::Status WriteDataset(const Flags& flags) {
  if (!ListFolder(flags.out).value_or(std::vector<Path>()).empty()) {
    return absl::AlreadyExistsError(flags.out.string() + ": the folder is not empty");
  }
  std::vector<cv::Rect> boxes(flags.train + flags.test);
  const auto name = [&](int i) {
    return absl::StrFormat("%s/%06d", SpeciesName(i % flags.species), i + 1);
  };
  RETURN_IF_ERROR(ParallelTry(boxes.size(), flags.threads, "Drawing creatures", [&](int i) {
    Random random = RandomStream(flags.seed, i);
    const CreaturePicture picture = DrawCreature(i % flags.species, random);
    boxes[i] = cv::boundingRect(picture.mask);
    RETURN_IF_ERROR(WriteImage(flags.out / "images" / (name(i) + ".jpg"), picture.pixels));
    if (i < flags.train) return absl::OkStatus();
    Image mask;
    cv::cvtColor(picture.mask * 255, mask, cv::COLOR_GRAY2RGB);
    return WriteImage(flags.out / "segmentations" / (name(i) + ".png"), mask);
  }));

  std::map<std::string, std::string> tables;
  for (int i = 0; i < flags.species; ++i)
    absl::StrAppend(&tables["classes.txt"], i + 1, " ", SpeciesName(i), "\n");
  for (int i = 0; i < boxes.size(); ++i) {
    const auto add = [&](const char* table, const auto&... fields) {
      absl::StrAppend(&tables[table], i + 1, " ", fields..., "\n");
    };
    add("images.txt", name(i), ".jpg");
    add("image_class_labels.txt", i % flags.species + 1);
    add("train_test_split.txt", i < flags.train ? 1 : 0);
    add("bounding_boxes.txt", boxes[i].x, " ", boxes[i].y, " ", boxes[i].width, " ",
        boxes[i].height);
  }
  for (const auto& [file, text] : tables) RETURN_IF_ERROR(WriteFile(flags.out / file, text));
  return absl::OkStatus();
}

Action Define(CLI::App& app) {
  constexpr int kMaxPictures = 1'000'000;
  app.option_defaults()->always_capture_default();
  const auto flags = std::make_shared<Flags>();
  app.add_option("OUT", flags->out, "A new folder")->required();
  app.add_option("--species", flags->species)->check(CLI::Range(2, kMaxSpecies));
  app.add_option("--train", flags->train, "Training pictures in all")
      ->check(CLI::Range(1, kMaxPictures));
  app.add_option("--test", flags->test, "Test pictures in all")->check(CLI::Range(0, kMaxPictures));
  app.add_option("--seed", flags->seed);
  AddThreadsFlag(app, flags->threads);
  return [flags] { return WriteDataset(*flags); };
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  return symbio::RunProgram("symbio-creatures", "Draws a data set of look-alike creatures.", argc,
                            argv, symbio::Define);
}
