# How the project declares its targets, and the layering that they must keep.

add_library(symbio_options INTERFACE)
target_include_directories(symbio_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(symbio_options INTERFACE
  -Wall -Wextra -Werror -Wno-missing-field-initializers -Wno-sign-compare -fno-math-errno)
# Kernels are built for the baseline, AVX2 and AVX-512. The other x86 targets add nothing that
# they use.
target_compile_definitions(symbio_options INTERFACE EIGEN_DONT_PARALLELIZE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")

# Fails if `target` uses a layer above it: common/ uses no service, a service uses no other
# service, and neither uses tools/. Each library keeps its symbols to itself, so a stray include
# of another layer fails to link.
function(symbio_check_layers target)
  if(CMAKE_CURRENT_SOURCE_DIR MATCHES "^${PROJECT_SOURCE_DIR}/(tools|tests)")
    return()
  endif()
  foreach(dependency IN LISTS ARGN)
    get_target_property(imported ${dependency} IMPORTED)
    get_target_property(folder ${dependency} SOURCE_DIR)
    cmake_path(GET folder FILENAME layer)
    if(NOT imported AND NOT folder STREQUAL CMAKE_CURRENT_SOURCE_DIR
       AND NOT layer MATCHES "^(common|proto)$")
      message(FATAL_ERROR "${target} may not use ${dependency}")
    endif()
  endforeach()
endfunction()

# symbio_library(name SOURCES ... [PUBLIC ...] [PRIVATE ...])
function(symbio_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  symbio_check_layers(${name} ${arg_PUBLIC} ${arg_PRIVATE})
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC symbio_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# symbio_program(name SOURCES ... LIBRARIES ...)
function(symbio_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  symbio_check_layers(${name} ${arg_LIBRARIES})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE symbio_options ${arg_LIBRARIES})
endfunction()
