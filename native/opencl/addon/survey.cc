#include "opencl/addon/survey.h"

#include <thread>

#include "opencl/addon/context.h"
#include "shared/platform.h"

namespace clscope {
namespace {

// A device's stamp, and two readings of the host's clock that enclose it.
struct ClockSample {
  int64_t before;
  cl_ulong stamp;
  int64_t after;
};

ClockSample sampleClocks(const Context& context, cl_mem buffer) {
  const cl_int value = 0;
  cl_event event = nullptr;
  const int64_t before = monotonicNs();
  CL_CALL(clEnqueueWriteBuffer, context.serviceQueue(), buffer, CL_FALSE, 0, sizeof value, &value,
          0, nullptr, &event);
  const Owned<cl_event> owned(event);
  CL_CALL(clWaitForEvents, 1, &event);
  const int64_t after = monotonicNs();
  return {before,
          queryValue<cl_ulong>(cl().clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END),
          after};
}

// However busy the host is, the time between two true stamps lies within what the host saw.
bool hasTrueTimestamps(cl_device_id device) {
  constexpr std::chrono::milliseconds kPause{10};
  constexpr double kTolerance = 1.25;
  const Context context({device});
  const auto buffer =
      CL_CREATE(clCreateBuffer, context.handle(), CL_MEM_READ_WRITE, sizeof(cl_int), nullptr);
  const ClockSample first = sampleClocks(context, buffer.get());
  std::this_thread::sleep_for(kPause);
  const ClockSample second = sampleClocks(context, buffer.get());
  const auto between = static_cast<double>(static_cast<int64_t>(second.stamp - first.stamp));
  return between * kTolerance >= static_cast<double>(second.before - first.after) &&
         between <= kTolerance * static_cast<double>(second.after - first.before);
}

DeviceSurvey surveyDevice(cl_device_id device, const std::vector<cl_device_info>& parameters) {
  DeviceSurvey survey;
  survey.answers = askDevice(device, parameters);
  try {
    survey.trueTimestamps = hasTrueTimestamps(device);
  } catch (const CallError& error) {
    survey.failure = error.what();
  }
  return survey;
}

}  // namespace

DeviceAnswers askDevice(cl_device_id device, const std::vector<cl_device_info>& parameters) {
  DeviceAnswers answers;
  answers.reserve(parameters.size());
  for (const cl_device_info parameter : parameters) {
    answers.push_back(query(cl().clGetDeviceInfo, device, parameter));
  }
  return answers;
}

std::vector<PlatformSurvey> surveyPlatforms(const std::vector<cl_device_info>& parameters) {
  std::vector<PlatformSurvey> surveys;
  for (cl_platform_id platform : listPlatforms()) {
    PlatformSurvey& survey = surveys.emplace_back();
    survey.name = queryText(cl().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    survey.version = queryText(cl().clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    for (cl_device_id device : listDevices(platform)) {
      survey.devices.push_back(surveyDevice(device, parameters));
    }
  }
  return surveys;
}

}  // namespace clscope
