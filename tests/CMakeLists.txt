find_library(vlfeat_library vl REQUIRED)
symbio_library(symbio_vlfeat SOURCES support/vlfeat.cc
  PUBLIC symbio_learning symbio_stages ${vlfeat_library})

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
symbio_program(symbio-tests
  SOURCES support/energy.cc support/testing.cc
          common/base_test.cc common/boosting_test.cc common/ridge_test.cc
          common/image_test.cc common/math_test.cc common/mixtures_test.cc
          common/metrics_test.cc common/model_test.cc common/server_test.cc common/svm_test.cc
          services/classifier/classifier_test.cc services/coordinator/fit_test.cc
          services/coordinator/verdict_test.cc services/detector/finder_test.cc
          services/detector/hog_test.cc services/detector/search_test.cc
          services/detector/training_test.cc services/encoder/encoder_test.cc
          services/segmenter/grab_cut_test.cc services/segmenter/max_flow_test.cc
          tools/batch_test.cc
          tools/csv_test.cc tools/datasets_test.cc tools/evaluation_test.cc tools/layouts_test.cc
          tools/planted_data.cc tools/training_photos_test.cc tools/yolo_test.cc
          tools/planted_layouts.cc tools/saved_forms_test.cc
          fuzz/data_test.cc fuzz/image_test.cc fuzz/model_test.cc
  LIBRARIES GTest::gmock_main symbio_batch symbio_creature symbio_datasets symbio_local symbio_server
            symbio_tables symbio_vlfeat)
set_source_files_properties(fuzz/image_test.cc fuzz/model_test.cc PROPERTIES
  COMPILE_DEFINITIONS SYMBIO_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
gtest_discover_tests(symbio-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

symbio_program(symbio-decode SOURCES support/decode.cc LIBRARIES symbio_codec)

symbio_program(symbio-bench
  SOURCES bench/chain.cc bench/main.cc bench/measure.cc bench/stage_times.cc
  LIBRARIES opencv_imgcodecs symbio_datasets symbio_local symbio_process symbio_vlfeat)

# The tests, the benchmark and mypy share one Python package: links to the client's files, beside
# the code generated for every proto.
set(python_folder ${PROJECT_BINARY_DIR}/python)
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/symbio/v1/*.proto)
set(client_folder ${PROJECT_SOURCE_DIR}/tools/python)
file(GLOB_RECURSE client_files CONFIGURE_DEPENDS RELATIVE ${client_folder}
  ${client_folder}/symbio/*.py ${client_folder}/symbio/py.typed)
file(GLOB old_links ${python_folder}/symbio/*.py)
file(REMOVE ${python_folder}/symbio/py.typed ${old_links})
file(MAKE_DIRECTORY ${python_folder}/symbio/v1)
foreach(name IN LISTS client_files)
  file(CREATE_LINK ${client_folder}/${name} ${python_folder}/${name} SYMBOLIC)
endforeach()
add_custom_command(OUTPUT ${python_folder}/symbio/v1/symbio_service_pb2_grpc.py DEPENDS ${protos}
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --python_out=${python_folder}
          --pyi_out=${python_folder} --grpc_out=${python_folder}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_python_plugin> ${protos})
add_custom_target(symbio_python ALL DEPENDS ${python_folder}/symbio/v1/symbio_service_pb2_grpc.py)

# symbio_pytest(name LABEL PATH...). Tests labelled "small" also run under the sanitizers.
function(symbio_pytest name label)
  list(TRANSFORM ARGN PREPEND tests/)
  add_test(NAME ${name} COMMAND python -m pytest ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 3000
    ENVIRONMENT "PYTHONPATH=${python_folder};SYMBIO_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    SKIP_REGULAR_EXPRESSION "(^|\n)[0-9]+ skipped in")
endfunction()
symbio_pytest(EndToEnd.Serving small e2e/test_api.py e2e/test_command.py e2e/test_http.py
              e2e/test_kserve.py)
symbio_pytest(EndToEnd.Training small e2e/test_training.py)
symbio_pytest(EndToEnd.Evaluation small e2e/test_evaluation.py)
symbio_pytest(EndToEnd.WithoutBoxes small e2e/test_without_boxes.py e2e/test_extending.py)
symbio_pytest(EndToEnd.Demo full-size e2e/test_demo.py e2e/test_shipped_model.py)
symbio_pytest(EndToEnd.Interfaces full-size e2e/test_guides.py e2e/test_interfaces.py)
symbio_pytest(EndToEnd.RealPhotos full-size e2e/test_real_photos.py)
symbio_pytest(Images.Forms small images/test_forms.py)
symbio_pytest(Images.Sizes full-size images/test_sizes.py)
symbio_pytest(Page full-size page)
symbio_pytest(Python.Client full-size python/test_client.py python/test_failures.py
  python/test_pillow.py python/test_streams.py)
symbio_pytest(Python.Package full-size python/test_package.py)
symbio_pytest(Python.Spark full-size python/test_manual.py python/test_spark.py)
symbio_pytest(Deployment full-size deploy)
symbio_pytest(Batch.Short small batch/test_inputs.py batch/test_resuming.py batch/test_server.py
              batch/test_signatures.py batch/test_tars.py)
symbio_pytest(Batch.FullSize full-size batch/test_real_photos.py batch/test_scale.py)
symbio_pytest(Batch.Long long batch/test_scale.py)
set_property(TEST Batch.Long APPEND PROPERTY ENVIRONMENT SYMBIO_LONG_TESTS=1 PYTEST_ADDOPTS=-rP)
symbio_pytest(Fleet.Short small fleet)
symbio_pytest(Fleet.Long long fleet)
set_property(TEST Fleet.Long APPEND PROPERTY ENVIRONMENT SYMBIO_LONG_TESTS=1 PYTEST_ADDOPTS=-rP)
