symbio_library(symbio_pipeline
  SOURCES cropper.cc object_search.cc pipeline.cc request_fields.cc symbiotic_fit.cc verdict.cc
  PUBLIC symbio_codec symbio_model symbio_stages)

file(GLOB embedded CONFIGURE_DEPENDS openapi.yaml page/*.css page/*.html page/*.js page/*.svg)
add_custom_command(OUTPUT embedded_files.cc VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=embedded_files.cc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

symbio_library(symbio_api
  SOURCES api.cc api_service.cc embedded_files.cc grpc_api.cc http_api.cc inference.cc
          inference_grpc.cc inference_json.cc inference_rest.cc model_registry.cc tensors.cc
  PUBLIC symbio_pipeline symbio_server
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(symbio_api PRIVATE SYMBIO_VERSION="${PROJECT_VERSION}")

symbio_program(symbio-coordinator SOURCES fleet_backend.cc main.cc remote_stages.cc
  LIBRARIES symbio_api)
