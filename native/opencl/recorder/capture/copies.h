#pragma once

#include <span>
#include <string>
#include <vector>

#include "opencl/recorder/recorder.h"

namespace clscope::recorder {

// What a record of the kind kLaunch holds. core/capture/recorder/captured.ts reads these.
enum class Captured : uint8_t { kLaunch, kProgram, kMemory, kCommand, kLastContents, kEnd };

// A whole buffer, image or shared allocation.
struct Whole {
  cl_mem object = nullptr;
  const void* pointer = nullptr;  // Of shared memory.
  bool isUsm = false;
  size_t bytes = 0;
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;

  // A sub-buffer stands for its parent.
  static Whole of(cl_mem object);
  // `rest` is what lies from the pointer on.
  static Whole of(const void* pointer, const Memory& rest);

  [[nodiscard]] const void* key() const { return object != nullptr ? object : pointer; }
  [[nodiscard]] bool isImage() const { return type != CL_MEM_OBJECT_BUFFER; }
  void writeTo(Bytes& out) const;
};

// The folder of the copies, which is made on first use.
const std::string& savedFolder();

// Commands that copy memory straight into mapped files, which outlive the process.
class Copies {
 public:
  Copies(cl_command_queue queue, WaitList waits);
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;
  ~Copies();

  // Gives the file's name. An image is copied whole.
  std::string add(const Whole& memory, size_t offset, size_t bytes);
  // Without this the files stay mapped, since the driver writes them at a time of its own.
  void await();

  // The list that the copies wait for, and then the copies.
  [[nodiscard]] WaitList waitList() const { return events_; }
  // Empty unless a copy failed.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  cl_int enqueue(const Whole& memory, size_t offset, std::span<char> to, cl_event* event) const;
  cl_int readBuffer(cl_mem buffer, size_t offset, std::span<char> to, cl_event* event) const;
  [[nodiscard]] const cl_event* waits() const { return waitCount_ > 0 ? events_.data() : nullptr; }

  cl_command_queue queue_;
  std::vector<cl_event> events_;
  cl_uint waitCount_;
  std::vector<std::span<char>> files_;
  std::string problem_;
};

}  // namespace clscope::recorder
