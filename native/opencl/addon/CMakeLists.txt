target_sources(clscope-engine PRIVATE
  collector.cc context.cc driver.cc memory.cc operations.cc plan.cc program.cc run.cc survey.cc
  user-events.cc)

if(CLSCOPE_SANITIZE)
  add_executable(run-test run.test.cc)
  target_link_libraries(run-test PRIVATE clscope-engine)
  add_test(NAME addon-run COMMAND run-test)
endif()
