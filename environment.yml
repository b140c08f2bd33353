# Everything that builds, tests and lints Symbio. `./dev` creates it on first use.
name: symbio
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=15
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  # Libraries
  - libgrpc=1.78.1
  - libprotobuf=6.33
  - libabseil=20260107
  - libopencv=4.13=headless*
  - libopenblas=0.3=*openmp* # For OpenCV. The other build starts threads that spin.
  - eigen=5.0
  - spdlog=1.17
  - libhwy=1.4
  - onednn=3.13
  - libvips=8.18
  - libheif=1.19=lgpl*
  - libjpeg-turbo=3
  - libtiff=4.7
  - libwebp-base=1.6
  - lcms2=2
  - ffmpeg=8.1=lgpl*
  - cli11=2.7
  - pugixml=1.15
  - yaml=0.2
  - re2=2025
  - libmatio=1.5
  - openssl=3.6
  - libpng=1.6
  - c-ares=1.34
  - cpp-httplib=0.43
  - nlohmann_json=3.12
  - prometheus-cpp=1.3
  - libopentelemetry-cpp=1.27
  - libarrow=24
  - libparquet=24
  - libarchive=3.8
  - libsqlite=3
  # Needed by libvips' pkg-config file
  - expat=2
  - glib=2
  - zlib=1
  - xz=5
  - liblzma-devel=5
  - libxml2-devel=2
  - xorg-xorgproto=2025
  - freetype=2
  # Tests, benchmarks and their references
  - gtest=1.18
  - libboost-headers=1.91
  - vlfeat=0.9.21
  - python=3.13
  - pytest=9.1
  - grpcio=1.78.1
  - protobuf=6.33
  - pillow=12
  - scipy=1.18
  - dnslib=0.9
  - grpcurl=1.9
  - prometheus=2.34
  - pyyaml=6
  - kubernetes-helm=4.2
  - kubernetes-server=1.34
  - etcd=3.4
  - docker-compose=5.5
  - patchelf=0.19
  - rclone=1.73
  - opentelemetry-proto=1
  - openapi-spec-validator=0.8
  - selenium=4
  - pyarrow=24
  - pandas=2
  - pyspark=4.1
  - openjdk=21
  # Building the Python package
  - python-build=1
  - hatchling=1
  - types-protobuf=6
  # Linters
  - clang-22=22 # The built-in headers that clang-tidy needs.
  - clang-format=22
  - clang-tools=22
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
  # KServe's reference client, which conda-forge has only for an older Protobuf
  - pip=26
  - pip:
      - tritonclient==2.68.0
      - geventhttpclient==2.3.*
