#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "services/detector/search_space.h"
#include "symbio/v1/model.pb.h"
#include "tools/datasets/survey.h"

namespace symbio {

// The objects of a data set's training split, numbered photo by photo. Pixels stay on disk.
class TrainingSet {
 public:
  struct Object {
    int photo;
    int label;
    Box box;
  };

  // Fails unless at least two labels have an object. `negatives` is empty, or a folder of photos
  // that show none of the objects.
  static absl::StatusOr<TrainingSet> Read(const Path& data, const Path& negatives,
                                          const v1::Settings& settings, uint64_t seed, int threads);

  const std::vector<std::string>& labels() const { return labels_; }
  const std::vector<Object>& objects() const { return objects_; }
  const std::vector<SoundPhoto>& photos() const { return photos_; }
  const v1::SplitRecord& split() const { return split_; }

  // Digests of the photos' bytes with their boxes, and of the negatives' bytes.
  std::string BoxesDigest() const { return Digest(photos_); }
  std::string NegativesDigest() const { return Digest(negatives_); }

  // A seeded sample of at most `limit` objects, in rising order.
  std::vector<int> Sample(int limit) const;

  absl::StatusOr<View> LoadView(int object) const;

  // Calls `visit(i, view of objects[i])` for each i, from several threads, and shows progress as
  // `task`. `objects` must rise, so that each photo is decoded once.
  absl::Status ForEachView(std::span<const int> objects, std::string_view task,
                           const std::function<absl::Status(int, const View&)>& visit) const;

  // A seeded sample of at most `limit` photos in which to look for negatives, scaled down.
  absl::StatusOr<std::vector<Scene>> LoadScenes(int limit) const;

 private:
  TrainingSet() = default;
  static std::string Digest(const std::vector<SoundPhoto>& photos);
  void NumberObjects();

  std::vector<std::string> labels_;
  std::vector<SoundPhoto> photos_;
  std::vector<Object> objects_;
  std::vector<SoundPhoto> negatives_;
  v1::SplitRecord split_;
  v1::CropSettings crop_;
  uint64_t seed_ = 0;
  int threads_ = 1;
};

}  // namespace symbio
