if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(clscope-mpi SHARED waits.cc)
  target_link_libraries(clscope-mpi PRIVATE clscope-shared)
endif()
