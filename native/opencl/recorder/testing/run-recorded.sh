#!/bin/sh
# Usage: run-recorded.sh LAYER PROGRAM [ARG...]
# Runs the program under the layer, on PoCL, and fails unless its launches were recorded.
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
mkdir include
echo '#define SCALE 2' > include/scale.h
layer=$1
shift
# The drivers leak, and their own locking is invisible to ThreadSanitizer.
ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1' \
  OCL_ICD_VENDORS=pocl.icd OPENCL_LAYERS=$layer TEST_SURVIVE=1 \
  CLSCOPE_RECORD_FOLDER=$folder CLSCOPE_CAPTURE_LAUNCHES='mix_all 1' "$@"
grep -q clEnqueueNDRangeKernel ./*.0
