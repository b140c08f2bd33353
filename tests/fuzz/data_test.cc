#include <re2/re2.h>

#include "absl/strings/str_join.h"
#include "common/base/lines.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/tools/planted_layouts.h"
#include "tools/datasets/survey.h"

namespace symbio {
namespace {

// Changes whole numbers, words and tags, so that most of the file still parses.
std::string WithOtherTokens(std::string_view text, Random& random) {
  static const RE2 kToken(R"((-?[\d.]+|<[^>]*>|"[^"]*"|\w+|(?s:.)))", RE2::Latin1);
  static const Texts kNumbers = {"0",     "-1",     "0.5",    "2147483648", "-9223372036854775808",
                                 "1e308", "-1e308", "1e-320", "1e999",      "nan",
                                 "inf",   "1,275",  "99999"};
  static const Texts kOthers = {"",
                                "null",
                                "[]",
                                "{}",
                                "[[1]]",
                                "\"\"",
                                "..",
                                "/",
                                "*a",
                                "&a ",
                                "\n",
                                "e\u0301",
                                "\xFF",
                                std::string(1, '\0'),
                                std::string(5000, '['),
                                std::string(5000, 'x')};
  Texts tokens;
  for (std::string token; RE2::Consume(&text, kToken, &token);) tokens.push_back(token);
  for (int edits = 1 + Below(3, random); edits > 0; --edits) {
    std::string& token = tokens[Below(tokens.size(), random)];
    const bool number = token.find_first_of("0123456789") == 0;
    token = OneOf(number ? kNumbers : Below(2, random) == 0 ? kOthers : tokens, random);
  }
  return absl::StrJoin(tokens, "");
}

// Returns how many objects there are.
int ExpectSound(const std::vector<Photo>& photos) {
  int objects = 0;
  for (const SoundPhoto& photo : SurveyPhotos(photos, 1).photos) {
    for (const LabelledObject& object : photo.objects) {
      ++objects;
      EXPECT_TRUE(!object.label.empty() && CheckUtf8(object.label).ok());
      const Box& box = object.box;
      EXPECT_TRUE(box.x >= 0 && box.y >= 0 && box.width > 0 && box.height > 0 &&
                  box.br().x <= photo.size.width + 1e-6 && box.br().y <= photo.size.height + 1e-6)
          << box;
    }
  }
  return objects;
}

TEST(Fuzz, ADamagedDataSetIsRefusedOrHasSoundObjects) {
  Random random = RandomStream(61, 0);
  for (auto [layout, files] : EveryLayoutAndUnsplit()) {
    if (layout == "CUB") {
      files.insert(files.end(), {{"parts/parts.txt", "1 beak\n2 left eye"},
                                 {"parts/part_locs.txt", "1 1 5.5 6 1\n2 2 0 0 0"}});
    }
    const ScratchFolder folder;
    Write(folder, files);
    std::erase_if(files, [](const auto& file) { return file.second.starts_with('$'); });
    if (files.empty()) continue;
    int objects = 0;
    for (int trial = 0; trial < Trials(100); ++trial) {
      const auto [name, text] = OneOf(files, random);
      const std::string damaged =
          trial % 4 == 0 ? Mutated(text, random) : WithOtherTokens(text, random);
      SCOPED_TRACE(absl::StrCat(layout, ", ", name, ": ", damaged.substr(0, 999)));
      Overwrite(folder.path() / name, damaged);
      const Warnings quiet;
      Problems problems;
      if (const auto photos = ReadDataset(folder.path(), problems); photos.ok()) {
        objects += ExpectSound(*photos);
      } else {
        EXPECT_THAT(photos, Refused(folder.path()));
      }
      Overwrite(folder.path() / name, text);
    }
    EXPECT_GT(objects, 0) << layout;
  }
}

}  // namespace
}  // namespace symbio
