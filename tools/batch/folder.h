#pragma once

#include "tools/batch/input.h"

namespace symbio {

// The photos at any depth below `folder`, and those in its tar files, sorted by name. A tar file
// goes whole to one shard. The folder is listed once, now.
absl::StatusOr<Source> OpenFolder(const Path& folder, const Shard& shard);

// One photo, or one tar file, whose members are shared between the shards.
Source OpenLoneFile(const Path& file, const Shard& shard);

}  // namespace symbio
