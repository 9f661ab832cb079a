add_library(clscope-engine STATIC capture-log.cc mirrored-memory.cc schedule.cc)
target_link_libraries(clscope-engine PUBLIC clscope-shared clscope-cuda)
add_subdirectory(../../cuda/addon cuda)
add_subdirectory(../../opencl/addon opencl)

if(CLSCOPE_SANITIZE)
  return()
endif()

set(modules "${PROJECT_SOURCE_DIR}/../node_modules")
add_library(clscope MODULE bindings.cc ../../cuda/addon/bindings.cc
  ../../opencl/addon/bindings/module.cc ../../opencl/addon/bindings/read-plan.cc)
set_target_properties(clscope PROPERTIES PREFIX "" SUFFIX ".node")
target_include_directories(clscope SYSTEM PRIVATE
  "${modules}/node-addon-api" "${modules}/node-api-headers/include")
target_compile_definitions(clscope PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS)
target_link_libraries(clscope PRIVATE clscope-engine)

# Node's own functions are found in the running program.
if(APPLE)
  target_link_options(clscope PRIVATE -undefined dynamic_lookup)
elseif(MSVC)
  execute_process(COMMAND "${CMAKE_AR}" "/def:${modules}/node-api-headers/def/node_api.def"
    "/out:${CMAKE_CURRENT_BINARY_DIR}/node.lib" "/machine:${MSVC_CXX_ARCHITECTURE_ID}")
  target_link_libraries(clscope PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/node.lib")
elseif(MINGW)
  execute_process(COMMAND "${CMAKE_DLLTOOL}" -d "${modules}/node-api-headers/def/node_api.def"
    -l "${CMAKE_CURRENT_BINARY_DIR}/libnode.a")
  target_link_libraries(clscope PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/libnode.a")
endif()
