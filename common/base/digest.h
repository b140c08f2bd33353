#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace symbio {

// SHA-256, in lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// The first 8 bytes of SHA-256, as a big-endian number.
uint64_t Fingerprint(std::string_view bytes);

}  // namespace symbio
