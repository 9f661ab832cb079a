# Recording rests on ELF symbol versions and on the loaders of Linux.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
add_compile_options(-Wno-missing-field-initializers)
if(NOT CLSCOPE_SANITIZE)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
endif()

# One library serves both APIs, and NVTX.
add_library(clscope-recorder SHARED
  host-calls.cc journal.cc mapped-file.cc named-ranges.cc nvtx.cc process.cc process-times.cc
  rank-waits.cc settings.cc spool.cc sweeper.cc ../host-clock.cc
  stacks/known-stacks.cc stacks/modules.cc stacks/python.cc stacks/stacks.cc)
target_link_libraries(clscope-recorder PRIVATE clscope-shared clscope-cuda)
target_link_options(clscope-recorder PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:-z,nodelete")
add_subdirectory(../../cuda/recorder cuda)
add_subdirectory(../../opencl/recorder opencl)

if(CLSCOPE_SANITIZE)
  add_executable(spool-test spool.test.cc spool.cc mapped-file.cc)
  target_link_libraries(spool-test PRIVATE clscope-shared)
  add_test(NAME recorder-spool COMMAND spool-test)
endif()
