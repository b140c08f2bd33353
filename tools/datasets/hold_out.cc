// The draw of a test split for data without one, declared in survey.h.
#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "common/base/digest.h"
#include "tools/datasets/survey.h"

namespace symbio {
namespace {

// Photos that are kin.
struct Family {
  std::set<std::string_view> labels;
  bool held = false;
};

// The photos that one family has in a class.
struct Share {
  Family* family = nullptr;
  std::set<uint64_t> fingerprints;
};

using Shares = std::map<std::pair<uint64_t, uint64_t>, Share>;  // By lot and kin.
using FamiliesLeft = std::map<std::string_view, int>;           // In training, by label.

// Holds `family` out, unless it is the last of some label. Returns whether it is held out.
bool Hold(Family& family, FamiliesLeft& left) {
  if (family.held) return true;
  if (std::ranges::any_of(family.labels, [&](std::string_view label) { return left[label] == 1; }))
    return false;
  for (const std::string_view label : family.labels) --left[label];
  family.held = true;
  return true;
}

void DrawClass(const Shares& shares, double fraction, FamiliesLeft& left) {
  int photos = 0;
  for (const auto& [lot, share] : shares) photos += share.fingerprints.size();
  const int wanted = cvRound(fraction * photos);
  int held = 0;
  std::multimap<int, Family*> too_large;  // By size.
  for (const auto& [lot, share] : shares) {
    const int size = share.fingerprints.size();
    if (size > 2 * (wanted - held)) {  // It would overshoot by more than is lacking.
      too_large.emplace(size, share.family);
      if (share.family->held) held += size;
    } else if (Hold(*share.family, left)) {
      held += size;
    }
  }
  if (wanted == 0 || held > 0) return;
  for (const auto& [size, family] : too_large) {
    if (Hold(*family, left)) return;
  }
}

}  // namespace

std::vector<uint64_t> HoldOut(const std::vector<SoundPhoto>& photos, double fraction, uint64_t seed,
                              const std::vector<uint64_t>& kept_kin) {
  std::unordered_map<uint64_t, Family> families;
  std::map<std::string_view, Shares> classes;
  FamiliesLeft left;
  for (const SoundPhoto& photo : photos) {
    Family& family = families[photo.kin];
    for (const LabelledObject& object : photo.objects)
      left[object.label] += family.labels.insert(object.label).second;
    if (photo.objects.empty() || std::ranges::binary_search(kept_kin, photo.kin)) continue;
    const uint64_t lot = Fingerprint(absl::StrCat(seed, " ", photo.kin));
    Share& share = classes[photo.objects.front().label][{lot, photo.kin}];
    share.family = &family;
    share.fingerprints.insert(photo.fingerprint);
  }
  for (const auto& [label, shares] : classes) DrawClass(shares, fraction, left);
  std::set<uint64_t> held_out;
  for (const SoundPhoto& photo : photos) {
    if (families[photo.kin].held) held_out.insert(photo.fingerprint);
  }
  return {held_out.begin(), held_out.end()};
}

}  // namespace symbio
