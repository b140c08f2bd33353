symbio_library(symbio_base
  SOURCES base/digest.cc base/files.cc base/limits.cc base/lines.cc
          base/parallel.cc base/progress.cc base/random.cc base/text.cc
  PUBLIC absl::status absl::statusor absl::strings absl::str_format spdlog::spdlog
  PRIVATE OpenSSL::Crypto utf8_range::utf8_validity)

symbio_library(symbio_math
  SOURCES math/kernels.cc math/matrix.cc
  PUBLIC Eigen3::Eigen hwy::hwy
  PRIVATE DNNL::dnnl OpenMP::OpenMP_CXX absl::check)

symbio_library(symbio_image
  SOURCES image/geometry.cc image/mask.cc
  PUBLIC symbio_base symbio_proto opencv_core opencv_imgproc)

pkg_check_modules(codecs REQUIRED IMPORTED_TARGET lcms2 libheif libjpeg libtiff-4 libwebp)
symbio_library(symbio_codec
  SOURCES image/codec.cc image/formats/animations.cc image/formats/bmp.cc image/formats/format.cc
          image/formats/heic.cc image/formats/jpeg.cc image/formats/png.cc image/formats/tiff.cc
          image/formats/tiff_file.cc image/profiles.cc
  PUBLIC symbio_image
  PRIVATE PkgConfig::codecs PkgConfig::vips)

symbio_library(symbio_learning
  SOURCES learning/boosting.cc learning/calibration.cc learning/forest.cc learning/gmm.cc
          learning/gmm_kernels.cc learning/kmeans.cc learning/linear_svm.cc
          learning/metrics.cc learning/one_vs_rest.cc learning/pca.cc learning/ridge.cc
          learning/row_store.cc learning/svm_batches.cc
  PUBLIC symbio_base symbio_math)

symbio_library(symbio_statistics
  SOURCES learning/bootstrap.cc learning/least_squares.cc
  PUBLIC symbio_learning)

symbio_library(symbio_stages
  SOURCES stages/messages.cc stages/types.cc
  PUBLIC symbio_image)

symbio_library(symbio_model
  SOURCES model/json.cc model/matrix_message.cc model/model_store.cc model/settings.cc
  PUBLIC symbio_base symbio_math symbio_proto)

symbio_library(symbio_process
  SOURCES server/process.cc
  PUBLIC symbio_base CLI11::CLI11
  PRIVATE symbio_math opencv_core OpenSSL::Crypto)

symbio_library(symbio_server
  SOURCES server/address.cc server/admin.cc server/call.cc server/channel.cc
          server/http_call.cc server/http_server.cc server/http_tls.cc server/log.cc
          server/metrics.cc server/model_cache.cc server/parsing.cc server/replicas.cc server/rpc.cc
          server/security.cc server/server.cc server/server_flags.cc server/tracing.cc
          server/worker_pool.cc server/worker_service.cc
  PUBLIC prometheus-cpp::core symbio_grpc symbio_model symbio_process symbio_stages
  PRIVATE absl::log_globals absl::log_initialize absl::random_random c-ares::cares
          gRPC::grpc++_reflection httplib::httplib nlohmann_json::nlohmann_json
          opentelemetry-cpp::otlp_grpc_exporter opentelemetry-cpp::trace re2::re2)
# Under the sanitizers, GCC warns wrongly about the standard regex that these libraries' headers use.
set_source_files_properties(server/http_server.cc server/tracing.cc
  PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
