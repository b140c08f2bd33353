#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <string>

namespace symbio {

// Everything that a server exports. docs/operations.md lists it. Thread-safe.
class Metrics {
 public:
  static Metrics& Get();

  // In Prometheus's text format.
  std::string Text() const;

  void CountCall(const std::string& method, const std::string& code, double seconds);

 private:
  Metrics();

  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& calls_;
  prometheus::Family<prometheus::Histogram>& call_seconds_;

 public:
  prometheus::Histogram& queue_wait_seconds;
  prometheus::Histogram& fit_rounds;
  prometheus::Gauge& ready;
  prometheus::Gauge& queued_tasks;
  prometheus::Gauge& queued_bytes;
  prometheus::Gauge& running_tasks;
  prometheus::Gauge& loaded_versions;
  prometheus::Gauge& rollout_faults;
  prometheus::Family<prometheus::Gauge>& model_version;  // By model and alias.
  prometheus::Family<prometheus::Gauge>& replicas;       // By worker.
  prometheus::Family<prometheus::Counter>& retries;      // By worker.
};

}  // namespace symbio
