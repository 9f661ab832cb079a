// Which arguments a kernel only reads comes from clGetKernelArgInfo, which some drivers answer only
// for a program built with an option. The recorder adds that option, and hides it.
#include <string>

#include "hooks.h"
#include "opencl/recorder/capture/wanted.h"
#include "shared/recorder/part.h"

namespace clscope::recorder {
namespace {

constexpr std::string_view kArgumentInfo = "-cl-kernel-arg-info";

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

constexpr size_t kLongestLog = 256 << 10;

uint64_t digestOf(const void* bytes, size_t size) {
  return std::hash<std::string_view>{}({static_cast<const char*>(bytes), size});
}

cl_program noteCreated(cl_program program, ProgramForm form, uint64_t digest) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  recorder.programs.add(program, std::make_shared<Program>(Program{form, digest}));
  return program;
}

// As a driver does with the binaries of an older version, so programs with a cache expect it.
cl_program refuseBinaries(cl_context /*context*/, cl_uint count, const cl_device_id* /*devices*/,
                          const size_t* /*sizes*/, const unsigned char** /*binaries*/,
                          cl_int* statuses, cl_int* error) {
  if (statuses != nullptr) std::fill_n(statuses, count, CL_INVALID_BINARY);
  if (error != nullptr) *error = CL_INVALID_BINARY;
  return nullptr;
}

cl_program createFromSource(cl_context context, cl_uint count, const char** texts,
                            const size_t* sizes, cl_int* error) {
  cl_program program = driver.clCreateProgramWithSource(context, count, texts, sizes, error);
  if (program == nullptr) return nullptr;
  const std::string text = infoText(driver.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  return noteCreated(program, ProgramForm::kSource, digestOf(text.data(), text.size()));
}

cl_program createFromBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                            const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                            cl_int* error) {
  cl_program program =
      driver.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, error);
  if (program == nullptr) return nullptr;
  return noteCreated(program, ProgramForm::kBinary, digestOf(binaries[0], sizes[0]));
}

cl_program createFromIl(cl_context context, const void* bytes, size_t size, cl_int* error) {
  cl_program program = driver.clCreateProgramWithIL(context, bytes, size, error);
  if (program == nullptr) return nullptr;
  return noteCreated(program, ProgramForm::kIl, digestOf(bytes, size));
}

// It is taken out of the driver's own answer, because drivers respace and reorder options.
std::string withoutAddedOption(cl_program handle, std::string text) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  const auto program = recorder.programs.find(handle);
  if (!program || !program->hasAddedOption) return text;
  for (size_t at = 0; (at = text.find(kArgumentInfo)) != std::string::npos;) {
    text.erase(at, kArgumentInfo.size());
    if (at > 0 && text[at - 1] == ' ') --at;
    if (text[at] == ' ') text.erase(at, 1);
  }
  return text;
}

// That of the first device that has anything to say.
std::string logOf(cl_program program) {
  if (program == nullptr) return {};
  for (cl_device_id device :
       infoList<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES)) {
    const auto log = infoText(driver.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    if (!log.empty()) return withoutAddedOption(program, log.substr(0, kLongestLog));
  }
  return {};
}

// `call` has returned. `handle` is null where a link gave no program.
void writeBuild(const HostCall& call, cl_program handle, const char* options) {
  if (!reachesPart(call.start, call.end)) return;
  const bool hasLog = call.status != CL_SUCCESS && call.status != CL_INVALID_PROGRAM;
  const std::string log = hasLog ? logOf(handle) : "";
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  const auto program = recorder.programs.find(handle);
  Bytes fields;
  fields.put(recorder.journal.thisThread(), call.start, call.status,
             program ? program->form : ProgramForm::kUnknown, program ? program->digest : 0);
  fields.putText(options != nullptr ? options : "");
  fields.putText(log);
  recorder.journal.write(RecordKind::kBuild, fields.view());
}

// Gives the call as it was written.
template <typename Build>
HostCall timeBuild(std::string_view function, Build build) {
  HostCall call{.function = function, .kind = CallKind::kBuild};
  call.status = recordLongCall(call, {}, [&] {
    call.start = enclosingCall->start;
    return build();
  });
  call.end = now();
  return call;
}

bool takesOption(const std::string& asked) {
  // A last option that lacks its value would take ours for one.
  const std::string_view trimmed(asked.data(), asked.find_last_not_of(' ') + 1);
  return asked.find(kArgumentInfo) == std::string::npos && !trimmed.ends_with("-D") &&
         !trimmed.ends_with("-I");
}

template <typename Build>
cl_int recordBuild(std::string_view function, cl_program handle, const char* options, Build build) {
  const auto buildWith = [&](const char* used) {
    const HostCall call = timeBuild(function, [&] { return build(used); });
    writeBuild(call, handle, options);
    return call.status;
  };
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  const auto program = recorder.programs.find(handle);
  lock.unlock();
  if (!program || program->form != ProgramForm::kSource) return buildWith(options);

  const std::string asked = options != nullptr ? options : "";
  const std::string extended = asked + ' ' + std::string(kArgumentInfo);
  const bool adds = takesOption(asked);
  const Source source{infoText(driver.clGetProgramInfo, handle, CL_PROGRAM_SOURCE), asked};
  // Noted first, since the build's callback may make kernels.
  lock.lock();
  Program before = std::exchange(
      *program, {program->form, program->digest, adds, {std::make_shared<Source>(source)}});
  lock.unlock();
  const cl_int status = buildWith(adds ? extended.c_str() : options);
  lock.lock();
  // A program that has kernels refuses another build, and stays as it was.
  if (status == CL_INVALID_OPERATION) *program = std::move(before);
  return status;
}

cl_int buildProgram(cl_program program, cl_uint deviceCount, const cl_device_id* devices,
                    const char* options, BuildCallback callback, void* data) {
  return recordBuild("clBuildProgram", program, options, [&](const char* used) {
    return driver.clBuildProgram(program, deviceCount, devices, used, callback, data);
  });
}

cl_int compileProgram(cl_program program, cl_uint deviceCount, const cl_device_id* devices,
                      const char* options, cl_uint headerCount, const cl_program* headers,
                      const char** headerNames, BuildCallback callback, void* data) {
  return recordBuild("clCompileProgram", program, options, [&](const char* used) {
    return driver.clCompileProgram(program, deviceCount, devices, used, headerCount, headers,
                                   headerNames, callback, data);
  });
}

void noteLinked(cl_program handle, std::span<const cl_program> parts, const char* options) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  Program linked;
  bool knowsAll = true;
  for (cl_program each : parts) {
    const auto part = recorder.programs.find(each);
    knowsAll = knowsAll && part && !part->sources.empty();
    if (!part) continue;
    linked.digest = linked.digest * 31 + part->digest;
    linked.hasAddedOption |= part->hasAddedOption;
    linked.sources.insert(linked.sources.end(), part->sources.begin(), part->sources.end());
  }
  if (!knowsAll) linked.sources.clear();
  if (options != nullptr && !takesOption(options)) linked.hasAddedOption = false;
  recorder.programs.add(handle, std::make_shared<Program>(std::move(linked)));
}

cl_program linkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices,
                       const char* options, cl_uint partCount, const cl_program* parts,
                       BuildCallback callback, void* data, cl_int* error) {
  cl_program program = nullptr;
  const HostCall call = timeBuild("clLinkProgram", [&] {
    cl_int result = CL_SUCCESS;
    program = driver.clLinkProgram(context, deviceCount, devices, options, partCount, parts,
                                   callback, data, &result);
    return result;
  });
  if (program != nullptr) noteLinked(program, {parts, partCount}, options);
  writeBuild(call, program, options);
  if (error != nullptr) *error = call.status;
  return program;
}

cl_int getBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room,
                    void* value, size_t* sizeOut) {
  const auto query = driver.clGetProgramBuildInfo;
  if (name == CL_PROGRAM_BUILD_OPTIONS || name == CL_PROGRAM_BUILD_LOG) {
    const std::string given = infoText(query, handle, device, name);
    const std::string shown = withoutAddedOption(handle, given);
    if (shown != given) return answer(shown.c_str(), shown.size() + 1, room, value, sizeOut);
  }
  return query(handle, device, name, room, value, sizeOut);
}

}  // namespace

void hookPrograms(OpenClApi& table) {
  install(table.clCreateProgramWithSource, createFromSource);
  install(table.clCreateProgramWithBinary, createFromBinary);
  if (wanted().refusesBinaries) install(table.clCreateProgramWithBinary, refuseBinaries);
  install(table.clCreateProgramWithIL, createFromIl);
  install(table.clBuildProgram, buildProgram);
  install(table.clCompileProgram, compileProgram);
  install(table.clLinkProgram, linkProgram);
  install(table.clGetProgramBuildInfo, getBuildInfo);
  install(table.clRetainProgram, retainIn<&OpenClApi::clRetainProgram, &Recorder::programs>);
  install(table.clReleaseProgram, releaseIn<&OpenClApi::clReleaseProgram, &Recorder::programs>);
}

}  // namespace clscope::recorder
