symbio_library(symbio_detector
  SOURCES correlation.cc detector.cc distance_transform.cc dpm.cc dpm_search.cc dpm_training.cc
          gradients.cc hog.cc latent_svm.cc part_discovery.cc search_space.cc
  PUBLIC symbio_learning symbio_model symbio_stages)

symbio_program(symbio-detector SOURCES main.cc LIBRARIES symbio_detector symbio_server)
