// The addon's OpenCL functions. Their types and meanings are in engine/backends/opencl/addon.ts.
#include "opencl/addon/bindings/read-plan.h"
#include "opencl/addon/survey.h"

namespace clscope {
namespace {

Napi::Value presentAnswers(Napi::Env env, const DeviceAnswers& answers) {
  return fromList(env, answers, [&](const std::optional<Bytes>& answer) {
    return answer ? fromNumbers(env, *answer) : env.Null();
  });
}

Napi::Value presentPlatform(Napi::Env env, const PlatformSurvey& platform) {
  Napi::Object object = Napi::Object::New(env);
  object["name"] = platform.name;
  object["version"] = platform.version;
  object["devices"] = fromList(env, platform.devices, [&](const DeviceSurvey& survey) {
    Napi::Object device = Napi::Object::New(env);
    device["answers"] = presentAnswers(env, survey.answers);
    device["trueTimestamps"] = survey.trueTimestamps;
    device["failure"] = survey.failure;
    return device;
  });
  return object;
}

Napi::Value survey(const Info& info) {
  return inBackground(
      info.Env(),
      [parameters = toList(info[0], toInteger<cl_device_info>)] {
        return surveyPlatforms(parameters);
      },
      [](Napi::Env env, const std::vector<PlatformSurvey>& platforms) {
        return fromList(env, platforms, [&](const auto& one) { return presentPlatform(env, one); });
      });
}

Napi::Value platforms(const Info& info) {
  return fromList(info.Env(), listPlatforms(), [&](cl_platform_id platform) {
    Napi::Object object = Napi::Object::New(info.Env());
    object["name"] = queryText(cl().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    object["version"] = queryText(cl().clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    return object;
  });
}

Napi::Value askDevices(const Info& info) {
  const auto parameters = toList(info[1], toInteger<cl_device_info>);
  return fromList(info.Env(), listDevices(listPlatforms().at(toInteger(info[0]))),
                  [&](cl_device_id device) {
                    return presentAnswers(info.Env(), askDevice(device, parameters));
                  });
}

Napi::Value createContext(const Info& info) {
  const std::vector<cl_device_id> all = listDevices(listPlatforms().at(toInteger(info[0])));
  auto devices =
      toList(info[1], [&](const Napi::Value& index) { return all.at(toInteger(index)); });
  if (const auto parts = toInteger<cl_uint>(info[2]); parts > 1)
    devices = splitDevice(devices.at(0), parts);
  return inBackground(
      info.Env(), [devices = std::move(devices)] { return std::make_shared<Context>(devices); },
      wrap);
}

Napi::Value presentKernel(Napi::Env env, const KernelDescription& kernel) {
  Napi::Object object = Napi::Object::New(env);
  object["name"] = kernel.name;
  object["args"] = fromList(env, kernel.arguments, [&](const ArgumentDescription& description) {
    Napi::Object argument = Napi::Object::New(env);
    argument["name"] = description.name;
    argument["typeName"] = description.typeName;
    argument["address"] = description.address;
    argument["access"] = description.access;
    argument["qualifiers"] = description.qualifiers;
    return argument;
  });
  object["maxWorkGroupSize"] = kernel.maxWorkGroupSize;
  object["preferredMultiple"] = kernel.preferredMultiple;
  object["requiredWorkGroupSize"] =
      fromList(env, kernel.requiredWorkGroupSize, [](size_t size) { return size; });
  object["localMemoryBytes"] = kernel.localMemoryBytes;
  object["privateMemoryBytes"] = kernel.privateMemoryBytes;
  return object;
}

Napi::Value buildProgram(const Info& info) {
  struct Built {
    std::shared_ptr<Program> program;
    std::vector<KernelDescription> kernels;
  };
  return inBackground(
      info.Env(),
      [context = unwrap<Context>(info[0]), form = toInteger<Program::Form>(info[1]),
       code = toBytes(info[2]), options = toText(info[3])] {
        Built built{std::make_shared<Program>(context, form, code, options), {}};
        if (built.program->buildStatus() == CL_SUCCESS) {
          built.kernels = built.program->describeKernels();
        }
        return built;
      },
      [](Napi::Env env, const Built& built) {
        Napi::Object object = Napi::Object::New(env);
        object["handle"] = wrap(env, built.program);
        object["status"] = built.program->buildStatus();
        object["buildNs"] = built.program->buildNs();
        object["log"] = built.program->log();
        object["kernels"] =
            fromList(env, built.kernels, [&](const auto& one) { return presentKernel(env, one); });
        return object;
      });
}

Napi::Value programBinary(const Info& info) {
  return inBackground(
      info.Env(), [program = unwrap<Program>(info[0])] { return program->binary(); },
      fromNumbers<uint8_t>);
}

Napi::Value createBuffer(const Info& info) {
  return wrap(info.Env(), std::make_shared<Memory>(unwrap<Context>(info[0]), toInteger(info[1]),
                                                   toInteger(info[2]), toHostOnly(info[3])));
}

Napi::Value createSubBuffer(const Info& info) {
  return wrap(info.Env(), std::make_shared<Memory>(unwrap<Memory>(info[0]), toInteger(info[1]),
                                                   toInteger(info[2])));
}

Napi::Value createImage(const Info& info) {
  const auto image = info[2].As<Napi::Object>();
  const ImageShape shape{
      {toInteger<cl_uint>(image["order"]), toInteger<cl_uint>(image["channelType"])},
      toInteger<cl_uint>(image["type"]),
      toTriple(image["region"])};
  return wrap(info.Env(),
              std::make_shared<Memory>(unwrap<Context>(info[0]), toInteger(info[1]), shape));
}

Napi::Value createPlan(const Info& info) {
  const auto plan = readPlan(unwrap<Context>(info[0]), info[1].As<Napi::Object>());
  Napi::Object object = Napi::Object::New(info.Env());
  object["handle"] = wrap(info.Env(), plan);
  object["outOfOrder"] =
      fromList(info.Env(), plan->queues(), [](const Queue& queue) { return queue.outOfOrder; });
  object["calls"] =
      fromList(info.Env(), plan->operations(), [](const Operation& one) { return one.call; });
  return object;
}

}  // namespace

void exportOpenCl(Napi::Object exports) {
  CLSCOPE_EXPORT(survey);
  CLSCOPE_EXPORT(platforms);
  CLSCOPE_EXPORT(askDevices);
  CLSCOPE_EXPORT(createContext);
  CLSCOPE_EXPORT(buildProgram);
  CLSCOPE_EXPORT(programBinary);
  CLSCOPE_EXPORT(createBuffer);
  CLSCOPE_EXPORT(createSubBuffer);
  CLSCOPE_EXPORT(createImage);
  CLSCOPE_EXPORT(createPlan);
}

}  // namespace clscope
