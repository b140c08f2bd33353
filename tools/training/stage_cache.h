// Keeps the results of training's finished stages on disk, so that a run that was killed resumes.
#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "common/learning/row_store.h"

namespace symbio {

// Names a stage's result by everything that it depends on.
class StageKey {
 public:
  // `inputs` must cover the stage's data, settings and code, or the keys of stages that do.
  StageKey(std::string_view stage, std::initializer_list<std::string_view> inputs);

  const std::string& stage() const { return stage_; }
  const std::string& digest() const { return digest_; }

 private:
  std::string stage_;
  std::string digest_;
};

class StageCache {
 public:
  // Creates `folder` if need be. Fails while another process has it open.
  static absl::StatusOr<StageCache> Open(const Path& folder);

  // The stored result for `key` if there is a whole one, or else that of `compute`, now stored.
  template <typename Message>
  absl::StatusOr<Message> Run(const StageKey& key,
                              const std::function<absl::StatusOr<Message>()>& compute) const {
    Message result;
    if (Load(key, result)) return result;
    ASSIGN_OR_RETURN(result, compute());
    RETURN_IF_ERROR(Store(key, result));
    return result;
  }

  // The same for a matrix on disk, which `fill` writes.
  absl::StatusOr<RowStore> Rows(const StageKey& key, int columns,
                                const std::function<absl::Status(const RowStore&)>& fill) const;

  // Frees the disk that a stored result takes.
  void Drop(const StageKey& key) const;

 private:
  StageCache(Path folder, File lock) : folder_(std::move(folder)), lock_(std::move(lock)) {}

  Path FileOf(const StageKey& key) const;
  bool Load(const StageKey& key, google::protobuf::Message& result) const;
  absl::Status Store(const StageKey& key, const google::protobuf::Message& result) const;

  Path folder_;
  File lock_;
};

}  // namespace symbio
