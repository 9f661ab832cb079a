// Which arguments a kernel only reads comes from clGetKernelArgInfo, which some drivers answer only
// for a program built with an option. The recorder adds that option, and hides it.
#include <string>

#include "hooks.h"

namespace clscope::recorder {
namespace {

constexpr std::string_view kArgumentInfo = "-cl-kernel-arg-info";

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

cl_program createFromSource(cl_context context, cl_uint count, const char** texts,
                            const size_t* lengths, cl_int* error) {
  cl_program program = driver.clCreateProgramWithSource(context, count, texts, lengths, error);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  if (program != nullptr) recorder.programs.add(program, {});
  return program;
}

// Whether the option is to be added to this build.
bool beginBuild(cl_program handle, const std::string& asked) {
  // A last option that lacks its value would take ours for one.
  const std::string_view trimmed(asked.data(), asked.find_last_not_of(' ') + 1);
  const bool adds = asked.find(kArgumentInfo) == std::string::npos && !trimmed.ends_with("-D") &&
                    !trimmed.ends_with("-I");
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  SourceProgram* program = recorder.programs.find(handle);
  if (program == nullptr) return false;
  program->askedOptions = adds ? std::optional(asked) : std::nullopt;
  return adds;
}

template <typename Build>
cl_int recordBuild(std::string_view function, cl_program program, const char* options,
                   Build build) {
  const std::string asked = options != nullptr ? options : "";
  const std::string extended = asked + ' ' + std::string(kArgumentInfo);
  const bool adds = beginBuild(program, asked);
  return recordLongCall({.function = function, .kind = CallKind::kBuild}, {},
                        [&] { return build(adds ? extended.c_str() : options); });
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

cl_program linkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices,
                       const char* options, cl_uint partCount, const cl_program* parts,
                       BuildCallback callback, void* data, cl_int* error) {
  cl_program program = nullptr;
  const cl_int status =
      recordLongCall({.function = "clLinkProgram", .kind = CallKind::kBuild}, {}, [&] {
        cl_int result = CL_SUCCESS;
        program = driver.clLinkProgram(context, deviceCount, devices, options, partCount, parts,
                                       callback, data, &result);
        return result;
      });
  if (error != nullptr) *error = status;
  return program;
}

cl_int getBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room,
                    void* value, size_t* sizeOut) {
  const auto query = driver.clGetProgramBuildInfo;
  if (name == CL_PROGRAM_BUILD_OPTIONS) {
    const auto asked = Recorder::instance().askedOptions(handle);
    if (asked && !infoText(query, handle, device, name).empty()) {
      return answer(asked->c_str(), asked->size() + 1, room, value, sizeOut);
    }
  }
  return query(handle, device, name, room, value, sizeOut);
}

}  // namespace

void hookPrograms(OpenClApi& table) {
  install(table.clCreateProgramWithSource, createFromSource);
  install(table.clBuildProgram, buildProgram);
  install(table.clCompileProgram, compileProgram);
  install(table.clLinkProgram, linkProgram);
  install(table.clGetProgramBuildInfo, getBuildInfo);
  install(table.clRetainProgram, retainIn<&OpenClApi::clRetainProgram, &Recorder::programs>);
  install(table.clReleaseProgram, releaseIn<&OpenClApi::clReleaseProgram, &Recorder::programs>);
}

}  // namespace clscope::recorder
