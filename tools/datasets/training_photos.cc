#include "tools/datasets/training_photos.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace symbio {
namespace {

constexpr int kFewPhotos = 5;
constexpr double kSameBoxOverlap = 0.9;

using Photos = std::vector<SoundPhoto>;

bool Holds(const std::vector<uint64_t>& sorted, const SoundPhoto& photo) {
  return std::ranges::binary_search(sorted, photo.fingerprint);
}

// Moves the photos that `chosen` picks to the end of `to`, keeping their order.
template <typename Predicate>
void MoveIf(Photos& from, Photos& to, const Predicate& chosen) {
  for (SoundPhoto& photo : std::exchange(from, {}))
    (chosen(photo) ? to : from).push_back(std::move(photo));
}

// Leaves out the photos that are kin to one of `tests`.
void DropLeaks(Photos& photos, const Photos& tests, Problems& problems) {
  std::unordered_map<uint64_t, const SoundPhoto*> copies;
  std::unordered_map<uint64_t, const SoundPhoto*> kin;
  for (const SoundPhoto& test : tests) {
    copies.emplace(test.fingerprint, &test);
    kin.emplace(test.kin, &test);
  }
  std::erase_if(photos, [&](const SoundPhoto& photo) {
    if (!kin.contains(photo.kin)) return false;
    const bool copy = copies.contains(photo.fingerprint);
    const SoundPhoto& test = copy ? *copies[photo.fingerprint] : *kin[photo.kin];
    problems.Add(Problem::kInBothSplits,
                 InvalidArgument(photo.file.string(),
                                 copy ? ": it has the same bytes as" : ": a group links it to",
                                 " the test photo ", test.file.string()));
    return true;
  });
}

struct Sighting {
  const LabelledObject* object;
  const Path* file;

  auto Key() const {
    const Box& box = object->box;
    return std::tie(box.x, box.y, box.width, box.height, object->label);
  }
};

// Fails if two of the objects in one picture have nearly the same box and different labels.
absl::Status CheckOneClass(std::vector<Sighting> sightings) {
  std::ranges::stable_sort(sightings, {}, &Sighting::Key);
  sightings.erase(std::ranges::unique(sightings, {}, &Sighting::Key).begin(), sightings.end());
  for (auto a = sightings.begin(); a != sightings.end(); ++a) {
    const Box& box = a->object->box;
    const double reach = box.x + (1 - kSameBoxOverlap) * box.width;  // Further boxes overlap less.
    for (auto b = std::next(a); b != sightings.end() && b->object->box.x <= reach; ++b) {
      if (a->object->label == b->object->label || Overlap(box, b->object->box) < kSameBoxOverlap)
        continue;
      return InvalidArgument(a->file->string(), " is '", a->object->label, "', but ",
                             a->file == b->file ? "it" : "its copy " + b->file->string(),
                             " is also '", b->object->label, "'");
    }
  }
  return absl::OkStatus();
}

// Reports what will spoil the scores on `tests`.
void CheckTests(Photos tests, const SplitOptions& options, Problems& problems) {
  DropContradictions(tests, problems);
  for (const SoundPhoto& photo : tests) {
    if (Holds(options.trained_before, photo))
      problems.Add(Problem::kTestedAfterTraining, InvalidArgument(photo.file.string()));
  }
}

// Leaves in `photos` the ones to train on, and returns the ones to test on.
Photos SplitPhotos(Photos& photos, bool has_split, const SplitOptions& options,
                   Problems& problems) {
  const std::vector<uint64_t> held_kin = KinOf(photos, options.held_out_before);
  const std::vector<uint64_t> trained_kin = KinOf(photos, options.trained_before);
  Photos tests;
  MoveIf(photos, tests, [&](const SoundPhoto& photo) {
    return photo.split == Split::kTest || (std::ranges::binary_search(held_kin, photo.kin) &&
                                           !Holds(options.trained_before, photo));
  });
  DropLeaks(photos, tests, problems);
  DropContradictions(photos, problems);
  CheckTests(tests, options, problems);
  if (has_split) return tests;
  const std::vector<uint64_t> drawn =
      HoldOut(photos, options.test_fraction, options.seed, trained_kin);
  MoveIf(photos, tests, [&](const SoundPhoto& photo) { return Holds(drawn, photo); });
  return tests;
}

// The different values of `key` among the photos that show each label.
std::map<std::string, std::set<uint64_t>> ClassesOf(
    const Photos& photos, uint64_t SoundPhoto::* key = &SoundPhoto::fingerprint) {
  std::map<std::string, std::set<uint64_t>> classes;
  for (const SoundPhoto& photo : photos) {
    for (const LabelledObject& object : photo.objects) classes[object.label].insert(photo.*key);
  }
  return classes;
}

// Fails if there are too few classes to train.
absl::Status CheckClasses(const Photos& photos, const Photos& tests, Problems& problems) {
  const auto classes = ClassesOf(photos);
  const auto note = [&](Problem kind, const std::string& label, int count) {
    problems.Add(kind,
                 InvalidArgument("'", label, "': ", count, count == 1 ? " photo" : " photos"));
  };
  for (const auto& [label, members] : ClassesOf(tests)) {
    if (!classes.contains(label)) note(Problem::kUntrainedLabel, label, members.size());
  }
  for (const auto& [label, members] : classes) {
    if (members.size() < kFewPhotos) note(Problem::kTinyClass, label, members.size());
  }
  for (const auto& [label, kin] : ClassesOf(photos, &SoundPhoto::kin)) {
    if (kin.size() == 1) note(Problem::kOneKinClass, label, classes.at(label).size());
  }
  if (classes.size() >= 2) return absl::OkStatus();
  return InvalidArgument(
      "training needs objects of at least two classes, but the training split has ",
      classes.empty() ? "no usable object" : "only '" + classes.begin()->first + "'");
}

absl::StatusOr<TrainingPhotos> ReadAndCheck(const Path& data, const SplitOptions& options,
                                            Problems& problems) {
  ASSIGN_OR_RETURN(std::vector<Photo> listed, ReadDataset(data, problems));
  const bool has_split = listed.front().split != Split::kNone;
  Photos photos = SurveyForTraining(std::move(listed), options.threads, problems).photos;
  const Photos tests = SplitPhotos(photos, has_split, options, problems);
  const absl::Status classes = About(data.string(), CheckClasses(photos, tests, problems));
  const absl::Status rows = problems.Failure();
  if (!rows.ok() && !classes.ok())
    return InvalidArgument(rows.message(), "; and ", classes.message());
  RETURN_IF_ERROR(rows);
  RETURN_IF_ERROR(classes);
  std::set<uint64_t> held_out;
  for (const SoundPhoto& photo : tests) {
    if (photo.split != Split::kTest) held_out.insert(photo.fingerprint);
  }
  return TrainingPhotos{std::move(photos), {held_out.begin(), held_out.end()}};
}

}  // namespace

void DropContradictions(std::vector<SoundPhoto>& photos, Problems& problems) {
  std::unordered_map<uint64_t, std::vector<Sighting>> pictures;
  for (const SoundPhoto& photo : photos) {
    for (const LabelledObject& object : photo.objects)
      pictures[photo.fingerprint].push_back({&object, &photo.file});
  }
  std::unordered_set<uint64_t> contradicted;
  for (const SoundPhoto& photo : photos) {
    // Only the first copy finds any.
    const absl::Status status = CheckOneClass(std::exchange(pictures[photo.fingerprint], {}));
    problems.Add(Problem::kTwoClasses, status);
    if (!status.ok()) contradicted.insert(photo.fingerprint);
  }
  std::erase_if(photos,
                [&](const SoundPhoto& photo) { return contradicted.contains(photo.fingerprint); });
}

absl::StatusOr<TrainingPhotos> ReadTrainingPhotos(const Path& data, const SplitOptions& options) {
  if (!(options.test_fraction >= 0) || options.test_fraction > 1)
    return InvalidArgument("test_fraction must be in [0, 1], not ", options.test_fraction);
  Problems problems;
  absl::StatusOr<TrainingPhotos> result = ReadAndCheck(data, options, problems);
  problems.Report();
  return result;
}

}  // namespace symbio
