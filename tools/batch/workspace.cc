#include "tools/batch/workspace.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace symbio {
namespace {

constexpr const char* kLockFile = "lock";

absl::Status Busy(const Path& output) {
  return absl::FailedPreconditionError(output.string() + ": another run is writing to it");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Lock(const Path& output) {
  std::error_code error;
  const Path real = std::filesystem::weakly_canonical(std::filesystem::absolute(output), error);
  RETURN_IF_ERROR(absl::ErrnoToStatus(error.value(), output.string()));
  if (std::filesystem::exists(real, error) && !IsFile(real))
    return InvalidArgument(output.string(), ": not a regular file");
  const Path folder = real.parent_path() / ("." + real.filename().string() + ".unfinished");
  RETURN_IF_ERROR(CreateFolders(folder));
  const Path file = folder / kLockFile;
  const int lock = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0) return absl::ErrnoToStatus(errno, file.string());
  absl::Status status;
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
    status = errno == EWOULDBLOCK ? Busy(output) : absl::ErrnoToStatus(errno, file.string());
  } else if (struct stat facts{}; fstat(lock, &facts) != 0 || facts.st_nlink == 0) {
    status = Busy(output);  // It was removed by a run that has just ended.
  }
  if (status.ok()) return std::unique_ptr<Workspace>(new Workspace(real, folder, lock));
  close(lock);
  return status;
}

Workspace::~Workspace() {
  unlink(draft().c_str());
  unlink((folder_ / kLockFile).c_str());
  close(lock_);
  rmdir(folder_.c_str());
}

absl::Status Workspace::Publish(const Path& target) const {
  if (struct stat old{}; stat(target.c_str(), &old) == 0) chmod(draft().c_str(), old.st_mode);
  RETURN_IF_ERROR(Sync(draft()));
  RETURN_IF_ERROR(Rename(draft(), target));
  return Sync(target.parent_path());
}

absl::Status Workspace::Clear() const {
  ASSIGN_OR_RETURN(const std::vector<Path> files, ListFolder(folder_));
  for (const Path& file : files) {
    if (file.filename() != kLockFile && unlink(file.c_str()) != 0)
      return absl::ErrnoToStatus(errno, file.string());
  }
  return absl::OkStatus();
}

absl::Status Sync(const Path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path));
  return file.Sync();
}

}  // namespace symbio
