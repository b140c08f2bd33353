symbio_library(symbio_pipeline
  SOURCES cropper.cc object_search.cc pipeline.cc symbiotic_fit.cc verdict.cc
  PUBLIC symbio_codec symbio_model symbio_stages)

symbio_library(symbio_api SOURCES api_service.cc model_registry.cc
  PUBLIC symbio_pipeline symbio_server)

symbio_program(symbio-coordinator SOURCES fleet_backend.cc main.cc remote_stages.cc
  LIBRARIES symbio_api)
