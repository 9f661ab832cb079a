target_sources(clscope-engine PRIVATE
  cupti-stamper.cc event-stamper.cc graph.cc memory.cc nvrtc.cc operations.cc plan.cc run.cc)
