# Writes OUTPUT, a source that defines EmbeddedFiles() to hold FILES.
set(entries "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"services/coordinator/embedded_files.h\"
using namespace std::literals;
std::vector<symbio::EmbeddedFile> symbio::EmbeddedFiles() { return {\n${entries}}; }\n")
