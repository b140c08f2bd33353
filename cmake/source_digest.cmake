# Writes OUTPUT, a header with a digest of each part of the code that training runs, so that a
# stored stage is never reused by code that would compute it differently.
set(Shared common/base common/image common/learning common/math common/stages environment.yml
    proto services/coordinator/cropper services/coordinator/object_search
    services/coordinator/symbiotic_fit tools/training)
set(Detector services/detector)
set(Segmenter services/segmenter)
set(Encoder services/encoder)
set(Classifier services/classifier)

set(header "#pragma once\n\nnamespace symbio {\n")
foreach(part Shared Detector Segmenter Encoder Classifier)
  set(digests "")
  foreach(prefix IN LISTS ${part})
    file(GLOB files LIST_DIRECTORIES false ${ROOT}/${prefix}* ${ROOT}/${prefix}/* ${ROOT}/${prefix}/*/*/*)
    foreach(file IN LISTS files)
      file(SHA256 ${file} digest)
      string(APPEND digests ${digest})
    endforeach()
  endforeach()
  string(SHA256 digest "${digests}")
  string(APPEND header "inline constexpr const char* k${part}SourceDigest = \"${digest}\";\n")
endforeach()
# The file keeps its time unless its text changes.
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${header}}\n")
