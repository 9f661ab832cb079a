#pragma once

#include <optional>
#include <string>
#include <vector>

#include "opencl/addon/driver.h"

namespace clscope {

// The driver's answer to each parameter that was asked.
using DeviceAnswers = std::vector<std::optional<Bytes>>;

DeviceAnswers askDevice(cl_device_id device, const std::vector<cl_device_info>& parameters);

struct DeviceSurvey {
  DeviceAnswers answers;
  bool trueTimestamps = false;
  // Why the device could not run a command; empty if it could.
  std::string failure;
};

struct PlatformSurvey {
  std::string name;
  std::string version;
  std::vector<DeviceSurvey> devices;
};

// Questions every device, and holds the stamps of two small commands against the host's clock.
std::vector<PlatformSurvey> surveyPlatforms(const std::vector<cl_device_info>& parameters);

}  // namespace clscope
