#include "tests/support/testing.h"

#include <hwy/targets.h>

#include <cstdlib>
#include <opencv2/imgproc.hpp>

#include "tools/demo/creature.h"

namespace symbio {

void ForEachInstructionSet(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

double Uniform(double low, double high, Random& random) {
  return std::uniform_real_distribution(low, high)(random);
}

int Below(int limit, Random& random) { return static_cast<int>(random() % limit); }

std::vector<float> RandomFloats(int count, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(Uniform(-1, 1, random));
  return values;
}

Matrix RandomMatrix(int rows, int columns, Random& random) {
  std::normal_distribution<float> normal;
  Matrix matrix(rows, columns);
  for (float& value : Values(matrix)) value = normal(random);
  return matrix;
}

cv::Mat1f RandomMap(cv::Size size, Random& random) {
  return cv::Mat(RandomFloats(size.area(), random), true).reshape(1, size.height);
}

Image RandomImage(cv::Size size, Random& random) {
  cv::Mat3f sum = cv::Mat3f::zeros(size);
  for (const int blob_px : {2, 7, 23}) {
    cv::Mat3f blobs(size / blob_px + cv::Size(2, 2));
    cv::RNG(random()).fill(blobs, cv::RNG::UNIFORM, 0, 85);
    cv::resize(blobs, blobs, size, 0, 0, cv::INTER_CUBIC);
    sum += blobs;
  }
  return sum;
}

PlantedView CreatureView(uint64_t seed, double scale) {
  Random random = RandomStream(seed, 0);
  const CreaturePicture picture = DrawCreature(Below(kMaxSpecies, random), random);
  PlantedView planted;
  cv::resize(picture.pixels, planted.view.pixels, {}, scale, scale, cv::INTER_AREA);
  cv::resize(picture.mask, planted.mask, {}, scale, scale, cv::INTER_AREA);
  planted.view.box = cv::boundingRect(planted.mask);
  return planted;
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "symbio-test-XXXXXX";
  path_ = mkdtemp(name.data());
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path ScratchFolder::Write(const Path& name, std::string_view text) const {
  Path file = path_ / name;
  EXPECT_TRUE(CreateFolders(file.parent_path()).ok());
  EXPECT_TRUE(WriteFile(file, text).ok());
  return file;
}

}  // namespace symbio
