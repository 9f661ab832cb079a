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

if(WIN32)
  # OpenCL's headers bring in windows.h, whose min and max macros break std::min and std::max.
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
endif()
if(MSVC)
  add_compile_options(/W4 /EHsc /utf-8)
else()
  add_compile_options(-Wall -Wextra)
endif()

if(CLSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${CLSCOPE_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${CLSCOPE_SANITIZE})
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # A private C++ library runs on older systems, and cannot clash with the one that a driver brings.
  add_link_options(-static-libstdc++ -static-libgcc "LINKER:--exclude-libs,ALL")
elseif(MINGW)
  add_link_options(-static)
endif()

find_package(Threads REQUIRED)
# Windows has no folder for headers, and Homebrew keeps these out of its own.
file(TO_CMAKE_PATH "$ENV{VCPKG_ROOT}" vcpkg)
file(GLOB vcpkg_prefixes "${vcpkg}/installed/*-*")
find_path(OPENCL_HEADERS CL/cl_icd.h
  HINTS ENV OPENCL_ROOT ${vcpkg_prefixes}
  PATHS ENV CONDA_PREFIX /opt/homebrew/opt/opencl-headers /usr/local/opt/opencl-headers
  PATH_SUFFIXES include Library/include)
if(NOT OPENCL_HEADERS)
  message(FATAL_ERROR "The Khronos OpenCL headers are missing. Install opencl-headers (apt, "
    "Homebrew, conda-forge) or opencl (vcpkg), or set OPENCL_ROOT to the folder that holds CL/.")
endif()

add_library(clscope-shared STATIC shared/platform.cc)
target_include_directories(clscope-shared PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(clscope-shared SYSTEM PUBLIC "${OPENCL_HEADERS}")
target_link_libraries(clscope-shared PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

enable_testing()
add_subdirectory(mpi)
add_subdirectory(cuda)
add_subdirectory(shared/addon)
add_subdirectory(shared/recorder)
