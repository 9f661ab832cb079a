#include "opencl/addon/bindings/read-plan.h"

namespace clscope {
namespace {

using Use = Plan::Use;

Place readPlace(Plan& plan, const Napi::Value& value, Use use) {
  const auto place = value.As<Napi::Object>();
  return {&plan.useMemory(unwrap<Memory>(place["memory"]), use), toInteger(place["offset"]),
          toInteger(place["bytes"]), toTriple(place["origin"]), toTriple(place["region"])};
}

Argument readArgument(Plan& plan, const Napi::Object& argument) {
  const std::string kind = toText(argument["kind"]);
  if (kind == "memory") {
    const Use use = toBool(argument["changed"]) ? Use::kChangesDevice : Use::kReads;
    return Argument::of(plan.useMemory(unwrap<Memory>(argument["memory"]), use).handle());
  }
  if (kind == "sampler") {
    return Argument::of(plan.useSampler(toBool(argument["normalized"]),
                                        toInteger<cl_uint>(argument["addressing"]),
                                        toInteger<cl_uint>(argument["filter"])));
  }
  if (kind == "queue") return Argument::of(plan.useOnDeviceQueue(toInteger(argument["device"])));
  if (kind == "local") return {{}, toInteger(argument["bytes"]), toInteger(argument["bytes"])};
  const Bytes value = toBytes(argument["value"]);
  return {value, value.size(), toInteger(argument["unpaddedBytes"])};
}

Operation readLaunch(Plan& plan, const Napi::Object& launch) {
  const auto sizes = [&](const char* name) { return toList(launch[name], toInteger<size_t>); };
  Kernel& kernel = plan.useKernel(unwrap<Program>(launch["program"]), toText(launch["kernel"]));
  auto arguments = toList(launch["args"], [&](const Napi::Value& argument) {
    return readArgument(plan, argument.As<Napi::Object>());
  });
  return launchOperation(kernel, std::move(arguments),
                         {sizes("global"), sizes("local"), sizes("offset")});
}

Operation readAnyOperation(Plan& plan, const Napi::Object& spec) {
  const std::string type = toText(spec["type"]);
  const auto place = [&](Use use) { return readPlace(plan, spec["place"], use); };
  const auto host = [&](Use use) {
    const Place end = readPlace(plan, spec["host"], use);
    return end.memory->host(plan.hostMemory()) + end.offset;
  };
  if (type == "kernel") return readLaunch(plan, spec);
  if (type == "write") return writeOperation(place(Use::kChangesDevice), host(Use::kReads));
  if (type == "read") return readOperation(place(Use::kReads), host(Use::kChangesHost));
  if (type == "fill") return fillOperation(place(Use::kChangesDevice), toBytes(spec["pattern"]));
  if (type == "copy") {
    return copyOperation(readPlace(plan, spec["from"], Use::kReads), place(Use::kChangesDevice));
  }
  if (type == "map") {
    const Place mapped = place(Use::kReads);
    return mapOperation(mapped, toInteger<cl_map_flags>(spec["flags"]), plan.mappingsOf(mapped));
  }
  if (type == "unmap") return unmapOperation(plan.mappingsOf(place(Use::kReads)));
  if (type == "marker") return markerOperation();
  if (type == "barrier") return barrierOperation();
  return userEventOperation(
      {toInteger<int64_t>(spec["delayNs"]), toInteger<cl_int>(spec["status"])});
}

}  // namespace

Triple toTriple(const Napi::Value& value) {
  const std::vector<size_t> sizes = toList(value, toInteger<size_t>);
  return sizes.empty() ? Triple{} : Triple{sizes.at(0), sizes.at(1), sizes.at(2)};
}

std::shared_ptr<Plan> readPlan(std::shared_ptr<Context> context, const Napi::Object& spec) {
  auto plan = std::make_shared<Plan>(std::move(context), toHostMemory(spec["hostMemory"]));
  const auto queues = spec.Get("queues").As<Napi::Array>();
  for (uint32_t i = 0; i < queues.Length(); i++) {
    const auto queue = queues.Get(i).As<Napi::Object>();
    plan->addQueue(toInteger(queue["device"]), toBool(queue["outOfOrder"]));
  }
  for (const size_t device : toList(spec["onDeviceQueues"], toInteger<size_t>)) {
    plan->useOnDeviceQueue(device);
  }
  readSchedule(*plan, spec, [&](const Napi::Object& operation) {
    plan->addOperation(readAnyOperation(*plan, operation));
  });
  return plan;
}

}  // namespace clscope
