#include "services/encoder/encoder_service.h"

int main(int argc, char** argv) {
  return symbio::WorkerMain<symbio::Encoder, symbio::EncoderService>("encoder", argc, argv);
}
