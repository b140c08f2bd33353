#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/status.h"

namespace symbio {

using Path = std::filesystem::path;

// An open file. Every error names it. Reads and writes are thread-safe.
class File {
 public:
  static absl::StatusOr<File> Open(const Path& path);
  // Opens for reading and writing, empty.
  static absl::StatusOr<File> Create(const Path& path);

  File(File&& other) noexcept;
  ~File();

  absl::StatusOr<int64_t> Size() const;
  // Fills all of `bytes`, or fails.
  absl::Status Read(int64_t offset, std::span<std::byte> bytes) const;
  absl::Status Write(int64_t offset, std::span<const std::byte> bytes) const;
  // Returns once the contents are on the disk.
  absl::Status Sync() const;
  // Takes an exclusive advisory lock until the file closes, unless another holds it.
  bool TryLock() const;

 private:
  File(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  static absl::StatusOr<File> OpenWith(const Path& path, int flags);

  Path path_;
  int descriptor_;
};

// For Symbio's own files and for annotations. Refuses one larger than 1 GiB.
absl::StatusOr<std::string> ReadFile(const Path& path);

// Refuses a file past the process's Limits.
absl::StatusOr<std::string> ReadPhotoFile(const Path& path);

// Replaces `path` all at once: after a crash it is either as it was, or whole.
absl::Status WriteFile(const Path& path, std::string_view bytes);

absl::Status CreateFolders(const Path& path);
absl::Status Rename(const Path& from, const Path& to);

// The entries of `folder`, sorted, without those whose names start with a dot.
absl::StatusOr<std::vector<Path>> ListFolder(const Path& folder);

// The files at any depth below `folder`, as ListFolder lists them.
absl::StatusOr<std::vector<Path>> ListFilesBelow(const Path& folder);

// Both are false for a path that cannot be examined.
bool IsFile(const Path& path);
bool IsFolder(const Path& path);

}  // namespace symbio
