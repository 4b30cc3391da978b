// The entry points of the checking engine. None is a template, so the engine is compiled once.
#pragma once

#include <cstddef>
#include <ferry/backends/checked/engine/launch.hpp>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/host/fault_catcher.hpp>

namespace ferry::detail::checked {

class queue;

void* allocate(std::size_t bytes, std::size_t alignment);
void release(void* data, std::size_t bytes) noexcept;
void upload(void* to, const void* from, std::size_t bytes);
void download(void* to, const void* from, std::size_t bytes);
void copy(void* to, const void* from, std::size_t bytes);
void wait();
void forget_freed();
void add_redzone(void* first, std::size_t bytes, std::string_view skipped);
image_watch* watch_images(runner& runs, const growable<argument>& arguments, heap& memory);
bool captures_point_to_host(const capture_list& captures);
// Returns the process's one queue. A call from inside a kernel is a fault.
queue& open_queue();
// Takes ownership of `work`.
void enqueue(queue& only, launch* work, const capture_list& captures) noexcept;

// Views report each use through these. Outside a kernel the library itself is handling the view,
// and there is nothing to watch. `key` is the start of the view.
void reach(const void* key, const void* address, std::size_t bytes);
void reach(const void* key, void* address, std::size_t bytes, const type_descriptor& type);
void look_inside(const void* element, const type_descriptor& type);
[[noreturn]] void fail_index(const void* view, const void* data, int dimension, index_t index,
                             index_t extent);

// Only a running group calls these.
void run_items(void (*call)(const void*, index_t), const void* context);
void expect_whole_group();
void expect_running_item(index_t rank);
kernel_memory& item_memory();

}  // namespace ferry::detail::checked

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/backends/checked/engine/engine_impl.hpp>
#endif
