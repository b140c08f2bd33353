#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "services/coordinator/cropper.h"
#include "symbio/v1/training.pb.h"
#include "tools/datasets/survey.h"

namespace symbio {

// Objects in photos, numbered photo by photo. Pixels stay on disk.
class TrainingSet {
 public:
  struct Object {
    int photo;
    int label;
    Box box;
    bool boxed;         // Otherwise the box is a guess.
    PartPoints points;  // Of the parts that detector.part_points lists.
  };

  // The photos' objects, with their labels numbered in sorted order.
  TrainingSet(std::vector<SoundPhoto> photos, const v1::Settings& settings, uint64_t seed,
              int threads);

  const std::vector<std::string>& labels() const { return labels_; }
  const std::vector<Object>& objects() const { return objects_; }
  const std::vector<SoundPhoto>& photos() const { return photos_; }
  uint64_t seed() const { return seed_; }
  int threads() const { return threads_; }

  // The objects of a photo, in rising order.
  std::vector<int> ObjectsIn(int photo) const;

  // The same objects, each in its box of `boxes`.
  TrainingSet WithBoxes(const v1::ObjectBoxes& boxes) const;
  v1::ObjectBoxes Boxes() const;

  // Pieces of at most `limit` photos that show none of their objects: an unboxed object for a photo
  // that has none, and otherwise a boxed one beside them if there is room.
  TrainingSet Background(int limit) const;

  // Of the photos' bytes, with their boxes and points.
  std::string Digest() const;

  // Seeded samples of at most `limit`, in rising order.
  std::vector<int> Sample(int limit) const;
  std::vector<int> SamplePhotos(int limit) const;
  std::vector<int> AllObjects() const { return Sample(objects_.size()); }

  // Calls `use` with a photo's file. An error names it.
  absl::Status WithPhoto(int photo,
                         const std::function<absl::Status(const EncodedImage&)>& use) const;

  using CropVisitor = std::function<absl::Status(int, const Crop&)>;

  // Calls `visit(i, crop of objects[i])` for each i, from several threads, and shows progress as
  // `task`. `objects` must rise, so that each photo is decoded once.
  absl::Status ForEachCrop(std::span<const int> objects, std::string_view task,
                           const CropVisitor& visit) const;
  // The same on the calling thread, for objects of one photo that is open.
  absl::Status ForEachCropIn(const EncodedImage& image, std::span<const int> objects,
                             const CropVisitor& visit) const;

 private:
  std::vector<std::string> labels_;
  std::vector<SoundPhoto> photos_;
  std::vector<Object> objects_;
  v1::CropSettings crop_;
  uint64_t seed_;
  int threads_;
};

}  // namespace symbio
