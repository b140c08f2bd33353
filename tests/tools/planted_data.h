// What the tests of the data layouts share.
#pragma once

#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/testing.h"
#include "tools/datasets/dataset.h"

namespace symbio {

using Texts = std::vector<std::string>;

// The bytes of a PNG that differs for each `number`.
std::string PhotoBytes(int number, cv::Size size = {40, 20});

// As in "a.png train tern(1 2 3 4) gull ?(5 6 7 8) @nest": the name, the split, each object with
// its box if it has one, the difficult boxes, and the groups. A photo with a fault ends with "!".
std::string Describe(const Photo& photo);

// Sorted descriptions of what ReadDataset gives, or else just its error.
Texts Listed(const Path& data);
// The same after SurveyPhotos.
Texts Surveyed(const Path& data);

// `text` with a few bytes changed, added or removed.
std::string Mutated(std::string text, Random& random);

// Collects the warnings that are logged while it lives.
class Warnings {
 public:
  Warnings();
  ~Warnings();
  std::string text() const { return stream_.str(); }

 private:
  std::ostringstream stream_;
  std::function<void()> restore_;
};

}  // namespace symbio
