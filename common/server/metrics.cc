#include "common/server/metrics.h"

#include <prometheus/text_serializer.h>

namespace symbio {
namespace {

using prometheus::BuildCounter;
using prometheus::BuildGauge;
using prometheus::BuildHistogram;
using Buckets = prometheus::Histogram::BucketBoundaries;

const Buckets& Seconds() {
  static const Buckets kBuckets = {0.001, 0.0025, 0.005, 0.01, 0.015, 0.025, 0.05,
                                   0.1,   0.25,   0.5,   1,    2.5,   5,     10};
  return kBuckets;
}

template <typename Builder>
auto& Declare(Builder builder, prometheus::Registry& registry, const std::string& name,
              const std::string& help) {
  return builder.Name("symbio_" + name).Help(help).Register(registry);
}

}  // namespace

Metrics::Metrics()
    : calls_(Declare(BuildCounter(), registry_, "calls_total", "Finished calls.")),
      call_seconds_(Declare(BuildHistogram(), registry_, "call_seconds",
                            "From the arrival to the answer of calls that succeed.")),
      queue_wait_seconds(
          Declare(BuildHistogram(), registry_, "queue_wait_seconds", "Waits for a thread.")
              .Add({}, Seconds())),
      fit_rounds(Declare(BuildHistogram(), registry_, "fit_rounds", "Rounds of each symbiotic fit.")
                     .Add({}, Buckets{1, 2, 3, 4, 5, 10})),
      ready(Declare(BuildGauge(), registry_, "ready", "1 while the server is ready.").Add({})),
      queued_tasks(
          Declare(BuildGauge(), registry_, "queued_tasks", "Requests that wait for a thread.")
              .Add({})),
      queued_bytes(Declare(BuildGauge(), registry_, "queued_bytes", "Their size.").Add({})),
      running_tasks(
          Declare(BuildGauge(), registry_, "running_tasks", "Requests being worked on.").Add({})),
      loaded_versions(
          Declare(BuildGauge(), registry_, "loaded_versions", "Model versions in memory.").Add({})),
      rollout_faults(Declare(BuildGauge(), registry_, "rollout_faults",
                             "Wanted versions and configs that cannot be loaded.")
                         .Add({})),
      model_version(
          Declare(BuildGauge(), registry_, "model_version", "The version that a name stands for.")),
      replicas(Declare(BuildGauge(), registry_, "connected_replicas",
                       "Replicas that the coordinator can reach.")),
      retries(Declare(BuildCounter(), registry_, "retries_total",
                      "Calls to workers that were made again.")) {}

Metrics& Metrics::Get() {
  static auto* const kMetrics = new Metrics;
  return *kMetrics;
}

std::string Metrics::Text() const {
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

void Metrics::CountCall(const std::string& method, const std::string& code, double seconds) {
  calls_.Add({{"method", method}, {"code", code}}).Increment();
  if (code == "OK") call_seconds_.Add({{"method", method}}, Seconds()).Observe(seconds);
}

}  // namespace symbio
