// The addon's functions. Their types and meanings are in engine/backends/opencl/addon.ts.
#include "opencl/addon/bindings/read-plan.h"
#include "opencl/addon/run.h"
#include "opencl/addon/survey.h"

namespace clscope {
namespace {

using Info = Napi::CallbackInfo;

Napi::Value presentNothing(Napi::Env env, bool /*done*/) { return env.Undefined(); }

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

void tryLibrary(const Info& info) {
  openLibrary(info[0].IsUndefined() ? loaderName() : toText(info[0]));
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
                                                   toInteger(info[2])));
}

Napi::Value createHostBuffer(const Info& info) {
  const HostMemory kind = toBool(info[3]) ? HostMemory::kPinned : HostMemory::kPageable;
  return wrap(info.Env(), std::make_shared<Memory>(unwrap<Context>(info[0]), toInteger(info[1]),
                                                   toInteger(info[2]), kind));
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

void setContents(const Info& info) {
  const auto piece = info[2].As<Napi::Uint8Array>();
  unwrap<Memory>(info[0])->setContents(toInteger(info[1]), piece.Data(), piece.ElementLength());
}

Napi::Value uploadContents(const Info& info) {
  return inBackground(
      info.Env(),
      [memory = unwrap<Memory>(info[0])] {
        memory->restore(HostMemory::kPageable);
        return true;
      },
      presentNothing);
}

void readMemory(const Info& info) {
  const auto memory = unwrap<Memory>(info[0]);
  auto into = info[3].As<Napi::Uint8Array>();
  if (toText(info[1]) == "device") {
    memory->readDevice(toInteger(info[2]), into.Data(), into.ElementLength());
  } else {
    memory->readHost(toInteger(info[2]), into.Data(), into.ElementLength());
  }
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

Napi::Value startRun(const Info& info) {
  const auto options = info[1].As<Napi::Object>();
  RunSettings settings{toInteger<uint32_t>(options["repeats"]), toBool(options["restore"]),
                       std::nullopt,
                       static_cast<Collector::Mode>(toInteger<int>(options["collection"]))};
  if (const Napi::Value output = options["output"]; !output.IsUndefined()) {
    settings.output = toInteger<int>(output);
  }
  const auto log = std::make_shared<CaptureLog>();
  Napi::Object run = Napi::Object::New(info.Env());
  run["log"] = wrap(info.Env(), log);
  run["origin"] = Napi::BigInt::New(info.Env(), log->origin());
  run["elapsedNs"] = inBackground(
      info.Env(),
      [plan = unwrap<Plan>(info[0]), settings, log] { return runPlan(*plan, settings, *log); },
      fromNumbers<double>);
  return run;
}

Napi::Value presentFinished(Napi::Env env, const std::vector<FinishedCommand>& rows) {
  constexpr size_t kStamps = std::tuple_size_v<decltype(EventOutcome::stamps)>;
  auto stamps = Napi::BigUint64Array::New(env, rows.size() * kStamps);
  for (size_t i = 0; i < rows.size(); i++) {
    std::copy_n(rows[i].outcome.stamps.begin(), kStamps, stamps.Data() + i * kStamps);
  }
  Napi::Object finished = Napi::Object::New(env);
  finished["command"] = columnOf<uint32_t>(env, rows, &FinishedCommand::command);
  finished["status"] =
      columnOf<int32_t>(env, rows, [](const auto& row) { return row.outcome.status; });
  finished["stamps"] = stamps;
  finished["seenAt"] = columnOf<double>(env, rows, &FinishedCommand::seenAt);
  return finished;
}

Napi::Value presentCalls(Napi::Env env, const std::vector<CallRecord>& rows) {
  Napi::Object calls = Napi::Object::New(env);
  calls["shape"] = columnOf<uint32_t>(env, rows, &CallRecord::call);
  calls["queue"] = columnOf<int32_t>(env, rows, &CallRecord::queue);
  calls["start"] = columnOf<double>(env, rows, &CallRecord::start);
  calls["end"] = columnOf<double>(env, rows, &CallRecord::end);
  return calls;
}

Napi::Value takeBatch(const Info& info) {
  const Batch batch = unwrap<CaptureLog>(info[0])->take();
  Napi::Object object = Napi::Object::New(info.Env());
  object["callStart"] = fromNumbers(info.Env(), batch.enqueueStarts);
  object["callEnd"] = fromNumbers(info.Env(), batch.enqueueEnds);
  object["finished"] = presentFinished(info.Env(), batch.finished);
  object["calls"] = presentCalls(info.Env(), batch.calls);
  return object;
}

void release(const Info& info) { shareOf(info[0]).reset(); }

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
#define EXPORT(name) exports[#name] = functionOf(env, name)
  EXPORT(survey);
  EXPORT(tryLibrary);
  EXPORT(platforms);
  EXPORT(askDevices);
  EXPORT(createContext);
  EXPORT(buildProgram);
  EXPORT(programBinary);
  EXPORT(createBuffer);
  EXPORT(createHostBuffer);
  EXPORT(createSubBuffer);
  EXPORT(createImage);
  EXPORT(setContents);
  EXPORT(uploadContents);
  EXPORT(readMemory);
  EXPORT(createPlan);
  EXPORT(startRun);
  EXPORT(takeBatch);
  EXPORT(release);
#undef EXPORT
  return exports;
}

}  // namespace

NODE_API_MODULE(clscope, initialise)

}  // namespace clscope
