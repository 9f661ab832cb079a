#pragma once

#include <span>
#include <string>

namespace clscope::recorder {

// Makes a file and maps it. What is stored there outlives the process, however that ends. Its disk
// space is claimed here, since a store to a full disk would kill the program with SIGBUS.
// On failure the span is empty and errno says why.
std::span<char> mapNewFile(const std::string& path, size_t bytes);

}  // namespace clscope::recorder
