# Messages and service stubs are separate libraries, so that algorithms never link gRPC.
set(services classifier detector encoder segmenter symbio_service worker)
set(messages ${services} geometry model serving_config settings stages training)
foreach(list services messages)
  list(TRANSFORM ${list} REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/symbio/v1/\\0.proto")
  list(APPEND ${list} ${CMAKE_CURRENT_SOURCE_DIR}/inference/inference.proto)
endforeach()

add_library(symbio_proto STATIC)
protobuf_generate(TARGET symbio_proto PROTOS ${messages} IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(symbio_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(symbio_proto PUBLIC protobuf::libprotobuf)

add_library(symbio_grpc STATIC)
protobuf_generate(TARGET symbio_grpc PROTOS ${services} IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR}
  LANGUAGE grpc GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
protobuf_generate(TARGET symbio_grpc PROTOS grpc/health/v1/health.proto)
target_link_libraries(symbio_grpc PUBLIC symbio_proto gRPC::grpc++)
