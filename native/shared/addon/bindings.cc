// The addon's functions for any API. Their types and meanings are in
// engine/backends/shared/addon.ts.
#include "shared/addon/bindings.h"

namespace clscope {
namespace {

Napi::Value presentNothing(Napi::Env env, bool /*done*/) { return env.Undefined(); }

void tryLibrary(const Info& info) {
  openLibrary(info[0].IsUndefined() ? loaderName() : toText(info[0]));
}

void setContents(const Info& info) {
  const auto piece = info[2].As<Napi::Uint8Array>();
  unwrap<MirroredMemory>(info[0])->setContents(toInteger(info[1]), piece.Data(),
                                               piece.ElementLength());
}

Napi::Value uploadContents(const Info& info) {
  return inBackground(
      info.Env(),
      [memory = unwrap<MirroredMemory>(info[0])] {
        memory->restore(HostMemory::kPageable);
        return true;
      },
      presentNothing);
}

void readMemory(const Info& info) {
  const auto memory = unwrap<MirroredMemory>(info[0]);
  auto into = info[3].As<Napi::Uint8Array>();
  if (toText(info[1]) == "device") {
    memory->readDevice(toInteger(info[2]), into.Data(), into.ElementLength());
  } else {
    memory->readHost(toInteger(info[2]), into.Data(), into.ElementLength());
  }
}

Napi::Value startRun(const Info& info) {
  const auto options = info[1].As<Napi::Object>();
  RunSettings settings{toInteger<uint32_t>(options["repeats"]), toBool(options["restore"]),
                       std::nullopt,
                       static_cast<Collection>(toInteger<int>(options["collection"]))};
  if (const Napi::Value output = options["output"]; !output.IsUndefined()) {
    settings.output = toInteger<int>(output);
  }
  const auto log = std::make_shared<CaptureLog>();
  Napi::Object run = Napi::Object::New(info.Env());
  run["log"] = wrap(info.Env(), log);
  run["origin"] = Napi::BigInt::New(info.Env(), log->origin());
  run["elapsedNs"] = inBackground(
      info.Env(),
      [plan = unwrap<Schedule>(info[0]), settings, log] { return plan->run(settings, *log); },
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

void readCommands(Schedule& plan, const Napi::Object& columns) {
  const auto operation = columns.Get("operation").As<Napi::Uint32Array>();
  const auto queue = columns.Get("queue").As<Napi::Int32Array>();
  const auto after = columns.Get("after").As<Napi::Uint8Array>();
  const auto waitsFor = columns.Get("waitsFor").As<Napi::Object>();
  const auto starts = waitsFor.Get("starts").As<Napi::Uint32Array>();
  const auto waits = waitsFor.Get("values").As<Napi::Uint32Array>();
  for (size_t i = 0; i < operation.ElementLength(); i++) {
    plan.addCommand(operation[i], static_cast<uint32_t>(queue[i]),
                    static_cast<AfterEnqueue>(after[i]), waits.Data() + starts[i],
                    starts[i + 1] - starts[i]);
  }
}

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  CLSCOPE_EXPORT(tryLibrary);
  CLSCOPE_EXPORT(setContents);
  CLSCOPE_EXPORT(uploadContents);
  CLSCOPE_EXPORT(readMemory);
  CLSCOPE_EXPORT(startRun);
  CLSCOPE_EXPORT(takeBatch);
  CLSCOPE_EXPORT(release);
  exports["opencl"] = Napi::Object::New(env);
  exports["cuda"] = Napi::Object::New(env);
  exportOpenCl(exports.Get("opencl").As<Napi::Object>());
  exportCuda(exports.Get("cuda").As<Napi::Object>());
  return exports;
}

}  // namespace

void readSchedule(Schedule& plan, const Napi::Object& spec,
                  const std::function<void(const Napi::Object&)>& addOperation) {
  const auto operations = spec.Get("operations").As<Napi::Array>();
  for (uint32_t i = 0; i < operations.Length(); i++) {
    const Napi::HandleScope scope(operations.Env());
    try {
      addOperation(operations.Get(i).As<Napi::Object>());
    } catch (CallError& error) {
      error.operation = i;
      throw;
    }
  }
  readCommands(plan, spec.Get("commands").As<Napi::Object>());
  const auto actions = spec.Get("hostActions").As<Napi::Array>();
  for (uint32_t i = 0; i < actions.Length(); i++) {
    const Napi::HandleScope scope(actions.Env());
    const auto action = actions.Get(i).As<Napi::Object>();
    plan.addHostAction({toInteger<uint32_t>(action["after"]),
                        toList(action["waitsFor"], toInteger<uint32_t>),
                        toInteger<int64_t>(action["busyNs"])});
  }
}

NODE_API_MODULE(clscope, initialise)

}  // namespace clscope
