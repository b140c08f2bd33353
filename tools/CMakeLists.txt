pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
symbio_library(symbio_datasets
  SOURCES datasets/annotation_files.cc datasets/class_folders.cc datasets/coco.cc datasets/csv.cc
          datasets/csv_columns.cc datasets/csv_rows.cc datasets/cub.cc datasets/dataset.cc
          datasets/dogs.cc datasets/hold_out.cc datasets/part_points.cc datasets/photo_files.cc
          datasets/problems.cc datasets/split_names.cc datasets/survey.cc datasets/text_table.cc
          datasets/training_photos.cc datasets/true_mask.cc datasets/voc.cc
          datasets/voc_annotation.cc datasets/yolo.cc datasets/yolo_names.cc datasets/file_finder.cc
          datasets/stated_boxes.cc
  PUBLIC symbio_codec
  PRIVATE ${matio_library} nlohmann_json::nlohmann_json PkgConfig::png PkgConfig::yaml
          PkgConfig::glib pugixml::pugixml re2::re2)

set(source_digest ${CMAKE_CURRENT_BINARY_DIR}/symbio/source_digest.h)
add_custom_target(symbio_source_digest
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${source_digest}
          -P ${PROJECT_SOURCE_DIR}/cmake/source_digest.cmake
  BYPRODUCTS ${source_digest})

symbio_library(symbio_local
  SOURCES local/local_model.cc
  PUBLIC symbio_classifier symbio_detector symbio_encoder symbio_pipeline symbio_segmenter)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/symbio)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/share/symbio/models SYMBOLIC)

symbio_library(symbio_training
  SOURCES training/chain.cc training/extension.cc training/finding.cc training/stage_cache.cc
          training/trainer.cc training/training_set.cc training/training_stages.cc ${source_digest}
  PUBLIC symbio_datasets symbio_local)
target_include_directories(symbio_training SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

symbio_library(symbio_evaluation
  SOURCES evaluation/answers.cc evaluation/figures.cc evaluation/html.cc evaluation/mistakes.cc
          evaluation/outcomes.cc evaluation/reliability_plot.cc evaluation/report.cc
          evaluation/test_split.cc
  PUBLIC symbio_datasets symbio_drawing symbio_local)

symbio_library(symbio_tables
  SOURCES tables/experiments.cc tables/family.cc tables/markdown.cc tables/plan.cc
          tables/steadiness.cc
  PUBLIC symbio_evaluation symbio_statistics symbio_training)
symbio_program(symbio-tables SOURCES tables/main.cc LIBRARIES symbio_process symbio_tables)

symbio_library(symbio_drawing
  SOURCES drawing/answer_picture.cc drawing/model_pictures.cc
  PUBLIC symbio_codec symbio_detector)

symbio_library(symbio_client
  SOURCES client/client.cc client/patient_client.cc
  PUBLIC symbio_proto symbio_base
  PRIVATE symbio_server)

pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(parquet REQUIRED IMPORTED_TARGET parquet)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
symbio_library(symbio_batch
  SOURCES batch/batch.cc batch/cells.cc batch/disk_map.cc batch/file_kinds.cc batch/folder.cc
          batch/input.cc batch/ledger.cc batch/manifest.cc batch/ordered_work.cc
          batch/parquet_file.cc batch/parquet_manifest.cc batch/parquet_output.cc batch/rows.cc
          batch/scorer.cc batch/shrink.cc batch/signature.cc batch/tar.cc batch/text_manifest.cc
          batch/text_output.cc batch/workspace.cc
  PUBLIC symbio_client symbio_codec PkgConfig::parquet
  PRIVATE symbio_datasets nlohmann_json::nlohmann_json PkgConfig::archive PkgConfig::sqlite re2::re2
          utf8_range::utf8_validity)

symbio_library(symbio_request_flags
  SOURCES cli/request_flags.cc
  PUBLIC symbio_client symbio_process
  PRIVATE symbio_datasets symbio_local symbio_server)
symbio_program(symbio-batch SOURCES cli/batch.cc LIBRARIES symbio_batch symbio_request_flags)

symbio_program(symbio
  SOURCES cli/classify.cc cli/eval.cc cli/inspect.cc cli/main.cc cli/serve.cc cli/train.cc
  LIBRARIES symbio_api symbio_drawing symbio_evaluation symbio_request_flags symbio_training)
target_compile_definitions(symbio PRIVATE SYMBIO_VERSION="${PROJECT_VERSION}")

symbio_library(symbio_creature SOURCES demo/creature.cc PUBLIC symbio_image)
symbio_program(symbio-creatures SOURCES demo/main.cc LIBRARIES symbio_codec symbio_creature symbio_process)

add_custom_target(programs DEPENDS symbio symbio-batch symbio-creatures symbio-classifier
                                   symbio-coordinator symbio-detector symbio-encoder
                                   symbio-segmenter)
