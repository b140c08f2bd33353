symbio_library(symbio_detector
  SOURCES blobs.cc correlation.cc detector.cc distance_transform.cc dpm.cc dpm_search.cc
          dpm_training.cc finder.cc finder_training.cc gradients.cc hog.cc latent_svm.cc
          part_discovery.cc scene_cues.cc search_space.cc
  PUBLIC symbio_learning symbio_model symbio_stages
  PRIVATE absl::check)

symbio_program(symbio-detector SOURCES main.cc LIBRARIES symbio_detector symbio_server)
