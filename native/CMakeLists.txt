cmake_minimum_required(VERSION 3.16)
project(clscope C CXX)

set(CLSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
set(CLSCOPE_OUTPUT "${PROJECT_SOURCE_DIR}/../out/native" CACHE PATH "Where the binaries go")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The generator expression stops Visual Studio and Xcode from adding a folder for each configuration.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "$<1:${CLSCOPE_OUTPUT}>")

if(MSVC)
  add_compile_options(/W4 /EHsc)
else()
  add_compile_options(-Wall -Wextra)
endif()

if(CLSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${CLSCOPE_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${CLSCOPE_SANITIZE})
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # A private C++ library runs on older systems, and cannot clash with the one that a driver brings.
  add_link_options(-static-libstdc++ -static-libgcc "LINKER:--exclude-libs,ALL")
endif()

find_package(Threads REQUIRED)
find_path(OPENCL_HEADERS CL/cl_icd.h)
if(NOT OPENCL_HEADERS)
  message(FATAL_ERROR "The Khronos OpenCL headers are missing: install opencl-headers.")
endif()

add_library(clscope-shared STATIC shared/platform.cc)
target_include_directories(clscope-shared PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(clscope-shared SYSTEM PUBLIC "${OPENCL_HEADERS}")
target_link_libraries(clscope-shared PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

enable_testing()
add_subdirectory(opencl/addon)
add_subdirectory(opencl/recorder)
