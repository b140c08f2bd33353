#include "services/encoder/encoder_service.h"

int main(int argc, char** argv) {
  return symbio::WorkerMain<symbio::Encoder, symbio::v1::EncoderService, symbio::EncoderService>(
      "encoder", argc, argv);
}
