#include <gmock/gmock.h>

#include <atomic>
#include <numeric>
#include <random>

#include "tools/batch/ordered_work.h"
#include "tools/batch/signature.h"

namespace symbio {
namespace {

// Every value is 1, so two such objects are as alike as their shared blocks allow.
v1::Object ObjectOf(int component, int block_length) {
  v1::Object object;
  for (const std::string& name :
       {std::string("foreground/lab"), absl::StrCat("part-", component, "-0/lab")}) {
    v1::Block& block = *object.add_signature();
    block.set_name(name);
    block.mutable_values()->Resize(block_length, 1);
  }
  return object;
}

TEST(FlatSignature, PartsCountWithinAComponentAndCancelBetweenTwo) {
  constexpr int kLength = 10'000;
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b < 4; ++b) {
      const std::vector<float> first = FlatSignature(ObjectOf(a, kLength));
      const std::vector<float> second = FlatSignature(ObjectOf(b, kLength));
      ASSERT_EQ(first.size(), 2 * kLength);
      EXPECT_NEAR(std::inner_product(first.begin(), first.end(), second.begin(), 0.0),
                  a == b ? 2 * kLength : kLength, a == b ? 0 : 4 * std::sqrt(kLength));
    }
  }
}

TEST(OrderedWork, KeepsOrderAndItsBudgetAndStopsAtAFailure) {
  constexpr int kTasks = 600;
  constexpr int kBudget = 10;
  for (int trial = 0; trial < 20; ++trial) {
    std::mt19937 random(trial);
    const int failing = random() % (kTasks + 200);
    std::atomic<int> held = 0;
    std::vector<int> done;
    OrderedWork work(1 + trial % 6, kBudget);
    const auto run = [&](int i, int bytes) -> absl::StatusOr<OrderedWork::Sequel> {
      EXPECT_LE(held += bytes, std::max(kBudget, bytes));
      if (i % 50 == 0) std::this_thread::yield();
      held -= bytes;
      if (i == failing && trial % 2 == 0) return absl::AbortedError("planted");
      return [&, i] {
        if (i == failing) return absl::AbortedError("planted");
        done.push_back(i);
        return absl::OkStatus();
      };
    };
    for (int i = 0; i < kTasks; ++i) {
      const int bytes = 1 + random() % 12;
      if (!work.Add([=] { return run(i, bytes); }, bytes).ok()) break;
    }
    EXPECT_EQ(absl::IsAborted(work.Finish()), failing < kTasks);
    std::vector<int> expected(std::min(failing, kTasks));
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(done, expected);
  }
}

}  // namespace
}  // namespace symbio
