// VLFeat's dense SIFT and Fisher vectors, as the reference in tests and the peer in benchmarks.
#pragma once

#include <vector>

#include "common/learning/gmm.h"
#include "common/stages/types.h"
#include "symbio/v1/settings.pb.h"

namespace symbio {

// The square-rooted descriptors that ScanPatches gives for `region`, which is not mirrored, in the
// same order.
Matrix VlfeatRootSift(const Image& image, const Region& region, const v1::FisherSettings& settings);

std::vector<float> VlfeatFisher(const Gmm& gmm, const Matrix& samples);

}  // namespace symbio
