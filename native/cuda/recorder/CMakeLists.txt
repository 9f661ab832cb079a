target_sources(clscope-recorder PRIVATE calls.cc functions.cc injection.cc outbox.cc)
