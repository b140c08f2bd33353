#include <algorithm>

#include "common/base/digest.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

TEST(Digest, MatchesThePublishedVector) {
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Fingerprint("abc"), 0xba7816bf8f01cfea);
}

TEST(Files, ErrorsNameTheFile) {
  const ScratchFolder folder;
  EXPECT_THAT(ReadFile(folder.path() / "absent"), FailsWith(absl::StatusCode::kNotFound, "absent"));
  EXPECT_THAT(ReadFile(folder.path()), Refused("not a regular file"));
  EXPECT_THAT(WriteFile(folder.path() / "absent" / "wanted", "text"),
              FailsWith(absl::StatusCode::kNotFound, "wanted"));
}

TEST(Files, AFileOverTheLimitIsRefusedUnread) {
  const ScratchFolder folder;
  const Path file = folder.Write("huge", "");
  std::filesystem::resize_file(file, (1 << 30) + 1);
  EXPECT_THAT(ReadFile(file), Refused("past the limit"));
}

TEST(Files, ListingSurvivesALinkBackToAParent) {
  const ScratchFolder folder;
  const Path file = folder.Write("a/photo", "");
  folder.Write("a/.hidden", "");
  std::filesystem::create_directory_symlink(folder.path(), folder.path() / "a" / "loop");
  EXPECT_THAT(ListFilesBelow(folder.path()).value(), testing::ElementsAre(file));
}

TEST(Parallel, VisitsEachIndexOnce) {
  std::vector<int> visits(1000);
  ParallelFor(visits.size(), 7, [&](int i) { ++visits[i]; });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(Parallel, ReturnsTheFirstErrorAtAnyThreadCount) {
  for (const int threads : {1, 2, 8}) {
    EXPECT_THAT(
        ParallelTry(
            500, threads, "",
            [](int i) { return i % 100 == 37 ? InvalidArgument("<", i, ">") : absl::OkStatus(); }),
        Refused("<37>"));
  }
}

TEST(Text, ControlCharactersCannotForgeALine) {
  EXPECT_EQ(Printable("é\n\033[2J"), "é\\x0a\\x1b[2J");
  EXPECT_EQ(Printable("鳥\xC2\x9BJ\x9B\xE2\x80\xA8°…\xE2"), R"(鳥\xc2\x9bJ\x9b\xe2\x80\xa8°…\xe2)");
}

}  // namespace
}  // namespace symbio
