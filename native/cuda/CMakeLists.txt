add_library(clscope-cuda STATIC cupti.cc driver.cc)
target_link_libraries(clscope-cuda PUBLIC clscope-shared)

# The build needs no toolkit. Where there is one, what is declared here is held against its headers.
find_path(CUPTI_HEADERS cupti.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES include extras/CUPTI/include)
find_path(CUDA_HEADERS cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES include)
if(CLSCOPE_SANITIZE AND CUPTI_HEADERS AND CUDA_HEADERS)
  add_executable(cupti-test cupti.test.cc)
  target_include_directories(cupti-test SYSTEM PRIVATE "${CUPTI_HEADERS}" "${CUDA_HEADERS}")
  target_link_libraries(cupti-test PRIVATE clscope-cuda)
  add_test(NAME cupti-records COMMAND cupti-test)
endif()
