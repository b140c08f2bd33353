#include "services/detector/detector_service.h"

int main(int argc, char** argv) {
  return symbio::WorkerMain<symbio::Detector, symbio::v1::DetectorService, symbio::DetectorService>(
      "detector", argc, argv);
}
