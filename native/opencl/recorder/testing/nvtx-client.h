// The program's side of NVTX, as far as named-ranges.c uses it.
#pragma once

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef uint64_t nvtxRangeId_t;
typedef void* nvtxDomainHandle_t;
typedef struct {
  uint16_t version;
  uint16_t size;
  uint32_t unused[7];
  int32_t messageType;
  struct {
    void* registered;
  } message;
} nvtxEventAttributes_t;

enum { kPlain = 1, kInDomain = 5, kSlotCount = 16 };
static void* functions[kInDomain + 1][kSlotCount];
static void** slots[kInDomain + 1][kSlotCount];

static int slotsOf(int module, void**** table, unsigned* count) {
  for (int i = 1; i < kSlotCount; i++) slots[module][i] = &functions[module][i];
  *table = slots[module];
  *count = kSlotCount;
  return 1;
}

static const void* tableOf(uint32_t id) {
  static const struct {
    size_t bytes;
    __typeof__(slotsOf)* slotsOf;
  } kCallbacks = {sizeof kCallbacks, slotsOf};
  return id == 1 ? &kCallbacks : NULL;
}

__attribute__((constructor)) static void inject(void) {
  void* library = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_LAZY);
  ((int (*)(__typeof__(tableOf)*))dlsym(library, "InitializeInjectionNvtx2"))(tableOf);
}

#define nvtxRangeStartA ((nvtxRangeId_t(*)(const char*))functions[kPlain][5])
#define nvtxRangeEnd ((void (*)(nvtxRangeId_t))functions[kPlain][7])
#define nvtxRangePushA ((int (*)(const char*))functions[kPlain][9])
#define nvtxRangePushW ((int (*)(const wchar_t*))functions[kPlain][10])
#define nvtxRangePop ((int (*)(void))functions[kPlain][11])
#define nvtxDomainRangePushEx ((int (*)(void*, const void*))functions[kInDomain][4])
#define nvtxDomainRangePop ((int (*)(void*))functions[kInDomain][5])
#define nvtxDomainRegisterStringA ((void* (*)(void*, const char*))functions[kInDomain][10])
#define nvtxDomainCreateA ((void* (*)(const char*))functions[kInDomain][12])
