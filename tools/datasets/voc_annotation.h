#pragma once

#include "tools/datasets/dataset.h"

namespace symbio {

// Reads the objects and the stated size of a PASCAL VOC annotation, whose boxes include their last
// pixel and count the first as `first_pixel`.
absl::Status ReadAnnotation(const Path& file, int first_pixel, Photo& photo);

}  // namespace symbio
