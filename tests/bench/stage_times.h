#pragma once

#include "common/stages/stages.h"

namespace symbio {

struct StageTimes {
  double detector_ms = 0;
  double segmenter_ms = 0;
  double encoder_ms = 0;
  double classifier_ms = 0;
  int rounds = 0;
};

// `stages`, adding the CPU time of every call to `times`. For one thread.
Stages Timed(const Stages& stages, StageTimes& times);

}  // namespace symbio
