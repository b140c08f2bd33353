symbio_library(symbio_base
  SOURCES base/digest.cc base/files.cc base/parallel.cc base/progress.cc base/random.cc base/text.cc
  PUBLIC absl::status absl::statusor absl::strings absl::str_format spdlog::spdlog
  PRIVATE OpenSSL::Crypto)

symbio_library(symbio_math
  SOURCES math/kernels.cc math/matrix.cc
  PUBLIC Eigen3::Eigen hwy::hwy
  PRIVATE DNNL::dnnl OpenMP::OpenMP_CXX absl::check)

symbio_library(symbio_image
  SOURCES image/geometry.cc image/mask.cc
  PUBLIC symbio_base symbio_proto opencv_core opencv_imgproc)

symbio_library(symbio_codec
  SOURCES image/codec.cc
  PUBLIC symbio_image
  PRIVATE PkgConfig::vips)

symbio_library(symbio_learning
  SOURCES learning/calibration.cc learning/gmm.cc learning/gmm_kernels.cc learning/kmeans.cc learning/linear_svm.cc
          learning/metrics.cc learning/one_vs_rest.cc learning/pca.cc learning/row_store.cc
          learning/svm_batches.cc
  PUBLIC symbio_base symbio_math)

symbio_library(symbio_stages
  SOURCES stages/messages.cc stages/types.cc
  PUBLIC symbio_image)

symbio_library(symbio_model
  SOURCES model/json.cc model/matrix_message.cc model/model_store.cc model/settings.cc
  PUBLIC symbio_base symbio_math symbio_proto)

symbio_library(symbio_process
  SOURCES server/process.cc
  PUBLIC symbio_base CLI11::CLI11
  PRIVATE symbio_math opencv_core)

symbio_library(symbio_server
  SOURCES server/replicas.cc server/rpc.cc server/server.cc server/worker_pool.cc
  PUBLIC symbio_grpc symbio_model symbio_process symbio_stages
  PRIVATE gRPC::grpc++_reflection)
