symbio_library(symbio_encoder
  SOURCES cell_grid.cc dense_patches.cc encoder.cc fisher.cc llc.cc patch_kernels.cc vocabulary_training.cc
  PUBLIC symbio_learning symbio_model symbio_stages)

symbio_program(symbio-encoder SOURCES main.cc LIBRARIES symbio_encoder symbio_server)
