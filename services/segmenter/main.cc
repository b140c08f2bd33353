#include "services/segmenter/segmenter_service.h"

int main(int argc, char** argv) {
  return symbio::WorkerMain<symbio::Segmenter, symbio::v1::SegmenterService,
                            symbio::SegmenterService>("segmenter", argc, argv);
}
