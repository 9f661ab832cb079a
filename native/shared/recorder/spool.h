#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <string_view>

#include "records.h"

namespace clscope::recorder {

// One process's records, as a numbered series of mapped files that the reader deletes as it goes.
// A record is safe from SIGKILL as soon as `write` returns. Not thread-safe.
class Spool {
 public:
  static constexpr size_t kSegmentBytes = size_t{1} << 20;
  // With this many segments unread, the writer waits for the reader.
  static constexpr uint32_t kBacklog = 256;

  struct Header {
    uint32_t used;  // Whole records, and this header.
    int32_t error;  // The errno that ended the recording after this segment, or 0.
  };

  // Segments are named `prefix.0`, `prefix.1`… The writer stops once `reader`, unless it is 0, has
  // ended.
  Spool(std::string prefix, pid_t reader);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { close(); }

  void write(RecordKind kind, std::string_view fields);

  // False once a segment could not be made; later records are dropped.
  [[nodiscard]] bool isOpen() const { return !segment_.empty(); }

 private:
  [[nodiscard]] Header& header() const { return *reinterpret_cast<Header*>(segment_.data()); }
  [[nodiscard]] std::string pathOf(uint32_t segment) const;
  [[nodiscard]] bool readerIsGone() const;
  [[nodiscard]] bool awaitReader() const;
  void beginSegment(size_t recordBytes);
  void close();

  std::string prefix_;
  pid_t reader_;
  std::span<char> segment_;
  uint32_t segmentCount_ = 0;
};

}  // namespace clscope::recorder
