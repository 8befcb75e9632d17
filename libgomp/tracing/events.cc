#include "libgomp/tracing/events.h"

#include <cxxabi.h>

#include "libgomp/support/bits.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/shelter.h"
#include "libgomp/support/text.h"
#include "libgomp/tracing/file.h"
#include "libgomp/tracing/identity.h"
#include "libgomp/tracing/modules.h"
#include "libgomp/tracing/totals.h"

namespace ompmem::tracing {
namespace {

// A thread reads the precise clock for its first events in each kernel tick, and then now and then.
struct Pace {
  Milliseconds tick;
  unsigned events;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Pace pace{};

[[gnu::always_inline]] inline bool deserves_clock() {
  constexpr unsigned kSparse = 32;
  constexpr unsigned kStride = 512;
  if (const Milliseconds tick = coarse_now(); tick != pace.tick) {
    pace = {tick, 0};
    file::guard_stores();
  }
  return ++pace.events <= kSparse || pace.events % kStride == 0;
}

void append(const Record& record) {
  if (const uint64_t index = file::reserve(1)) file::store(file::slot(index), record);
}

Record record_of(Type type, const Block& block, uint64_t value, uint8_t flags, uint8_t detail = 0) {
  const auto kind = static_cast<format::Kind>(block.kind.public_kind());
  const auto device = static_cast<int16_t>(block.kind.public_device());
  return {type, kind, detail, flags, device, 0, address_of(block.address), block.size, value};
}

// What a forked child has yet to say that it starts with.
constinit std::atomic<size_t> inherited_bytes{0};

[[gnu::noinline]] void append_context(const void* caller) {
  const KeepErrno keep;
  if (const size_t size = inherited_bytes != 0 ? inherited_bytes.exchange(0) : 0)
    append(record_of(Type::kAcquire, {{}, nullptr, size}, 0, format::kInherited));
  modules::refresh(caller);
  append(record_of(Type::kClock, {}, identity::elapsed(), 0));
}

// The next place in the order, or null if nothing is written.
[[gnu::always_inline]] inline Record* next_slot(const void* caller = nullptr) {
  if (!wants(kFile) || file::has_stopped()) return nullptr;
  if (deserves_clock() || (caller && !modules::has_seen(caller))) append_context(caller);
  const uint64_t index = file::reserve(1);
  if (index == 0) return nullptr;
  // Else the next event's atomic operation would wait for this one's cache line.
  __builtin_prefetch(reinterpret_cast<void*>(address_of(file::slot(index)) + 8 * kCacheLine), 1);
  return file::slot(index);
}

[[gnu::always_inline]] inline void tell(const Record& record, const void* caller) {
  if (wants(kTable)) totals::count_block(record);
  if (Record* slot = next_slot(caller)) file::store(slot, record);
}

// Empty if no trace is wanted. The variable is easily taken for a switch.
std::string_view trace_path() {
  const std::string_view text = environment("OMPMEM_TRACE");
  const std::optional<bool> as_switch = parse_switch_word(text);
  if (as_switch.value_or(false))
    report_error("OMPMEM_TRACE=\"%.*s\" is ignored; set it to a file's name, such as app.trace",
                 OMPMEM_TEXT(text));
  return as_switch ? std::string_view() : text;
}

void finish_outputs(void*) {
  const EntryScope entry;
  if (wants(kFile) && file::is_open()) {
    append_context(nullptr);
    file::close();
  }
  if (wants(kTable)) sheltered([] { totals::print(); });
}

}  // namespace

constinit std::atomic<uint8_t> outputs{kUndecided};

uint8_t decide_outputs() {
  static constinit Once once;
  once.run([] {
    const KeepErrno keep;
    const std::string_view path = trace_path();
    const uint8_t wanted =
        (settings().stats ? kTable : 0) | (!path.empty() && file::choose(path) ? kFile : 0);
    if (wanted != 0) sheltered([] { identity::start(); });
    outputs = wanted;
  });
  return outputs;
}

void allocated(const Block& block, const void* caller, uint8_t flags) {
  tell(record_of(Type::kAllocate, block, address_of(caller), flags), caller);
}

void refused(const MemoryKind& kind, size_t size, Sequel sequel, const void* caller) {
  if (FallbackFollows::is_inside()) sequel = Sequel::kFallback;
  tell(record_of(Type::kRefusal, {kind, nullptr, size}, address_of(caller), 0,
                 static_cast<uint8_t>(sequel)),
       caller);
}

void copied(const Block& host_side, int device, format::Construct construct, uint8_t flags,
            const void* caller, format::Obstacle obstacle) {
  Record record =
      record_of(Type::kCopy, host_side, address_of(caller), flags, static_cast<uint8_t>(construct));
  record.device = static_cast<int16_t>(device);
  record.length = static_cast<uint16_t>(obstacle);
  tell(record, caller);
}

void found_array(const Block& array, format::Storage storage, const void* allocator) {
  tell(record_of(Type::kArray, array, address_of(allocator), 0, static_cast<uint8_t>(storage)),
       allocator                             ? allocator
       : storage == format::Storage::kStatic ? array.address
                                             : nullptr);
}

void noticed(Type type, const void* caller) {
  tell(record_of(type, {}, address_of(caller), 0), caller);
}

void note_activity() {
  totals::note_activity();
  if (wants(kFile) && !file::is_open() && !file::has_stopped()) append_context(nullptr);
}

TentativeFree::TentativeFree(const Block& block, const void* caller, uint8_t flags)
    : record_(record_of(Type::kFree, block, address_of(caller), flags)), slot_(next_slot(caller)) {
  if (wants(kTable)) totals::count_block(record_);
}

void TentativeFree::end(bool happened) {
  if (happened && slot_) file::store(slot_, record_);
  if (!happened && wants(kTable)) totals::undo_free(record_);
}

void Call::begin() {
  if (type_ == Type::kRelease || type_ == Type::kUnpin) slot_ = next_slot();
  began_ = identity::elapsed();
}

void Call::finish(const Block& chunk, Source source, uint8_t flags) {
  const Record record =
      record_of(type_, chunk, identity::elapsed() - began_, flags, static_cast<uint8_t>(source));
  totals::count_call(record);
  if (Record* slot = slot_ ? slot_ : next_slot()) file::store(slot, record);
}

void Call::end_resize(const Block& old, Source source, const void* address, size_t size) {
  if (began_ == 0) return;
  finish(old, source, format::kResized | (address ? 0 : format::kFailed));
  if (address) Call(Type::kAcquire).finish({old.kind, address, size}, source, format::kResized);
}

void guard_module_walk(ForkPhase phase) { modules::on_fork(phase); }

void on_fork(ForkPhase phase) {
  file::on_fork(phase);
  if (phase != ForkPhase::kRepair || !is_on()) return;
  identity::start_in_child();
  inherited_bytes = totals::start_in_child();
  pace = {};
}

// exit() runs a handler that a destructor registers once all destructors are done, unless it is
// registered as this library's.
void finish_at_exit() {
  if (outputs != kUndecided && is_on() && abi::__cxa_atexit(finish_outputs, nullptr, nullptr) != 0)
    finish_outputs(nullptr);
}

}  // namespace ompmem::tracing
