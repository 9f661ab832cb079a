#include "extensions.h"

namespace clscope::recorder {
namespace {

// An image that lies in another object's bytes keeps the pitch that the program gave it.
void describeImage(cl_mem image, cl_mem_object_type type, bool hasParent, Memory& memory) {
  const auto [width, rows, slices] = regionOfImage(image, type);
  const auto query = driver.clGetImageInfo;
  memory.pixelBytes = info<size_t>(query, image, CL_IMAGE_ELEMENT_SIZE);
  memory.isRowArray = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const uint64_t rowBytes = memory.pixelBytes * width;
  const auto pitch = [&](cl_image_info name, uint64_t least) {
    return std::max<uint64_t>(hasParent ? info<size_t>(query, image, name) : 0, least);
  };
  memory.rowPitch = pitch(memory.isRowArray ? CL_IMAGE_SLICE_PITCH : CL_IMAGE_ROW_PITCH, rowBytes);
  memory.slicePitch = pitch(CL_IMAGE_SLICE_PITCH, memory.rowPitch * rows);
  memory.bytes = (slices - 1) * memory.slicePitch + (rows - 1) * memory.rowPitch + rowBytes;
}

cl_mem describeObject(cl_mem handle) {
  if (handle == nullptr) return nullptr;
  const auto query = driver.clGetMemObjectInfo;
  const auto type = info<cl_mem_object_type>(query, handle, CL_MEM_TYPE);
  auto* const parentHandle = info<cl_mem>(query, handle, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto offset = info<size_t>(query, handle, CL_MEM_OFFSET);
  Memory memory{.bytes = info<size_t>(query, handle, CL_MEM_SIZE),
                .flags = info<cl_mem_flags>(query, handle, CL_MEM_FLAGS)};
  const bool isImage = type != CL_MEM_OBJECT_BUFFER;
  const void* hostPointer = (memory.flags & CL_MEM_USE_HOST_PTR) != 0
                                ? info<void*>(query, handle, CL_MEM_HOST_PTR)
                                : nullptr;
  if (isImage) describeImage(handle, type, parentHandle != nullptr, memory);

  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  memory.parent = recorder.memories.objects.find(parentHandle);
  if (const auto& parent = memory.parent) {
    memory.buffer = parent->buffer;
    memory.offset = parent->offset + offset;
    memory.hostAddress = parent->hostAddress;
    if (parent->pixelBytes > 0) {
      memory.bytes = parent->bytes;
      memory.rowPitch = parent->rowPitch;
      memory.slicePitch = parent->slicePitch;
    }
  } else if (const auto shared = recorder.memories.findShared(hostPointer)) {
    memory.buffer = shared->buffer;
    memory.offset = shared->offset;
  } else {
    memory.buffer = recorder.journal.buffer(isImage ? BufferKind::kImage : BufferKind::kBuffer,
                                            memory.bytes, hostPointer != nullptr);
    if (!isImage) memory.hostAddress = addressOf(hostPointer);
  }
  recorder.memories.addObject(handle, std::move(memory));
  return handle;
}

template <auto kFunction, typename... Arguments>
cl_mem create(Arguments... arguments) {
  return describeObject((driver.*kFunction)(arguments...));
}

// Intel's buffers and images with properties have the signatures that OpenCL 3.0 took over.
constexpr std::string_view kIntelBuffer = "clCreateBufferWithPropertiesINTEL";
constexpr std::string_view kIntelImage = "clCreateImageWithPropertiesINTEL";

template <const std::string_view& kName, typename... Arguments>
cl_mem createByExtension(cl_mem (*create)(Arguments...), Arguments... arguments) {
  return recordAllocation(kName, [&] { return describeObject(create(arguments...)); });
}

template <auto... kFunctions>
void hookCreators(OpenClApi& table) {
  (install(table.*kFunctions, create<kFunctions>), ...);
}

cl_int retainObject(cl_mem memory) {
  const cl_int status = driver.clRetainMemObject(memory);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  if (status == CL_SUCCESS) recorder.memories.objects.retain(memory);
  return status;
}

cl_int releaseObject(cl_mem memory) {
  {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    recorder.memories.releaseObject(memory);
  }
  return driver.clReleaseMemObject(memory);
}

template <auto kFunction, typename... Arguments>
cl_sampler createSampler(Arguments... arguments) {
  cl_sampler sampler = (driver.*kFunction)(arguments...);
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  if (sampler != nullptr) recorder.samplers.add(sampler, {});
  return sampler;
}

using Destructor = void(CL_CALLBACK*)(cl_mem, void*);

cl_int setDestructor(cl_mem memory, Destructor function, void* data) {
  if (function == nullptr) return driver.clSetMemObjectDestructorCallback(memory, function, data);
  using Callback = std::pair<Destructor, void*>;
  const auto run = [](cl_mem destroyed, void* given) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(given));
    const InCallback marked;
    callback->first(destroyed, callback->second);
  };
  auto* callback = new Callback(function, data);
  const cl_int status = driver.clSetMemObjectDestructorCallback(memory, run, callback);
  if (status != CL_SUCCESS) delete callback;
  return status;
}

}  // namespace

void hookMemoryObjects(OpenClApi& table) {
  hookCreators<&OpenClApi::clCreateBuffer, &OpenClApi::clCreateBufferWithProperties,
               &OpenClApi::clCreateSubBuffer, &OpenClApi::clCreateImage,
               &OpenClApi::clCreateImageWithProperties, &OpenClApi::clCreateImage2D,
               &OpenClApi::clCreateImage3D, &OpenClApi::clCreateFromGLBuffer,
               &OpenClApi::clCreateFromGLTexture, &OpenClApi::clCreateFromGLTexture2D,
               &OpenClApi::clCreateFromGLTexture3D, &OpenClApi::clCreateFromGLRenderbuffer,
               &OpenClApi::clCreateFromEGLImageKHR>(table);
  install(table.clRetainMemObject, retainObject);
  install(table.clReleaseMemObject, releaseObject);
  install(table.clSetMemObjectDestructorCallback, setDestructor);
  install(table.clCreateSampler, createSampler<&OpenClApi::clCreateSampler>);
  install(table.clCreateSamplerWithProperties,
          createSampler<&OpenClApi::clCreateSamplerWithProperties>);
  install(table.clRetainSampler, retainIn<&OpenClApi::clRetainSampler, &Recorder::samplers>);
  install(table.clReleaseSampler, releaseIn<&OpenClApi::clReleaseSampler, &Recorder::samplers>);
}

void hookMemoryExtensions(Extensions& extensions) {
  using Properties = const cl_bitfield*;
  extensions.add<createByExtension<kIntelBuffer, cl_context, Properties, cl_mem_flags, size_t,
                                   void*, cl_int*>>(kIntelBuffer);
  extensions.add<createByExtension<kIntelImage, cl_context, Properties, cl_mem_flags,
                                   const cl_image_format*, const cl_image_desc*, void*, cl_int*>>(
      kIntelImage);
}

}  // namespace clscope::recorder
