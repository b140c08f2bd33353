#include "common/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <set>

#include "common/base/limits.h"

namespace symbio {
namespace {

absl::Status LastError(const Path& path) { return absl::ErrnoToStatus(errno, path.string()); }

absl::Status ToStatus(std::error_code error, const Path& path) {
  return absl::ErrnoToStatus(error.value(), path.string());
}

absl::StatusOr<std::string> ReadChecked(const Path& path, absl::Status (*check_size)(int64_t)) {
  ASSIGN_OR_RETURN(const File file, File::Open(path));
  ASSIGN_OR_RETURN(const int64_t size, file.Size());
  RETURN_IF_ERROR(About(path.string(), check_size(size)));
  std::string bytes(size, '\0');
  RETURN_IF_ERROR(file.Read(0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

}  // namespace

absl::StatusOr<File> File::OpenWith(const Path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return LastError(path);
  return File(path, descriptor);
}

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
absl::StatusOr<File> File::Open(const Path& path) { return OpenWith(path, O_RDONLY | O_NONBLOCK); }

absl::StatusOr<File> File::Create(const Path& path) {
  return OpenWith(path, O_RDWR | O_CREAT | O_TRUNC);
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<int64_t> File::Size() const {
  struct stat facts{};
  if (fstat(descriptor_, &facts) != 0) return LastError(path_);
  if (!S_ISREG(facts.st_mode)) return InvalidArgument(path_.string(), ": not a regular file");
  return facts.st_size;
}

absl::Status File::Read(int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) return LastError(path_);
    if (count == 0) return absl::DataLossError(path_.string() + ": the file is cut short");
    bytes = bytes.subspan(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::Status File::Write(int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) return LastError(path_);
    bytes = bytes.subspan(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : LastError(path_);
}

bool File::TryLock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

absl::StatusOr<std::string> ReadFile(const Path& path) {
  return ReadChecked(path, [](int64_t size) {
    return size <= int64_t{1} << 30 ? absl::OkStatus()
                                    : InvalidArgument(size, " bytes is past the limit of 1 GiB");
  });
}

absl::StatusOr<std::string> ReadPhotoFile(const Path& path) {
  return ReadChecked(path, [](int64_t size) { return Limits::Get().CheckFile(size); });
}

absl::Status WriteFile(const Path& path, std::string_view bytes) {
  const Path draft = path.parent_path() / absl::StrCat(".draft-", getpid(), "-", gettid());
  const absl::StatusOr<File> file = File::Create(draft);
  absl::Status status = file.status();
  if (status.ok()) status = file->Write(0, std::as_bytes(std::span(bytes)));
  if (status.ok()) status = file->Sync();
  if (status.ok()) status = Rename(draft, path);
  if (!status.ok()) unlink(draft.c_str());
  return About("cannot write " + path.string(), status);
}

absl::Status CreateFolders(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return ToStatus(error, path);
}

absl::Status Rename(const Path& from, const Path& to) {
  return rename(from.c_str(), to.c_str()) == 0 ? absl::OkStatus() : LastError(to);
}

absl::StatusOr<std::vector<Path>> ListFolder(const Path& folder) {
  std::vector<Path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().native().starts_with('.')) paths.push_back(entry->path());
  }
  RETURN_IF_ERROR(ToStatus(error, folder));
  std::ranges::sort(paths);
  return paths;
}

absl::StatusOr<std::vector<Path>> ListFilesBelow(const Path& folder) {
  std::vector<Path> files;
  std::set<Path> seen;  // Links may lead to a folder twice, or in a circle.
  for (std::deque<Path> folders = {folder}; !folders.empty(); folders.pop_front()) {
    std::error_code ignored;
    if (!seen.insert(std::filesystem::canonical(folders.front(), ignored)).second) continue;
    ASSIGN_OR_RETURN(const std::vector<Path> entries, ListFolder(folders.front()));
    for (const Path& entry : entries)
      IsFolder(entry) ? folders.push_back(entry) : files.push_back(entry);
  }
  return files;
}

bool IsFile(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

bool IsFolder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

}  // namespace symbio
