#include "tools/batch/folder.h"

#include <cerrno>
#include <set>

#include "common/base/text.h"
#include "common/image/codec.h"
#include "tools/batch/disk_map.h"
#include "tools/batch/file_kinds.h"
#include "tools/batch/tar.h"
#include "tools/datasets/photo_files.h"

namespace symbio {
namespace {

enum Kind : uint8_t { kFolder, kPhoto, kTar, kClosedFolder };

bool IsWithin(const Path& path, const Path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

// A file that cannot be read may be one, and must not be passed over in silence.
bool MayBePhoto(const std::filesystem::directory_entry& entry) {
  if (HasPhotoExtension(entry)) return true;
  const std::string start = StartOf(entry, kSignatureBytes);
  std::error_code ignored;
  return start.empty() ? !entry.is_other(ignored) && entry.file_size(ignored) != 0
                       : IsPhoto(entry, start);
}

class Listing {
 public:
  Listing(Path root, Shard shard, DiskMap entries)
      : root_(std::move(root)), shard_(shard), entries_(std::move(entries)) {}

  // A folder's entries sort after it, so one walk through the map reaches them all.
  absl::Status Fill() {
    std::error_code error;
    real_root_ = std::filesystem::canonical(root_, error);
    RETURN_IF_ERROR(absl::ErrnoToStatus(error.value(), root_.string()));
    RETURN_IF_ERROR(List(""));
    RETURN_IF_ERROR(ForEach([&](const std::string& name, Kind kind) {
      if (kind != kFolder || !ShouldEnter(root_ / name)) return absl::OkStatus();
      const absl::Status listed = List(name);
      return absl::IsPermissionDenied(listed) ? entries_.Put(name, kClosedFolder) : listed;
    }));
    if (others_ > 0)
      Warn(absl::StrCat("files passed over as not photos: ", others_, ", such as ", other_));
    return absl::OkStatus();
  }

  absl::Status Visit(const Visitor& visitor) {
    const Intake intake{shard_, visitor};
    return ForEach([&](const std::string& name, Kind kind) {
      if (kind == kFolder) return absl::OkStatus();
      if (kind == kTar && shard_.Holds(KeyOf(name, name)))
        return VisitTar(root_ / name, name, TarSharing::kWhole, intake);
      Input input{.name = name, .key = KeyOf(name, name), .file = root_ / name};
      if (kind == kClosedFolder)
        input.fault = absl::ErrnoToStatus(EACCES, "cannot list the folder");
      return intake.Offer(std::move(input));
    });
  }

 private:
  absl::Status ForEach(const std::function<absl::Status(const std::string&, Kind)>& visit) {
    for (std::string next;;) {
      ASSIGN_OR_RETURN(const std::optional<DiskMap::Entry> entry, entries_.From(next));
      if (!entry) return absl::OkStatus();
      RETURN_IF_ERROR(visit(entry->key, static_cast<Kind>(entry->value)));
      next = entry->key + '\0';
    }
  }

  // A link is followed only out of the tree, and only once to each place.
  bool ShouldEnter(const Path& folder) {
    std::error_code ignored;
    if (!std::filesystem::is_symlink(folder, ignored)) return true;
    const Path target = std::filesystem::canonical(folder, ignored);
    return !IsWithin(target, real_root_) && !IsWithin(real_root_, target) &&
           linked_.insert(target).second;
  }

  absl::Status List(const Path& folder) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(root_ / folder, error), end;
         !error && entry != end; entry.increment(error)) {
      const Path own = entry->path().filename();
      if (!IsStray(own)) {
        RETURN_IF_ERROR(Add(*entry, folder / own));
      }
    }
    return absl::ErrnoToStatus(error.value(), (root_ / folder).string());
  }

  absl::Status Add(const std::filesystem::directory_entry& entry, const std::string& name) {
    if (std::error_code ignored; entry.is_directory(ignored)) return entries_.Put(name, kFolder);
    // One input of another shard is enough to show that the folder is not empty.
    const bool own = shard_.Holds(KeyOf(name, name));
    if (!own && has_other_shards_) return absl::OkStatus();
    if (const bool tar = IsTar(name); tar || MayBePhoto(entry)) {
      has_other_shards_ |= !own;
      return entries_.Put(name, tar ? kTar : kPhoto);
    }
    if (own && others_++ == 0) other_ = AsUtf8(name);
    return absl::OkStatus();
  }

  const Path root_;
  const Shard shard_;
  DiskMap entries_;  // Kinds, by the path from the root.
  Path real_root_;
  std::set<Path> linked_;
  bool has_other_shards_ = false;
  int64_t others_ = 0;
  std::string other_;
};

}  // namespace

absl::StatusOr<Source> OpenFolder(const Path& folder, const Shard& shard) {
  ASSIGN_OR_RETURN(DiskMap entries, DiskMap::Create());
  const auto listing = std::make_shared<Listing>(folder, shard, std::move(entries));
  RETURN_IF_ERROR(listing->Fill());
  return Source{.visit = [listing](const Visitor& visitor) { return listing->Visit(visitor); }};
}

Source OpenLoneFile(const Path& file, const Shard& shard) {
  return {.visit = [file, shard](const Visitor& visitor) {
    const Intake intake{shard, visitor};
    const std::string name = file.filename();
    return IsTar(file) ? VisitTar(file, name, TarSharing::kByMember, intake)
                       : intake.Offer({.name = name, .key = KeyOf(name, name), .file = file});
  }};
}

}  // namespace symbio
