#pragma once

// It chooses the version of OpenCL, so it must come first.
#include "shared/opencl.h"
// The interface between a loader and its layers.
#include <CL/cl_layer.h>
