#include "tools/datasets/split_names.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"

namespace symbio {
namespace {

struct Words {
  SplitName split = SplitName::kNone;
  std::string rest;  // In lower case: those that neither name a split nor could describe any data.
};

Words ReadWords(std::string_view text) {
  static const RE2 kWord(R"(([A-Z]?[a-z]+|[A-Z]+|\d+|[\x80-\xff]+))", RE2::Latin1);
  static const RE2 kSplit(
      "(?:(train|training|trainval)|(val|valid|validation)|test|testing)(?:set|data|images)?");
  static const RE2 kGeneric(
      R"(\d{4}|(data|set|dataset|split|image|img|photo|picture|file)s?|seg|obj|public|private)");
  Words words;
  std::set<SplitName> splits;
  for (std::string word; RE2::FindAndConsume(&text, kWord, &word);) {
    absl::AsciiStrToLower(&word);
    std::string_view train;
    std::string_view validation;
    if (RE2::FullMatch(word, kSplit, &train, &validation)) {
      const SplitName other = validation.empty() ? SplitName::kTest : SplitName::kValidation;
      splits.insert(train.empty() ? other : SplitName::kTrain);
    } else if (!RE2::FullMatch(word, kGeneric)) {
      words.rest += word;
    }
  }
  // "train_val" is for training.
  if (splits.size() == 1 || (splits.size() == 2 && !splits.contains(SplitName::kTest)))
    words.split = *splits.begin();
  return words;
}

using Folders = std::vector<std::string>;

// Whether the photos with a split are those of one label, beside others.
bool IsOneClass(const std::vector<ListedPhoto>& listed, const std::vector<SplitName>& splits) {
  std::set<std::string> inside;
  std::set<std::string> outside;
  for (int i = 0; i < listed.size(); ++i) {
    for (const LabelledObject& object : listed[i].photo.objects) {
      if (object.label.empty()) continue;
      (splits[i] == SplitName::kNone ? outside : inside)
          .insert(absl::AsciiStrToLower(object.label));
    }
  }
  return inside.size() == 1 && !outside.empty() && !outside.contains(*inside.begin());
}

// The split of each path's first folder that has one, after its first `skipped`.
std::vector<SplitName> SplitsBelow(const std::vector<ListedPhoto>& listed,
                                   const std::vector<Folders>& paths, int skipped) {
  std::set<std::string> names;
  for (const Folders& path : paths) names.insert(path.begin() + skipped, path.end());
  const std::map<std::string, SplitName> named = SplitFolders(names);
  std::vector<SplitName> splits(paths.size());
  for (int i = 0; i < paths.size(); ++i) {
    const auto first = std::find_if(paths[i].begin() + skipped, paths[i].end(),
                                    [&](const std::string& name) { return named.contains(name); });
    if (first != paths[i].end()) splits[i] = named.at(*first);
  }
  if (named.size() == 1 && IsOneClass(listed, splits)) std::ranges::fill(splits, SplitName::kNone);
  return splits;
}

}  // namespace

SplitName ParseSplitName(std::string_view text) {
  const Words words = ReadWords(text);
  return words.rest.empty() ? words.split : SplitName::kNone;
}

SplitName SplitWordIn(std::string_view text) { return ReadWords(text).split; }

std::map<std::string, SplitName> SplitFolders(const std::set<std::string>& names) {
  std::map<std::string, Words> candidates;
  std::map<std::string, std::set<SplitName>> by_rest;
  for (const std::string& name : names) {
    const Words words = ReadWords(name);
    if (words.split == SplitName::kNone) continue;
    candidates[name] = words;
    by_rest[words.rest].insert(words.split);
  }
  std::map<std::string, SplitName> splits;
  for (const auto& [name, words] : candidates) {
    if (words.rest.empty() || by_rest[words.rest].size() > 1) splits[name] = words.split;
  }
  return splits;
}

std::vector<SplitName> SplitsOfPaths(const std::vector<ListedPhoto>& listed, const Path& root) {
  if (listed.empty()) return {};
  std::vector<Folders> paths;
  bool outside = false;  // Whether the shared folders may be ones that only hold the data set.
  for (const ListedPhoto& entry : listed) {
    const Path& file = entry.photo.file;
    const Path folder = (root.empty() ? file : file.lexically_relative(root)).parent_path();
    paths.emplace_back(folder.begin(), folder.end());
    outside |= folder.is_absolute();
  }
  Folders shared = paths.front();
  for (const Folders& path : paths)
    shared.erase(std::ranges::mismatch(shared, path).in1, shared.end());
  std::vector<SplitName> splits = SplitsBelow(listed, paths, shared.size());
  if (outside || std::ranges::max(splits) != SplitName::kNone) return splits;
  return SplitsBelow(listed, paths, 0);
}

std::vector<Photo> AssignSplits(std::vector<ListedPhoto> listed, Problems& problems) {
  const auto labelled = [&](SplitName name) {
    return std::ranges::any_of(listed, [&](const ListedPhoto& entry) {
      return entry.split_name == name &&
             std::ranges::any_of(entry.photo.objects, [](const LabelledObject& object) {
               return !object.label.empty();
             });
    });
  };
  const SplitName tested = labelled(SplitName::kTest) ? SplitName::kTest : SplitName::kValidation;
  const bool has_split = labelled(tested);
  const bool named = has_split || labelled(SplitName::kTrain);
  std::vector<Photo> photos;
  for (auto& [photo, name, implied] : listed) {
    if (named && name == SplitName::kNone) {
      problems.Add(Problem::kNoSplit, InvalidArgument(photo.file.string()));
      continue;
    }
    if (has_split && name == tested) {
      photo.split = Split::kTest;
    } else if (name == tested || name == SplitName::kTest) {
      continue;
    } else {
      photo.split = has_split ? Split::kTrain : Split::kNone;
    }
    photos.push_back(std::move(photo));
  }
  return photos;
}

}  // namespace symbio
