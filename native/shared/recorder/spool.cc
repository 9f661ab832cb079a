#include "spool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>
#include <utility>

#include "mapped-file.h"

namespace clscope::recorder {
namespace {

using namespace std::chrono_literals;

constexpr auto kReaderPatience = 30s;
// Small, because most processes of a script or a build make few OpenCL calls.
constexpr size_t kFirstSegmentBytes = size_t{64} << 10;

}  // namespace

Spool::Spool(std::string prefix, pid_t reader) : prefix_(std::move(prefix)), reader_(reader) {
  beginSegment(0);
}

void Spool::write(RecordKind kind, std::string_view fields) {
  const auto length = static_cast<uint32_t>(fields.size());
  const size_t bytes = sizeof(kind) + sizeof(length) + length;
  if (isOpen() && header().used + bytes > segment_.size()) beginSegment(bytes);
  if (!isOpen()) return;

  char* record = segment_.data() + header().used;
  std::memcpy(record, &kind, sizeof(kind));
  std::memcpy(record + sizeof(kind), &length, sizeof(length));
  fields.copy(record + sizeof(kind) + sizeof(length), length);
  const auto used = static_cast<uint32_t>(header().used + bytes);
  std::atomic_ref(header().used).store(used, std::memory_order_release);
}

void Spool::close() {
  if (isOpen()) munmap(segment_.data(), segment_.size());
  segment_ = {};
}

std::string Spool::pathOf(uint32_t segment) const {
  return prefix_ + '.' + std::to_string(segment);
}

bool Spool::readerIsGone() const { return reader_ != 0 && kill(reader_, 0) != 0 && errno == ESRCH; }

bool Spool::awaitReader() const {
  const auto deadline = std::chrono::steady_clock::now() + kReaderPatience;
  while (!readerIsGone()) {
    if (segmentCount_ < kBacklog || access(pathOf(segmentCount_ - kBacklog).c_str(), F_OK) != 0) {
      return true;
    }
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  // Nobody else would delete the unread segments.
  uint32_t left = segmentCount_;
  while (left > 0 && unlink(pathOf(left - 1).c_str()) == 0) --left;
  return false;
}

void Spool::beginSegment(size_t recordBytes) {
  const int programErrno = errno;
  const size_t usual = segmentCount_ == 0 ? kFirstSegmentBytes : kSegmentBytes;
  std::span<char> next;
  int error = ETIMEDOUT;
  if (awaitReader()) {
    // The reader takes a segment's name as a sign that the one before it is complete.
    const std::string draft = prefix_ + ".next";
    next = mapNewFile(draft, std::max(usual, sizeof(Header) + recordBytes));
    error = errno;
    if (!next.empty() && std::rename(draft.c_str(), pathOf(segmentCount_++).c_str()) != 0) {
      error = errno;
      munmap(next.data(), next.size());
      next = {};
    }
  }
  if (next.empty() && isOpen()) header().error = error;
  close();
  segment_ = next;
  if (isOpen()) header().used = sizeof(Header);
  errno = programErrno;
}

}  // namespace clscope::recorder
