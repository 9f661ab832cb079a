#include "hooks.h"

namespace clscope::recorder {
namespace {

void describeImage(cl_mem image, cl_mem_object_type type, Memory& memory) {
  const auto [width, rows, slices] = regionOfImage(image, type);
  memory.pixelBytes = info<size_t>(driver.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
  memory.rowPitch = memory.pixelBytes * width;
  memory.slicePitch = memory.rowPitch * rows;
  memory.bytes = memory.slicePitch * slices;
}

void describeObject(cl_mem handle) {
  const auto query = driver.clGetMemObjectInfo;
  const auto type = info<cl_mem_object_type>(query, handle, CL_MEM_TYPE);
  auto* const parentHandle = info<cl_mem>(query, handle, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto offset = info<size_t>(query, handle, CL_MEM_OFFSET);
  const void* hostPointer = info<void*>(query, handle, CL_MEM_HOST_PTR);
  Memory memory{.bytes = info<size_t>(query, handle, CL_MEM_SIZE),
                .flags = info<cl_mem_flags>(query, handle, CL_MEM_FLAGS)};
  const bool isImage = type != CL_MEM_OBJECT_BUFFER;
  if (isImage) describeImage(handle, type, memory);

  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  if (const Memory* parent = recorder.memories.objects.find(parentHandle)) {
    memory.buffer = parent->buffer;
    memory.offset = parent->offset + offset;
  } else if (const auto svm = recorder.memories.findSvm(hostPointer)) {
    memory.buffer = svm->buffer;
    memory.offset = svm->offset;
  } else {
    memory.buffer =
        recorder.journal.buffer(isImage ? BufferKind::kImage : BufferKind::kBuffer, memory.bytes);
  }
  recorder.memories.objects.add(handle, memory);
}

template <auto kFunction, typename... Arguments>
cl_mem create(Arguments... arguments) {
  cl_mem memory = (driver.*kFunction)(arguments...);
  if (memory != nullptr) describeObject(memory);
  return memory;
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

void* allocateSvm(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  void* pointer = driver.clSVMAlloc(context, flags, bytes, alignment);
  if (pointer == nullptr) return nullptr;
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  const uint32_t buffer = recorder.journal.buffer(BufferKind::kSvm, bytes);
  recorder.memories.addSvm(pointer, {.buffer = buffer, .bytes = bytes, .flags = flags});
  return pointer;
}

void freeSvm(cl_context context, void* pointer) {
  {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    recorder.memories.removeSvm(pointer);
  }
  driver.clSVMFree(context, pointer);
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
  install(table.clSVMAlloc, allocateSvm);
  install(table.clSVMFree, freeSvm);
}

}  // namespace clscope::recorder
