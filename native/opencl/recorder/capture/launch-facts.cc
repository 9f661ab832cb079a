#include "launch-facts.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "wanted.h"

namespace clscope::recorder {
namespace {

enum class CodeKind : uint8_t { kSource, kSpirv, kBinary };
enum class ArgumentKind : uint8_t { kValue, kLocal, kMemory, kSampler, kNull };

template <typename Handle>
Handle handleIn(const std::string& bytes) {
  Handle handle = nullptr;
  std::memcpy(&handle, bytes.data(), std::min(bytes.size(), sizeof(void*)));
  return handle;
}

std::string binaryOf(cl_program program, cl_device_id device) {
  const auto devices = infoList<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = infoList<size_t>(driver.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<std::string> binaries;
  std::vector<char*> places;
  binaries.reserve(sizes.size());
  places.reserve(sizes.size());
  for (const size_t size : sizes) places.push_back(binaries.emplace_back(size, '\0').data());
  const auto index = static_cast<size_t>(std::ranges::find(devices, device) - devices.begin());
  const cl_int status = driver.clGetProgramInfo(
      program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(), nullptr);
  return status == CL_SUCCESS && index < binaries.size() ? binaries[index] : "";
}

// Also that of a program linked from one part, unless the part was compiled with headers.
std::shared_ptr<Source> onlySourceOf(const Kernel& kernel) {
  const Lock lock = Recorder::instance().lock();
  const Program& program = *kernel.program;
  if (program.sources.size() != 1) return nullptr;
  const bool standsAlone = program.form == ProgramForm::kSource ||
                           program.sources[0]->text.find("include") == std::string::npos;
  return standsAlone ? program.sources[0] : nullptr;
}

const char* whyNotSaved(const KernelArgument& argument, const std::string& type) {
  if (argument.memory) return nullptr;
  if (!argument.given.isSet) return "was set by an extension that clscope does not know";
  if (argument.isUnknownMemory) return "is memory that clscope did not see allocated";
  if (argument.given.holdsPointer) return "holds an address in shared memory";
  return type == "queue_t" ? "is a queue on the device" : nullptr;
}

void describeValue(Bytes& out, const KernelArgument& argument, const std::string& type) {
  const GivenArgument& given = argument.given;
  if (argument.isPointer() || given.size == 0) {
    out.put(ArgumentKind::kNull);
  } else if (!given.bytes) {
    out.put(ArgumentKind::kLocal, uint64_t{given.size});
  } else if (given.isSampler || type == "sampler_t") {
    const auto setting = [&](cl_sampler_info key) {
      return info<cl_uint>(driver.clGetSamplerInfo, handleIn<cl_sampler>(*given.bytes), key);
    };
    out.put(ArgumentKind::kSampler, setting(CL_SAMPLER_NORMALIZED_COORDS),
            setting(CL_SAMPLER_ADDRESSING_MODE), setting(CL_SAMPLER_FILTER_MODE));
  } else {
    out.put(ArgumentKind::kValue);
    out.putText(*given.bytes);
  }
}

}  // namespace

std::string describeProgram(Bytes& out, cl_kernel handle, const Kernel& kernel,
                            cl_command_queue queue) {
  auto* const program = info<cl_program>(driver.clGetKernelInfo, handle, CL_KERNEL_PROGRAM);
  auto* const device = info<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const auto source = onlySourceOf(kernel);
  CodeKind kind = CodeKind::kSource;
  std::string code =
      source ? source->text : infoText(driver.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  if (code.empty()) {
    const auto module = infoList<char>(driver.clGetProgramInfo, program, CL_PROGRAM_IL);
    kind = module.empty() ? CodeKind::kBinary : CodeKind::kSpirv;
    code = module.empty() ? binaryOf(program, device) : std::string(module.begin(), module.end());
  }
  std::error_code ignored;
  out.put(kind);
  out.putText(code);
  out.putText(
      source ? source->options
             : infoText(driver.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS));
  out.putText(std::filesystem::current_path(ignored).string());
  return code.empty() ? "the driver gives neither its source nor its binary" : "";
}

std::string describeArguments(
    Bytes& out, cl_kernel handle, const Kernel& kernel,
    const std::function<uint32_t(const Whole&, const Memory&)>& numberOf) {
  if (std::ranges::any_of(kernel.indirect, [](const auto& each) { return !each.second.empty(); })) {
    return "it follows pointers that are stored in shared memory";
  }
  out.put(static_cast<uint32_t>(kernel.arguments.size()));
  for (cl_uint index = 0; index < kernel.arguments.size(); ++index) {
    const KernelArgument& argument = kernel.arguments[index];
    const auto text = [&](cl_kernel_arg_info key) {
      return argument.addressSpace != 0 ? infoText(driver.clGetKernelArgInfo, handle, index, key)
                                        : "";
    };
    const std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
    const std::string name(asWritten(text(CL_KERNEL_ARG_NAME)));
    if (const char* reason = whyNotSaved(argument, type)) {
      return "its argument " + (name.empty() ? std::to_string(index) : name) + ' ' + reason;
    }
    out.putText(name);
    out.putText(type);
    if (const auto& memory = argument.memory) {
      const GivenArgument& given = argument.given;
      const Whole whole = given.pointer != nullptr
                              ? Whole::of(given.pointer, *memory)
                              : Whole::of(handleIn<cl_mem>(given.bytes.value_or("")));
      out.put(ArgumentKind::kMemory, numberOf(whole, *memory), memory->offset, memory->bytes);
    } else {
      describeValue(out, argument, type);
    }
  }
  return {};
}

}  // namespace clscope::recorder
