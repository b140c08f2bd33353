#include <array>
#include <map>

#include "common/base/limits.h"
#include "common/image/codec.h"
#include "symbio/v1/geometry.pb.h"
#include "tests/fuzz/fuzzing.h"

namespace symbio {
namespace {

// Mostly `usual`, and otherwise a number at which sums and products go wrong.
uint32_t Mostly(uint32_t usual, Random& random) {
  constexpr auto kEdges = std::to_array<uint32_t>({0, 1, 2, 3, 255, 256, 65535, 65536, 200'000,
                                                   0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF});
  return Below(25, random) > 0 ? usual : OneOf(kEdges, random);
}

void Append(std::string& bytes, uint32_t number, int size = 4) {
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(number >> 8 * i);
}

// Small numbers are the codes of BMP's runs.
void AppendNoise(std::string& bytes, int size, Random& random) {
  for (int i = 0; i < size; ++i) Append(bytes, Below(Below(2, random) == 0 ? 4 : 256, random), 1);
}

std::string RandomBmp(Random& random) {
  constexpr auto kKinds = std::to_array<std::pair<int, int>>({{1, 0},
                                                              {2, 0},
                                                              {4, 0},
                                                              {4, 2},
                                                              {8, 0},
                                                              {8, 1},
                                                              {16, 0},
                                                              {16, 3},
                                                              {24, 0},
                                                              {32, 0},
                                                              {32, 3},
                                                              {32, 6}});
  const auto [bits, compression] = OneOf(kKinds, random);
  const int version = OneOf(std::array{12, 16, 40, 52, 56, 64, 108, 124}, random);
  std::string bytes = "BM" + std::string(8, '\0');
  Append(bytes, Mostly(14 + version + Below(99, random), random));
  Append(bytes, version);
  Append(bytes, Mostly(1 + Below(20, random), random), version == 12 ? 2 : 4);
  Append(bytes, Mostly(Below(30, random) - 10, random), version == 12 ? 2 : 4);
  Append(bytes, 1, 2);
  Append(bytes, Mostly(bits, random), 2);
  Append(bytes, Mostly(compression, random));
  for (int field = 0; field < 5; ++field) Append(bytes, Mostly(0, random));
  for (int mask = 0; mask < 4; ++mask) Append(bytes, Mostly(random() >> Below(64, random), random));
  bytes += "DEBM" + std::string(52, '\0');
  for (int field = 0; field < 2; ++field) Append(bytes, Mostly(Below(200, random), random));
  AppendNoise(bytes, Below(2000, random), random);
  return bytes;
}

std::string RandomTiff(Random& random) {
  const auto some = [&](const std::vector<int>& choices) { return OneOf(choices, random); };
  std::map<int, int> tags = {{256, 1 + Below(16, random)},
                             {257, some({1, 5, 16, 150})},
                             {258, some({1, 3, 8, 8, 12, 16, 24, 31, 32, 64})},
                             {259, some({1, 1, 32773})},
                             {262, some({0, 1, 2, 5})},
                             {274, Below(10, random)},
                             {277, 1 + Below(6, random)},
                             {284, some({1, 1, 2})},
                             {338, Below(3, random)},
                             {339, some({1, 1, 2, 3})}};
  constexpr int kDataSize = 3000;
  if (Below(2, random) == 0) {
    tags.insert({{273, 8}, {278, some({4, 150, 150})}, {279, kDataSize}});
  } else {
    tags.insert({{322, some({7, 16})}, {323, 16}, {324, 8}, {325, kDataSize}});
  }
  std::string bytes("II*\0", 4);
  Append(bytes, 8 + kDataSize);
  AppendNoise(bytes, kDataSize, random);
  Append(bytes, tags.size(), 2);
  for (const auto& [tag, value] : tags) {
    for (const int field : {tag, 4}) Append(bytes, field, 2);
    Append(bytes, 1);
    Append(bytes, Mostly(value, random));
  }
  Append(bytes, Mostly(0, random));
  return bytes;
}

// Most changes fall in the header.
std::string Damaged(std::string bytes, Random& random) {
  for (int edits = 1 + Below(3, random); edits > 0; --edits) {
    const int reach = std::min<int>(bytes.size(), Below(2, random) == 0 ? 64 : 1000);
    bytes[Below(reach, random)] =
        OneOf(std::array<char, 4>{0, 1, '\xFF', static_cast<char>(random())}, random);
  }
  return bytes;
}

class FuzzImages : public testing::Test {
 protected:
  FuzzImages() { Limits::Get().megapixels = 1; }
  ~FuzzImages() override { Limits::Get() = {}; }

  // Each file must be refused, or decode to the size in its header. Some must do each.
  void Check(int trials, const std::function<std::string()>& make) {
    int decoded = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const std::string made = make();
      const std::vector<char> bytes(made.begin(), made.end());  // With no spare room behind it.
      const auto image = EncodedImage::Open({bytes.data(), bytes.size()});
      const auto pixels = image.ok() ? image->Decode() : image.status();
      if (pixels.ok()) {
        ++decoded;
        ASSERT_EQ(pixels->size(), image->size()) << trial;
        ASSERT_TRUE(image->Decode(image->ShrinkFor(4)).ok()) << trial;
      } else {
        ASSERT_THAT(pixels, Refused("the image")) << trial;
      }
    }
    EXPECT_GT(decoded, trials / 20);
    EXPECT_LT(decoded, trials);
  }

  Random random_ = RandomStream(62, 0);
};

TEST_F(FuzzImages, Bmp) {
  Check(Trials(1000), [&] { return RandomBmp(random_); });
}

TEST_F(FuzzImages, Tiff) {
  Check(Trials(1000), [&] { return RandomTiff(random_); });
}

TEST_F(FuzzImages, Containers) {
  std::vector<std::string> files = {ReadFile(SYMBIO_TESTS "/deploy/gradient.heic").value()};
  for (const char* suffix : {".jpg", ".jpg[interlace,profile=p3]", ".png[profile=p3]", ".webp"})
    files.push_back(EncodeImage(RandomImage({37, 21}, random_), suffix).value());
  files.emplace_back("GIF89a\1\0\1\0\x80\0\0abcdef!\xF9\4\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
                     43);
  for (const std::string& file : files) Check(Trials(100), [&] { return Damaged(file, random_); });
}

TEST(Fuzz, AMasksRunsAreRefusedOrFillIt) {
  Random random = RandomStream(63, 0);
  for (int trial = 0; trial < Trials(5000); ++trial) {
    v1::Mask message;
    const cv::Size size(1 + Below(9, random), 1 + Below(9, random));
    message.set_width(static_cast<int>(Mostly(size.width, random)));
    message.set_height(static_cast<int>(Mostly(size.height, random)));
    // The last run makes up the sum, if only by overflowing.
    uint32_t left = size.area();
    for (int runs = Below(6, random); runs > 0; --runs) {
      message.add_runs(Mostly(Below(9, random), random));
      left -= *message.runs().rbegin();
    }
    message.add_runs(left);
    int64_t cells = 0;
    int64_t foreground = 0;
    for (int i = 0; i < message.runs_size(); ++i) {
      cells += message.runs(i);
      if (i % 2 == 1) foreground += message.runs(i);
    }
    if (const absl::StatusOr<Mask> mask = FromMessage(message); mask.ok()) {
      ASSERT_EQ(mask->total(), cells);
      ASSERT_EQ(cv::countNonZero(*mask), foreground);
    } else {
      ASSERT_TRUE(cells != size.area() || cv::Size(message.width(), message.height()) != size);
    }
  }
}

}  // namespace
}  // namespace symbio
