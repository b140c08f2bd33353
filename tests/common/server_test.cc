#include <latch>
#include <memory>

#include "common/base/parallel.h"
#include "common/server/address.h"
#include "common/server/worker_pool.h"
#include "tests/support/testing.h"

namespace symbio {
namespace {

auto Overloaded(const std::string& text) {
  return FailsWith(absl::StatusCode::kResourceExhausted, text);
}

// A pool whose only thread is busy until Finish.
class BusyPool {
 public:
  explicit BusyPool(QueueLimits limits) : pool_(std::make_unique<WorkerPool>(1, limits)) {
    EXPECT_TRUE(pool_
                    ->Submit({[this] {
                      started_.count_down();
                      released_.wait();
                    }})
                    .ok());
    started_.wait();
  }

  absl::Status Submit(char name, Task task = {}) {
    task.run = [this, name] { order_ += name; };
    return pool_->Submit(std::move(task));
  }

  // The tasks' names, in the order in which they ran.
  std::string Finish() {
    released_.count_down();
    pool_.reset();
    return order_;
  }

 private:
  std::latch started_{1};
  std::latch released_{1};
  std::string order_;
  std::unique_ptr<WorkerPool> pool_;
};

TEST(WorkerPool, UrgentTasksGoFirstButStarveNone) {
  BusyPool pool({});
  for (const char name : std::string("ABC"))
    EXPECT_TRUE(pool.Submit(name, {.priority = Priority::kPatient}).ok());
  for (const char name : std::string("1234567")) EXPECT_TRUE(pool.Submit(name).ok());
  EXPECT_EQ(pool.Finish(), "123A456B7C");
}

TEST(WorkerPool, EachQueueIsBoundedInCountAndBytes) {
  BusyPool pool({.tasks = 2, .megabytes = 1});
  EXPECT_TRUE(pool.Submit('1').ok());
  EXPECT_TRUE(pool.Submit('2').ok());
  EXPECT_THAT(pool.Submit('3'), Overloaded("full"));
  EXPECT_TRUE(pool.Submit('A', {.priority = Priority::kPatient, .bytes = 5 << 20}).ok());
  EXPECT_THAT(pool.Submit('B', {.priority = Priority::kPatient, .bytes = 1}), Overloaded("full"));
  EXPECT_EQ(pool.Finish(), "12A");
}

TEST(WorkerPool, RefusesWhatWouldWaitTooLongOrMissItsDeadline) {
  BusyPool pool({.wait_seconds = 0.075});  // It starts by expecting tasks of 0.05 s.
  EXPECT_TRUE(pool.Submit('1').ok());
  EXPECT_THAT(pool.Submit('2', {.deadline = std::chrono::system_clock::now()}),
              Overloaded("deadline"));
  EXPECT_TRUE(pool.Submit('3').ok());
  EXPECT_THAT(pool.Submit('4'), Overloaded("too long"));
  EXPECT_EQ(pool.Finish(), "13");
}

TEST(Address, KnowsWhatIsLoopback) {
  for (const char* text : {"127.0.0.1:1", "127.9.9.9:0", "[::1]:80", "localhost:65535"}) {
    EXPECT_TRUE(ParseAddress(text).value().IsLoopback()) << text;
    EXPECT_EQ(ParseAddress(text)->ToString(), text);
  }
  for (const char* text : {"0.0.0.0:1", "[::]:1", "128.0.0.1:1", "127.0.0.1.example:1"}) {
    EXPECT_FALSE(ParseAddress(text).value().IsLoopback()) << text;
  }
  for (const char* text : {"", "80", ":80", "host:", "host:65536", "::1:80", "http://host:80"}) {
    EXPECT_THAT(ParseAddress(text), Refused("HOST:PORT")) << text;
  }
}

TEST(AvailableCores, FollowsEitherKindOfControlGroup) {
  const ScratchFolder root;
  const int all = AvailableCores(root.path());
  root.Write("proc/self/cgroup", "0::/pod/container\n");
  root.Write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  root.Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(AvailableCores(root.path()), all);
  root.Write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
  EXPECT_EQ(AvailableCores(root.path()), std::min(all, 2));
  root.Write("sys/fs/cgroup/cpu.max", "25000 100000\n");
  EXPECT_EQ(AvailableCores(root.path()), 1);
  root.Write("proc/self/cgroup", "3:cpu:/\n");
  root.Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(AvailableCores(root.path()), 1);
}

}  // namespace
}  // namespace symbio
