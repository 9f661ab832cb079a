#include "modules.h"

#include <link.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <functional>
#include <span>

namespace clscope::recorder {
namespace {

Module findModule(const std::function<bool(const Module&)>& matches) {
  struct Search {
    decltype(matches) isWanted;
    Module found;
  } search{matches, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* each, size_t /*size*/, void* data) {
        Module module{.name = each->dlpi_name, .bias = each->dlpi_addr, .start = UINTPTR_MAX};
        for (const auto& segment : std::span(each->dlpi_phdr, each->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          module.start = std::min(module.start, module.bias + segment.p_vaddr);
          module.end = std::max(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
        }
        auto& [isWanted, found] = *static_cast<Search*>(data);
        if (module.end == 0 || !isWanted(module)) return 0;
        found = std::move(module);
        return 1;
      },
      &search);
  return search.found;
}

}  // namespace

std::string Module::path() const {
  std::array<char, PATH_MAX> whole{};
  const char* opened = name.empty() ? "/proc/self/exe" : name.c_str();
  return realpath(opened, whole.data()) != nullptr ? whole.data() : name;
}

Module moduleAt(const void* code) {
  return findModule([&](const Module& each) { return each.holds(code); });
}

Module moduleNamed(std::string_view partOfName) {
  return findModule(
      [&](const Module& each) { return each.name.find(partOfName) != std::string::npos; });
}

}  // namespace clscope::recorder
