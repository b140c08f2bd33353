#pragma once

#include <cstdint>
#include <string>

#include "tools/batch/input.h"

namespace symbio {

// How a tar file is shared between shards.
enum class TarSharing : uint8_t { kWhole, kByMember };

// Offers the photos in `file`, which may be compressed, as "`name`/MEMBER". If the file is
// damaged, cut short or unreadable, it is then offered itself, with that fault.
absl::Status VisitTar(const Path& file, const std::string& name, TarSharing sharing,
                      const Intake& intake);

}  // namespace symbio
