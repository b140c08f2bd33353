#pragma once

#include <vector>

#include "symbio/v1/symbio_service.pb.h"

namespace symbio {

// The object's blocks end to end, which has one length for all objects of a model. The components
// of a part model share their parts' places, and each but the first flips a fixed random half of
// its signs. So a dot product is that of the blocks within one component, and between two the parts
// add only noise round zero. Outputs store these, so the signs must never change.
std::vector<float> FlatSignature(const v1::Object& object);

}  // namespace symbio
