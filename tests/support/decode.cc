// Shows the tests in Python what EncodedImage decodes.
//
// A request is a line "SIZE SHRINK LEFT TOP RIGHT BOTTOM", with the edges as fractions of the
// picture, and then a file of SIZE bytes. The answer is a line "WIDTH HEIGHT" and then the pixels,
// or else a line with the error.
#include <iostream>

#include "common/image/codec.h"

namespace symbio {
namespace {

absl::StatusOr<Image> Decode(std::string_view bytes, int shrink, const Box& share) {
  ASSIGN_OR_RETURN(const EncodedImage image, EncodedImage::Open(bytes));
  const auto choose = [&](cv::Size frame) {
    return Covering(MapOnto({0, 0, 1, 1}, Box({}, cv::Size2d(frame)))(share)) & cv::Rect({}, frame);
  };
  ASSIGN_OR_RETURN(const EncodedImage::Piece piece,
                   image.DecodePiece(image.ShrinkFor(shrink), choose));
  return piece.pixels;
}

}  // namespace
}  // namespace symbio

int main() {
  std::streamsize size = 0;
  int shrink = 1;
  cv::Point2d from;
  cv::Point2d to;
  while (std::cin >> size >> shrink >> from.x >> from.y >> to.x >> to.y) {
    std::string bytes(size, '\0');
    std::cin.ignore().read(bytes.data(), size);
    if (const auto pixels = symbio::Decode(bytes, shrink, {from, to}); pixels.ok()) {
      std::cout << pixels->cols << ' ' << pixels->rows << '\n';
      std::cout.write(pixels->ptr<char>(), std::streamsize{3} * pixels->cols * pixels->rows);
    } else {
      std::cout << pixels.status().message() << '\n';
    }
    std::cout.flush();
  }
}
