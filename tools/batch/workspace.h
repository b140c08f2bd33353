#pragma once

#include <memory>

#include "common/base/files.h"

namespace symbio {

// The folder .NAME.unfinished beside an output, which one process holds at a time. It is removed at
// the end, unless work is left in it.
class Workspace {
 public:
  // Fails at once if another process holds it.
  static absl::StatusOr<std::unique_ptr<Workspace>> Lock(const Path& output);
  Workspace(const Workspace&) = delete;
  ~Workspace();

  // With links resolved.
  const Path& output() const { return output_; }
  const Path& folder() const { return folder_; }
  Path draft() const { return folder_ / "draft"; }

  // Makes the draft durable, and then `target`, all at once.
  absl::Status Publish(const Path& target) const;
  // Removes all work.
  absl::Status Clear() const;

 private:
  Workspace(Path output, Path folder, int lock)
      : output_(std::move(output)), folder_(std::move(folder)), lock_(lock) {}

  const Path output_;
  const Path folder_;
  const int lock_;
};

// Returns once a file's bytes, or a folder's names, are on the disk.
absl::Status Sync(const Path& path);

}  // namespace symbio
