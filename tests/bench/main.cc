// The measurements that need no server, each on one thread. bench.py runs them and reports.
#include <CLI/CLI.hpp>
#include <map>
#include <numeric>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "common/math/kernels.h"
#include "common/model/settings.h"
#include "common/server/process.h"
#include "services/coordinator/pipeline.h"
#include "services/coordinator/symbiotic_fit.h"
#include "services/detector/detector.h"
#include "services/encoder/fisher.h"
#include "services/segmenter/segmenter.h"
#include "tests/bench/chain.h"
#include "tests/bench/stage_times.h"
#include "tools/datasets/true_mask.h"
#include "tools/local/local_model.h"

namespace symbio {
namespace {

struct Flags {
  std::string measurement;
  Path data;
  Path model;
  int objects = 100;
  bool validation = false;
  bool peers = true;
  std::vector<std::string> overrides;
};

v1::ClassifyRequest RequestFor(const std::string& bytes, const Box& box) {
  v1::ClassifyRequest request;
  request.set_image(bytes);
  ToMessage(box, *request.add_boxes());
  return request;
}

absl::Status TimeClassify(const LocalModel& model, const Stages& stages,
                          const v1::ClassifyRequest& request, double& total_ms) {
  const CpuTimer timer(total_ms);
  return Classify(model.version, stages, request).status();
}

absl::Status MeasureClassify(const Flags& flags, std::span<const Sample> samples) {
  ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Open(flags.model));
  double total_ms = 0;
  RETURN_IF_ERROR(TimeClassify(model, model.stages,
                               RequestFor(samples[0].bytes, samples[0].object.box), total_ms));
  total_ms = 0;
  StageTimes times;
  const Stages stages = Timed(model.stages, times);
  for (const Sample& sample : samples) {
    RETURN_IF_ERROR(
        TimeClassify(model, stages, RequestFor(sample.bytes, sample.object.box), total_ms));
  }
  const double count = samples.size();
  Report("classify_ms", total_ms / count);
  Report("detector_ms", times.detector_ms / count);
  Report("segmenter_ms", times.segmenter_ms / count);
  Report("encoder_ms", times.encoder_ms / count);
  Report("classifier_ms", times.classifier_ms / count);
  Report("rounds", times.rounds / count);
  return absl::OkStatus();
}

// The whole chain, and Symbio's Fisher vector with the chain's vocabulary, masks and sampling.
absl::Status MeasureChain(const Flags& flags, std::span<const Sample> samples) {
  constexpr int kVocabularyObjects = 30;
  ASSIGN_OR_RETURN(const ModelVersion model, ModelVersion::Open(flags.model));
  ASSIGN_OR_RETURN(const std::vector<Sample> training,
                   ReadSamples(flags.data, Split::kTrain, kVocabularyObjects));
  ASSIGN_OR_RETURN(const Chain chain, Chain::Learn(training, model.manifest().labels_size()));
  const FisherCoder coder(PatchKind::kSift, chain.settings, chain.pca, {chain.gmm});
  ChainTimes times;
  double own_ms = 0;
  std::vector<double> cosines;
  for (const Sample& sample : samples) {
    ASSIGN_OR_RETURN(const ChainResult result, chain.Classify(sample, times));
    const CpuTimer timer(own_ms);
    const RegionGroup group = GroupBySide(result.view.pixels, {&result.foreground, 1}).front();
    cosines.push_back(Dot(coder.Encode(group, std::array{0}).front(), result.fisher));
  }
  const double count = samples.size();
  Report("chain_ms",
         (times.decode_ms + times.grab_cut_ms + times.fisher_ms + times.llc_ms + times.svm_ms) /
             count);
  Report("chain_svm_ms", times.svm_ms / count);
  Report("chain_grab_cut_ms", times.grab_cut_ms / count);
  Report("vlfeat_ms", times.fisher_ms / count);
  Report("fisher_ms", own_ms / count);
  Report("fisher_cosine", std::reduce(cosines.begin(), cosines.end()) / count);
  Report("fisher_least_cosine", std::ranges::min(cosines));
  return absl::OkStatus();
}

absl::Status MeasureSegmenter(const Flags& flags, std::span<const Sample> samples) {
  constexpr int kRounds = 5;
  ASSIGN_OR_RETURN(v1::Settings settings, ProfileSettings("default"));
  for (const std::string& assignment : flags.overrides)
    RETURN_IF_ERROR(Override(assignment, settings));
  const Segmenter segmenter(settings.segmenter());
  std::map<std::string, double> sums;
  for (const Sample& sample : samples) {
    ASSIGN_OR_RETURN(const Crop crop, sample.Cut());
    ASSIGN_OR_RETURN(const TrueMask truth, TrueMask::Read(sample.photo, sample.object));
    const auto measure = [&](const std::string& name,
                             const std::function<absl::StatusOr<Mask>()>& segment) {
      absl::StatusOr<Mask> mask;
      {
        const CpuTimer timer(sums[name + "_ms"]);
        mask = segment();
      }
      RETURN_IF_ERROR(mask.status());
      sums[name + "_iou"] += truth.Overlap(
          PlaceMask((*mask)(crop.view.box), crop.to_photo(crop.view.box), sample.size));
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(
        measure("segment", [&] { return SegmentAlone(segmenter, crop.view, kRounds); }));
    if (flags.peers) {
      RETURN_IF_ERROR(measure("grab_cut", [&] { return OpenCvGrabCut(crop.view); }));
    }
  }
  for (const auto& [name, sum] : sums) Report(name, sum / samples.size());
  return absl::OkStatus();
}

// The rate of the detector's filters on real pyramids, counting HOG's 31 channels alone.
absl::Status MeasureFilters(const Flags& flags, std::span<const Sample> samples) {
  ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Open(flags.model));
  const Dpm& dpm = dynamic_cast<const Detector&>(*model.stages.detector).dpm();
  const Poses poses = MakePoses(dpm);
  double filters_ms = 0;
  double products = 0;
  for (const Sample& sample : samples) {
    ASSIGN_OR_RETURN(const Crop crop, sample.Cut());
    const SearchSpace space = SpaceAroundBox(
        crop.view, dpm, model.version.manifest().settings().detector(), OverlapRule::kRelaxed);
    const CpuTimer timer(filters_ms);
    products += DpmSearch(poses, space).FilterCells() * (kHogChannels - 1.0);
  }
  Report("filters_gflops", 2 * products / filters_ms / 1e6);

  constexpr int kSide = 1024;
  constexpr int kRepeats = 20;
  const Matrix square = Matrix::Random(kSide, kSide);
  Matrix result = Product(square, square);
  double sgemm_ms = 0;
  for (int i = 0; i < kRepeats; ++i) {
    const CpuTimer timer(sgemm_ms);
    Multiply(square, square, result);
  }
  Report("sgemm_gflops", 2.0 * kRepeats * kSide * kSide * kSide / sgemm_ms / 1e6);
  return absl::OkStatus();
}

// Each photo enlarged to 24 megapixels, with grain so that it is as hard to decode as a camera's.
absl::Status MeasureLargePhoto(const Flags& flags, std::span<const Sample> samples) {
  constexpr double kPixels = 24e6;
  ASSIGN_OR_RETURN(const LocalModel model, LocalModel::Open(flags.model));
  std::map<std::string, double> sums;
  for (const Sample& sample : samples) {
    const double scale = std::sqrt(kPixels / sample.size.area());
    cv::Mat large;
    cv::resize(cv::imread(sample.photo.file), large, {}, scale, scale, cv::INTER_CUBIC);
    cv::Mat grain(large.size(), CV_8SC3);
    cv::RNG(1).fill(grain, cv::RNG::NORMAL, 0, 4);
    cv::add(large, grain, large, cv::noArray(), CV_8U);
    std::vector<uint8_t> jpeg;
    cv::imencode(".jpg", large, jpeg, {cv::IMWRITE_JPEG_QUALITY, 92});
    sums["large_megabytes"] += jpeg.size() / 1e6;
    const v1::ClassifyRequest request =
        RequestFor({jpeg.begin(), jpeg.end()}, Transform{{scale, scale}}(sample.object.box));
    RETURN_IF_ERROR(TimeClassify(model, model.stages, request, sums["large_classify_ms"]));
    RETURN_IF_ERROR(TimeClassify(model, model.stages, RequestFor(sample.bytes, sample.object.box),
                                 sums["small_classify_ms"]));
    const CpuTimer timer(sums["imdecode_ms"]);
    cv::imdecode(jpeg, cv::IMREAD_COLOR);
  }
  for (const auto& [name, sum] : sums) Report(name, sum / samples.size());
  return absl::OkStatus();
}

Action Define(CLI::App& app) {
  using Measure = absl::Status (*)(const Flags&, std::span<const Sample>);
  const std::map<std::string, Measure> measurements = {{"chain", MeasureChain},
                                                       {"classify", MeasureClassify},
                                                       {"filters", MeasureFilters},
                                                       {"large", MeasureLargePhoto},
                                                       {"segmenter", MeasureSegmenter}};
  const auto flags = std::make_shared<Flags>();
  app.add_option("MEASUREMENT", flags->measurement)->required()->check(CLI::IsMember(measurements));
  app.add_option("DATA", flags->data)->required();
  app.add_option("--model", flags->model);
  app.add_option("--objects", flags->objects, "How many to sample")->check(CLI::PositiveNumber);
  app.add_flag("--validation", flags->validation,
               "Samples the training split, for choosing settings");
  app.add_flag("!--no-peers", flags->peers, "Leaves cv::grabCut out");
  app.add_option("--set", flags->overrides, "Overrides a setting of the segmenter");
  return [=]() -> absl::Status {
    const Split split = flags->validation ? Split::kTrain : Split::kTest;
    ASSIGN_OR_RETURN(const auto samples, ReadSamples(flags->data, split, flags->objects));
    return measurements.at(flags->measurement)(*flags, samples);
  };
}

}  // namespace
}  // namespace symbio

int main(int argc, char** argv) {
  return symbio::RunProgram("symbio-bench", "Times Symbio's stages beside their peers.", argc, argv,
                            symbio::Define);
}
