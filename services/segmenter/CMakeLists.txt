symbio_library(symbio_segmenter
  SOURCES colour_kernels.cc colour_mixture.cc grab_cut.cc grid_cut.cc grid_max_flow.cc palette.cc
          segmenter.cc
  PUBLIC symbio_model symbio_stages)

symbio_program(symbio-segmenter SOURCES main.cc LIBRARIES symbio_segmenter symbio_server)
