#include "spool.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>

#include "shared/testing/check.h"

namespace {

using clscope::recorder::RecordKind;
using clscope::recorder::Spool;

constexpr size_t kFrameBytes = 5;

Spool::Header headerOf(const std::string& path) {
  Spool::Header header{};
  CHECK(std::ifstream(path).read(reinterpret_cast<char*>(&header), sizeof header).good());
  return header;
}

template <typename Work>
pid_t inChild(Work work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK(status == 0 || WTERMSIG(status) == SIGKILL);
  return child;
}

void keepsRecordsThroughSigkill(const std::string& prefix) {
  inChild([&] {
    Spool spool(prefix, getppid());
    spool.write(RecordKind::kNotice, "abc");
    raise(SIGKILL);
  });
  CHECK(headerOf(prefix + ".0").used == sizeof(Spool::Header) + kFrameBytes + 3);
}

void givesALargeRecordASegmentOfItsOwn(const std::string& prefix) {
  const std::string large(3 * Spool::kSegmentBytes, 'x');
  Spool spool(prefix, getpid());
  spool.write(RecordKind::kLaunch, large);
  spool.write(RecordKind::kNotice, "a");
  CHECK(headerOf(prefix + ".1").used == sizeof(Spool::Header) + kFrameBytes + large.size());
  CHECK(headerOf(prefix + ".2").used == sizeof(Spool::Header) + kFrameBytes + 1);
}

void stopsWhenThereIsNoRoom(const std::string& prefix) {
  inChild([&] {
    const rlimit limit{Spool::kSegmentBytes / 2, Spool::kSegmentBytes / 2};
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    Spool spool(prefix, getppid());
    errno = EDOM;
    for (int i = 0; i < 100'000; ++i) spool.write(RecordKind::kNotice, "0123456789");
    CHECK(!spool.isOpen());
    CHECK(errno == EDOM);
  });
  CHECK(headerOf(prefix + ".0").error == EFBIG);
}

void clearsUpWhenTheReaderIsGone(const std::string& prefix) {
  const pid_t reader = fork();
  if (reader == 0) pause();
  Spool spool(prefix, reader);
  const std::string record(Spool::kSegmentBytes / 2, 'x');
  for (int i = 0; i < 3; ++i) spool.write(RecordKind::kLaunch, record);
  CHECK(spool.isOpen());
  CHECK(kill(reader, SIGKILL) == 0 && waitpid(reader, nullptr, 0) == reader);
  spool.write(RecordKind::kLaunch, record);
  CHECK(!spool.isOpen());
  CHECK(!std::filesystem::exists(prefix + ".0") && !std::filesystem::exists(prefix + ".3"));
}

}  // namespace

int main() {
  std::string folder = std::filesystem::temp_directory_path() / "clscope-spool-XXXXXX";
  CHECK(mkdtemp(folder.data()) != nullptr);
  keepsRecordsThroughSigkill(folder + "/killed");
  givesALargeRecordASegmentOfItsOwn(folder + "/large");
  stopsWhenThereIsNoRoom(folder + "/full");
  clearsUpWhenTheReaderIsGone(folder + "/unread");
  std::filesystem::remove_all(folder);
}
