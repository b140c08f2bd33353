symbio_library(symbio_classifier
  SOURCES classifier.cc classifier_training.cc doubt.cc doubt_training.cc
  PUBLIC symbio_learning symbio_model symbio_stages)

symbio_program(symbio-classifier SOURCES main.cc LIBRARIES symbio_classifier symbio_server)
