// The addon's CUDA functions. Their types and meanings are in engine/backends/cuda/addon.ts.
#include "shared/addon/bindings.h"

#include <cstring>

#include "cuda/addon/nvrtc.h"
#include "cuda/addon/stamper.h"

namespace clscope {
namespace cuda {
namespace {

using Use = Plan::Use;

Napi::Value survey(const Info& info) {
  const Napi::Env env = info.Env();
  int version = 0;
  int count = 0;
  CU_CALL(cuInit, 0);
  CU_CALL(cuDriverGetVersion, &version);
  CU_CALL(cuDeviceGetCount, &count);
  const std::vector<int> attributes = toList(info[0], toInteger<int>);
  Napi::Array devices = Napi::Array::New(env);
  for (int ordinal = 0; ordinal < count; ordinal++) {
    std::array<char, 256> name{};
    size_t bytes = 0;
    CU_CALL(cuDeviceGetName, name.data(), name.size() - 1, ordinal);
    CU_CALL(cuDeviceTotalMem_v2, &bytes, ordinal);
    Napi::Object device = Napi::Object::New(env);
    device["name"] = name.data();
    device["version"] = version;
    device["memoryBytes"] = bytes;
    device["answers"] = fromList(env, attributes, [&](int attribute) {
      int answer = 0;
      cu().cuDeviceGetAttribute(&answer, attribute, ordinal);
      return answer;
    });
    devices.Set(ordinal, device);
  }
  return devices;
}

Napi::Value describeStatus(const Info& info) {
  std::array<const char*, 2> texts{};
  cu().cuGetErrorName(toInteger<Status>(info[0]), &texts[0]);
  cu().cuGetErrorString(toInteger<Status>(info[0]), &texts[1]);
  return fromList(info.Env(), texts, [](const char* text) { return text ? text : ""; });
}

void useCupti(const Info& info) { startCupti(toText(info[0])); }

Napi::Value compile(const Info& info) {
  return inBackground(
      info.Env(),
      [library = toText(info[0]), text = toText(info[1]), options = toList(info[2], toText)] {
        return compileWithNvrtc(library, text, options);
      },
      [](Napi::Env env, const Compiled& compiled) {
        Napi::Object object = Napi::Object::New(env);
        object["succeeded"] = compiled.succeeded;
        object["log"] = compiled.log;
        object["ptx"] = compiled.ptx;
        object["cubin"] = fromNumbers(env, compiled.cubin);
        return object;
      });
}

Napi::Value createContext(const Info& info) {
  return inBackground(
      info.Env(), [device = toInteger<int>(info[0])] { return std::make_shared<Context>(device); },
      wrap);
}

Napi::Value loadModule(const Info& info) {
  return inBackground(
      info.Env(),
      [context = unwrap<Context>(info[0]), image = toBytes(info[1])] {
        return std::make_shared<Module>(context, image);
      },
      wrap);
}

Napi::Value createBuffer(const Info& info) {
  return wrap(info.Env(), std::make_shared<Memory>(unwrap<Context>(info[0]), toInteger(info[1]),
                                                   toInteger(info[2]), toHostOnly(info[3])));
}

Napi::Value createSubBuffer(const Info& info) {
  return wrap(info.Env(), std::make_shared<Memory>(unwrap<Memory>(info[0]), toInteger(info[1]),
                                                   toInteger(info[2])));
}

Bytes readParameter(Plan& plan, const Napi::Object& parameter) {
  Bytes bytes = toBytes(parameter["bytes"]);
  const auto pointers = parameter.Get("pointers").As<Napi::Array>();
  for (uint32_t i = 0; i < pointers.Length(); i++) {
    const auto spec = pointers.Get(i).As<Napi::Object>();
    const Use use = toBool(spec["changed"]) ? Use::kChangesDevice : Use::kReads;
    const DevicePointer pointer = plan.useMemory(unwrap<Memory>(spec["memory"]), use).pointer();
    std::memcpy(&bytes.at(toInteger(spec["at"])), &pointer, sizeof pointer);
  }
  return bytes;
}

Operation readLaunch(Plan& plan, const Napi::Object& spec) {
  const auto sizes = [&](const char* name) {
    const std::vector<unsigned> list = toList(spec[name], toInteger<unsigned>);
    return std::array{list.at(0), list.at(1), list.at(2)};
  };
  Operation launch =
      launchOperation({plan.useFunction(unwrap<Module>(spec["module"]), toText(spec["symbol"])),
                       sizes("grid"), sizes("block"), toInteger<unsigned>(spec["sharedBytes"]),
                       toList(spec["parameters"], [&](const Napi::Value& parameter) {
                         return readParameter(plan, parameter.As<Napi::Object>());
                       })});
  if (!toBool(spec["launchesKernels"])) return launch;
  return withSentinel(std::move(launch), plan.spareByte());
}

Operation readAnyOperation(Plan& plan, const Napi::Object& spec) {
  const std::string type = toText(spec["type"]);
  if (type == "kernel") return readLaunch(plan, spec);
  if (type == "marker" || type == "barrier") return {"cuEventRecord", {}};
  if (type == "user") return {"cuLaunchHostFunc", {}, false, toInteger<int64_t>(spec["delayNs"])};

  const auto fieldOf = [&](const char* place, const char* name) {
    return spec.Get(place).As<Napi::Object>().Get(name);
  };
  const auto memory = [&](const char* place, Use use) -> Memory& {
    return plan.useMemory(unwrap<Memory>(fieldOf(place, "memory")), use);
  };
  const auto device = [&](const char* place, Use use) {
    return memory(place, use).pointer() + toInteger(fieldOf(place, "offset"));
  };
  const auto host = [&](Use use) {
    return memory("host", use).host(plan.hostMemory()) + toInteger(fieldOf("host", "offset"));
  };
  const size_t bytes = toInteger(fieldOf("place", "bytes"));
  if (type == "read") {
    return readOperation(device("place", Use::kReads), host(Use::kChangesHost), bytes);
  }
  const DevicePointer target = device("place", Use::kChangesDevice);
  if (type == "write") return writeOperation(target, host(Use::kReads), bytes);
  if (type == "copy") return copyOperation(device("from", Use::kReads), target, bytes);
  return fillOperation(target, bytes, toBytes(spec["pattern"]));
}

Napi::Value createPlan(const Info& info) {
  const auto spec = info[1].As<Napi::Object>();
  const auto plan =
      std::make_shared<Plan>(unwrap<Context>(info[0]), toHostMemory(spec["hostMemory"]),
                             spec.Get("queues").As<Napi::Array>().Length());
  readSchedule(*plan, spec, [&](const Napi::Object& operation) {
    plan->addOperation(readAnyOperation(*plan, operation));
  });
  if (toBool(spec["asGraph"])) {
    plan->createGraph();
  } else {
    plan->createEvents();
  }
  Napi::Object object = Napi::Object::New(info.Env());
  object["handle"] = wrap(info.Env(), plan);
  object["calls"] = fromList(info.Env(), plan->operations(), [&](const Operation& operation) {
    return plan->graph() ? "cuGraphLaunch" : operation.call;
  });
  return object;
}

void exportFunctions(Napi::Object exports) {
  CLSCOPE_EXPORT(survey);
  CLSCOPE_EXPORT(describeStatus);
  CLSCOPE_EXPORT(useCupti);
  CLSCOPE_EXPORT(compile);
  CLSCOPE_EXPORT(createContext);
  CLSCOPE_EXPORT(loadModule);
  CLSCOPE_EXPORT(createBuffer);
  CLSCOPE_EXPORT(createSubBuffer);
  CLSCOPE_EXPORT(createPlan);
}

}  // namespace
}  // namespace cuda

void exportCuda(Napi::Object exports) { cuda::exportFunctions(exports); }

}  // namespace clscope
