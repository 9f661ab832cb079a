// Holds what cupti.h and driver.h state against the toolkit's own headers.
#include "cuda/cupti.h"

#include <cupti.h>

#include <type_traits>

#include "shared/testing/check.h"

using namespace clscope::cuda;

namespace {

static_assert(offsetof(Call, function) == offsetof(CUpti_CallbackData, functionName));
static_assert(offsetof(Call, arguments) == offsetof(CUpti_CallbackData, functionParams));
static_assert(offsetof(Call, status) == offsetof(CUpti_CallbackData, functionReturnValue));
static_assert(offsetof(Call, context) == offsetof(CUpti_CallbackData, context));
static_assert(offsetof(Call, contextId) == offsetof(CUpti_CallbackData, contextUid));
static_assert(offsetof(Call, correlation) == offsetof(CUpti_CallbackData, correlationId));
static_assert(CUPTI_API_ENTER == 0 && CUPTI_API_EXIT == 1);
static_assert(kNotReady == CUDA_ERROR_NOT_READY && kNonBlockingStream == CU_STREAM_NON_BLOCKING &&
              kUntimedEvent == CU_EVENT_DISABLE_TIMING);

template <typename Record>
Work readBack(Record record, CUpti_ActivityKind kind) {
  record.kind = kind;
  record.start = 1ULL << 60;
  record.end = record.start + 1;
  record.contextId = 3;
  record.streamId = 4;
  record.correlationId = 5;
  record.graphNodeId = (2ULL << 32) + 6;
  const Work work = readWork(&record).value();
  CHECK(work.start == 1ULL << 60 && work.end == work.start + 1);
  CHECK(work.context == 3 && work.stream == 4 && work.correlation == 5 && work.node == 6);
  return work;
}

template <typename Record>
void readsAKernel() {
  Record record{};
  record.name = "k";
  record.gridX = 7;
  record.gridZ = 8;
  record.blockY = 9;
  const Work work = readBack(record, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  CHECK(work.kind == Work::kKernel && work.name == record.name);
  CHECK(work.grid[0] == 7 && work.grid[2] == 8 && work.block[1] == 9);
}

template <typename Record>
void readsACopy(CUpti_ActivityKind kind) {
  Record record{};
  record.bytes = 1ULL << 33;
  record.copyKind = 1;
  record.srcKind = 2;
  record.dstKind = 3;
  const Work work = readBack(record, kind);
  CHECK(work.kind == Work::kCopy && work.bytes == record.bytes);
  CHECK((work.route == std::array<uint8_t, 3>{1, 2, 3}));
}

}  // namespace

int main() {
  readsAKernel<CUpti_ActivityKernel7>();
  readsAKernel<CUpti_ActivityKernel9>();
  readsACopy<CUpti_ActivityMemcpy5>(CUPTI_ACTIVITY_KIND_MEMCPY);
  readsACopy<CUpti_ActivityMemcpyPtoP4>(CUPTI_ACTIVITY_KIND_MEMCPY2);
  CHECK(readBack(CUpti_ActivityMemset4{}, CUPTI_ACTIVITY_KIND_MEMSET).kind == Work::kFill);
  const CUpti_ActivityAPI other{CUPTI_ACTIVITY_KIND_DRIVER, 0, 0, 0, 0, 0, 0, 0};
  CHECK(!readWork(&other));
}
