#include "services/classifier/classifier_service.h"

int main(int argc, char** argv) {
  return symbio::WorkerMain<symbio::Classifier, symbio::v1::ClassifierService,
                            symbio::ClassifierService>("classifier", argc, argv);
}
