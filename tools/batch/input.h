// What a batch scores: the photos of a folder, of tar files, or of a list or manifest.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/files.h"
#include "common/image/geometry.h"
#include "tools/batch/cells.h"

namespace symbio {

// The size of a photo that cannot be read.
inline constexpr int64_t kNoSize = -1;

// What gets one row.
struct Input {
  std::string name;  // Within its folder, or as its manifest writes it. Any bytes.
  std::string key;   // From KeyOf.
  Path file;         // Empty for a member of a tar file, which has these two:
  std::string bytes;
  int64_t size = kNoSize;
  std::optional<Box> box;
  cv::Size2d stated_size;  // Of the picture that the box was drawn on. May be empty.
  Cells carried;           // The manifest's other cells.
  // Why it cannot be scored, if that is already known. ABORTED if a later run may read it.
  absl::Status fault;
};

// 32 hexadecimal digits. The first 8 come from `unit`, and choose the shard. The rest come from the
// name and the details, and are the input's identity. Outputs store keys, so this must never
// change.
std::string KeyOf(std::string_view unit, std::string_view name,
                  const std::vector<std::string>& details = {});
bool IsKey(std::string_view text);
std::string_view IdentityIn(std::string_view key);

// The photo's size now, or kNoSize.
int64_t SizeOf(const Input& input);

struct Shard {
  int index = 0;
  int count = 1;

  // Reads "I/N".
  static absl::StatusOr<Shard> Parse(std::string_view text);
  bool Holds(std::string_view key) const;
};

// One pass over the inputs. An error from either function ends it.
struct Visitor {
  // Asked once for each input, before it is read. Null wants all.
  std::function<absl::StatusOr<bool>(std::string_view key)> wants;
  bool reads_members = false;  // Whether a tar's members come with their bytes.
  std::function<absl::Status(Input)> take;
  bool* saw_other_shards = nullptr;  // If given, is set when another shard has an input.
};

// What the readers of inputs hand them to.
struct Intake {
  const Shard& shard;
  const Visitor& visitor;

  absl::StatusOr<bool> Wants(std::string_view key) const;
  absl::Status Offer(Input input) const;
};

struct Source {
  arrow::FieldVector carried;  // Their names may be empty, or repeat.
  // Goes through the inputs, always in the same order, in memory that does not grow with them.
  std::function<absl::Status(const Visitor&)> visit;
};

// `path` is a folder, a tar file, a manifest, a list or one photo.
absl::StatusOr<Source> OpenSource(const Path& path, const Shard& shard);

}  // namespace symbio
