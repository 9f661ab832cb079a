// NVTX's header, in a program, opens the library that NVTX_INJECTION64_PATH names, and lets it fill
// in tables of functions. This file states the little of that interface that ranges need.
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "process.h"
#include "settings.h"

namespace clscope::recorder {
namespace {

using Domain = NamedRanges::Domain;
using AnyFunction = void (*)();

constexpr uint32_t kTableOfCallbacks = 1;
constexpr int kPlainModule = 1;
constexpr int kDomainModule = 5;

struct Callbacks {
  size_t bytes;
  int (*slotsOf)(int module, AnyFunction*** slots, unsigned* count);
};

// Of an event's attributes, the message.
struct Event {
  enum Form : int32_t { kNarrow = 1, kWide, kRegistered };

  uint16_t version;
  uint16_t bytes;
  std::array<uint32_t, 7> categoryColourAndPayload;
  Form form;
  const void* message;
};

std::string_view textOf(const char* text) { return text != nullptr ? text : ""; }

// As UTF-8.
std::string textOf(const wchar_t* text) {
  constexpr std::array<uint32_t, 4> kLeads{0x00, 0xc0, 0xe0, 0xf0};
  std::string bytes;
  for (const wchar_t letter : std::wstring_view(text != nullptr ? text : L"")) {
    const auto code = std::bit_cast<uint32_t>(letter);
    int more = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
    bytes += static_cast<char>(kLeads[more] | code >> 6 * more);
    while (more-- > 0) bytes += static_cast<char>(0x80 | (code >> 6 * more & 0x3f));
  }
  return bytes;
}

std::string textOf(const Event* event) {
  if (event == nullptr || event->bytes < sizeof(Event) || event->message == nullptr) return {};
  switch (event->form) {
    case Event::kNarrow:
      return static_cast<const char*>(event->message);
    case Event::kWide:
      return textOf(static_cast<const wchar_t*>(event->message));
    case Event::kRegistered:
      return *static_cast<const std::string*>(event->message);
  }
  return {};
}

template <auto kMethod, typename... Arguments>
auto onRanges(Arguments&&... arguments) {
  Process& process = Process::instance();
  const Lock lock = process.lock();
  return (process.ranges.*kMethod)(std::forward<Arguments>(arguments)...);
}

template <typename Message>
uint64_t beginIn(Domain domain, const Message* message) {
  return onRanges<&NamedRanges::begin>(domain, textOf(message));
}

template <typename Message>
int pushIn(Domain domain, const Message* message) {
  return onRanges<&NamedRanges::push>(domain, textOf(message));
}

void endIn(Domain /*domain*/, uint64_t id) { onRanges<&NamedRanges::end>(id); }
int popIn(Domain domain) { return onRanges<&NamedRanges::pop>(domain); }

template <typename Letter>
Domain createDomain(const Letter* name) {
  return onRanges<&NamedRanges::keep>(textOf(name));
}

template <typename Letter>
const std::string* registerText(Domain /*domain*/, const Letter* text) {
  return createDomain(text);
}

// The same outside any domain.
template <typename Message>
uint64_t begin(const Message* message) {
  return beginIn(nullptr, message);
}

template <typename Message>
int push(const Message* message) {
  return pushIn(nullptr, message);
}

void end(uint64_t id) { endIn(nullptr, id); }
int pop() { return popIn(nullptr); }

struct Slot {
  template <typename Function>
  Slot(unsigned at, Function* given) : index(at), function(reinterpret_cast<AnyFunction>(given)) {}

  unsigned index;
  AnyFunction function;
};

void fill(const Callbacks& callbacks, int module, std::initializer_list<Slot> ours) {
  AnyFunction** slots = nullptr;
  unsigned count = 0;
  if (callbacks.slotsOf(module, &slots, &count) == 0) return;
  for (const auto& [index, function] : ours) {
    if (index < count && slots[index] != nullptr) *slots[index] = function;
  }
}

}  // namespace

// Each module of the program that includes the header calls this once. 0 refuses.
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    const void* (*tableOf)(uint32_t)) {
  const auto* callbacks = static_cast<const Callbacks*>(tableOf(kTableOfCallbacks));
  if (settings().folder.empty() || callbacks == nullptr) return 0;
  fill(*callbacks, kPlainModule,
       {{4, &begin<Event>},
        {5, &begin<char>},
        {6, &begin<wchar_t>},
        {7, &end},
        {8, &push<Event>},
        {9, &push<char>},
        {10, &push<wchar_t>},
        {11, &pop}});
  fill(*callbacks, kDomainModule,
       {{2, &beginIn<Event>},
        {3, &endIn},
        {4, &pushIn<Event>},
        {5, &popIn},
        {10, &registerText<char>},
        {11, &registerText<wchar_t>},
        {12, &createDomain<char>},
        {13, &createDomain<wchar_t>}});
  return 1;
}

}  // namespace clscope::recorder
