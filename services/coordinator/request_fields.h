// A ClassifyRequest's fields as people type them: in a URL, a form or a flag.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "symbio/v1/symbio_service.pb.h"

namespace symbio {

// Sets or adds to one of box, part, model, top_k, label, min_confidence and extras. A part comes
// after the one box.
absl::Status SetRequestField(std::string_view name, std::string_view value,
                             v1::ClassifyRequest& request);

}  // namespace symbio
