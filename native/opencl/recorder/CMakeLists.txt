target_sources(clscope-recorder PRIVATE
  collector.cc layer.cc memories.cc recorder.cc
  capture/copies.cc capture/launch-capture.cc capture/launch-facts.cc capture/range-capture.cc
  capture/range-saver.cc capture/wanted.cc
  hooks/calls.cc hooks/buffer-commands.cc hooks/enqueue.cc hooks/events.cc hooks/image-commands.cc
  hooks/kernels.cc hooks/memory-objects.cc hooks/ordering-commands.cc hooks/programs.cc
  hooks/extensions.cc hooks/queues.cc hooks/shared-memory.cc)

# The version script is the one list of the loader's functions.
set(LOADER_EXPORTS "${CMAKE_CURRENT_SOURCE_DIR}/loader/exports.map")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${LOADER_EXPORTS}")
file(READ "${LOADER_EXPORTS}" LOADER_FUNCTIONS)
# Those of OpenCL 3.1 are written out in stand-in.cc.
string(REGEX REPLACE "OPENCL_3\\.1.*" "" LOADER_FUNCTIONS "${LOADER_FUNCTIONS}")
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]+" LOADER_FUNCTIONS "${LOADER_FUNCTIONS}")
list(TRANSFORM LOADER_FUNCTIONS REPLACE "(.+)" "CLSCOPE_FUNCTION(\\1)\n")
string(JOIN "" LOADER_FUNCTIONS ${LOADER_FUNCTIONS})
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/loader-functions.inc" CONTENT "${LOADER_FUNCTIONS}")

add_library(clscope-loader SHARED loader/stand-in.cc)
set_target_properties(clscope-loader PROPERTIES NO_SONAME ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(clscope-loader PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(clscope-loader PRIVATE clscope-shared)
target_link_options(clscope-loader PRIVATE
  "LINKER:--version-script=${LOADER_EXPORTS}" "LINKER:-soname,libOpenCL.so.1" "LINKER:-z,nodelete")
target_compile_options(clscope-loader PRIVATE -Wno-deprecated-declarations)

if(CLSCOPE_SANITIZE)
  # The recorder is tested as it is used: inside programs, on a real driver.
  foreach(program scenarios every-enqueue memory-uses capturable launches)
    add_executable(recorded-${program} testing/${program}.c)
    target_link_libraries(recorded-${program} PRIVATE clscope-shared OpenCL)
  endforeach()
  function(add_recorded_test name program)
    add_test(NAME recorder-${name} COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/testing/run-recorded.sh"
      $<TARGET_FILE:clscope-recorder> $<TARGET_FILE:recorded-${program}> ${ARGN})
  endfunction()
  foreach(scenario threaded polling callback failing)
    add_recorded_test(${scenario} scenarios ${scenario})
  endforeach()
  add_recorded_test(every-enqueue every-enqueue svm native)
  add_recorded_test(linked memory-uses linked)
  add_recorded_test(capture capturable)
  add_recorded_test(sweeping launches 30000 30000 1000)
endif()
