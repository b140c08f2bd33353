#include "tools/batch/tar.h"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>

#include "common/base/limits.h"
#include "common/image/codec.h"
#include "tools/batch/disk_map.h"
#include "tools/batch/file_kinds.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

constexpr int kRecordBytes = 512;
constexpr int kReadBytes = 64 << 10;

class TarReader {
 public:
  TarReader(Path file, std::string name, TarSharing sharing, const Intake& intake, DiskMap names)
      : file_(std::move(file)),
        name_(std::move(name)),
        sharing_(sharing),
        intake_(intake),
        names_(std::move(names)) {}

  absl::Status Visit() {
    archive_read_support_format_tar(tar());
    archive_read_set_format_option(tar(), "tar", "read_concatenated_archives", "1");
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd})
      support(tar());
    if (std::error_code ignored; std::filesystem::is_other(file_, ignored)) {
      damage_ = InvalidArgument("not a regular file");  // A pipe could not be read twice.
    } else {
      Note(archive_read_open_filename(tar(), file_.c_str(), kReadBytes));
    }
    while (damage_.ok()) {
      archive_entry* entry = nullptr;
      const int result = archive_read_next_header(tar(), &entry);
      if (result == ARCHIVE_EOF) {
        // libarchive also takes a cut between two members for the end, which has empty records.
        if (archive_filter_bytes(tar(), 0) - archive_read_header_position(tar()) >= kRecordBytes)
          return absl::OkStatus();
        damage_ = Damaged();
        break;
      }
      Note(result);
      if (damage_.ok()) {
        RETURN_IF_ERROR(VisitMember(entry));
      }
    }
    return intake_.Offer({.name = name_, .key = KeyOf(name_, name_), .fault = damage_});
  }

 private:
  archive* tar() const { return tar_.get(); }

  static absl::Status Damaged() { return InvalidArgument("the tar file is damaged or cut short"); }

  void Note(int64_t result) {
    if (result >= 0 || result == ARCHIVE_WARN) return;
    const int error = archive_errno(tar());
    if (error <= 0 || error == EILSEQ || error == EINVAL) {
      damage_ = Damaged();
      return;
    }
    damage_ = absl::ErrnoToStatus(error, "cannot read the tar file");
    if (error != EACCES && error != ENOENT && error != ELOOP)
      damage_ = absl::AbortedError(damage_.message());  // The disk's fault, and not the file's.
  }

  // Reads on until `bytes` has `size`.
  void Read(int64_t size, std::string& bytes) {
    int64_t have = bytes.size();
    bytes.resize(size);
    while (have < size && damage_.ok()) {
      const int64_t count = archive_read_data(tar(), bytes.data() + have, size - have);
      Note(count);
      if (count <= 0 && damage_.ok()) damage_ = Damaged();
      have += count;
    }
  }

  // Members may share a name, so a key also tells how many came before.
  absl::StatusOr<std::string> NextKey(const std::string& name) {
    ASSIGN_OR_RETURN(const std::optional<DiskMap::Entry> seen, names_.Take(name + '\0'));
    const int64_t earlier = seen ? seen->value : 0;
    RETURN_IF_ERROR(names_.Put(name + '\0', earlier + 1));
    return KeyOf(sharing_ == TarSharing::kWhole ? name_ : name, name, {absl::StrCat(earlier)});
  }

  absl::Status VisitMember(archive_entry* entry) {
    const char* stored = archive_entry_pathname(entry);
    const Path member = Path(stored == nullptr ? "" : stored).lexically_normal().relative_path();
    if (archive_entry_filetype(entry) == AE_IFDIR || IsStray(member)) return absl::OkStatus();
    Input input{.name = absl::StrCat(name_, "/", member.native())};
    input.size = std::max<int64_t>(archive_entry_size(entry), 0);
    if (!HasPhotoExtension(member)) {
      Read(std::min<int64_t>(input.size, kSignatureBytes), input.bytes);
      if (!damage_.ok() || !IsPhoto(member, input.bytes)) return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(input.key, NextKey(input.name));
    ASSIGN_OR_RETURN(const bool wanted, intake_.Wants(input.key));
    if (!wanted) return absl::OkStatus();

    input.fault =
        archive_entry_hardlink(entry) == nullptr && archive_entry_symlink(entry) == nullptr
            ? Limits::Get().CheckFile(input.size)
            : InvalidArgument("the tar file holds only a link to this photo");
    intake_.visitor.reads_members&& input.fault.ok() ? Read(input.size, input.bytes)
                                                     : Note(archive_read_data_skip(tar()));
    if (!damage_.ok()) input = {.name = input.name, .key = input.key, .fault = damage_};
    return intake_.visitor.take(std::move(input));
  }

  const Path file_;
  const std::string name_;
  const TarSharing sharing_;
  const Intake& intake_;
  DiskMap names_;  // How often each has come.
  const std::unique_ptr<archive, int (*)(archive*)> tar_{archive_read_new(), archive_read_free};
  absl::Status damage_;
};

}  // namespace

absl::Status VisitTar(const Path& file, const std::string& name, TarSharing sharing,
                      const Intake& intake) {
  ASSIGN_OR_RETURN(DiskMap names, DiskMap::Create());
  return TarReader(file, name, sharing, intake, std::move(names)).Visit();
}

}  // namespace symbio
