// Passes the engine's calls on to the queue and to the running launch. They are out of line, so
// that a kernel grows by one call for each access.
#pragma once

#include <ferry/backends/checked/engine/engine.hpp>
#include <ferry/backends/checked/engine/image_checks.hpp>
#include <ferry/backends/checked/engine/queue.hpp>

namespace ferry::detail::checked {

[[gnu::noinline]] FERRY_DETAIL_COMPILED void* allocate(std::size_t bytes, std::size_t alignment) {
  return queue::instance().allocate(bytes, alignment);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void release(void* data, std::size_t bytes) noexcept {
  queue::instance().release(data, bytes);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void upload(void* to, const void* from, std::size_t bytes) {
  queue::instance().upload(to, from, bytes);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void download(void* to, const void* from,
                                                      std::size_t bytes) {
  queue::instance().download(to, from, bytes);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void copy(void* to, const void* from, std::size_t bytes) {
  queue::instance().copy(to, from, bytes);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void wait() { queue::instance().wait(); }
FERRY_DETAIL_COMPILED void add_redzone(void* first, std::size_t bytes, std::string_view skipped) {
  queue::instance().add_redzone(first, bytes, skipped);
}
FERRY_DETAIL_COMPILED image_watch* watch_images(runner& runs, const growable<argument>& arguments,
                                                heap& memory) {
  return new image_checks(runs, arguments, memory);
}
FERRY_DETAIL_COMPILED void forget_freed() { queue::instance().forget_freed(); }

[[gnu::noinline]] FERRY_DETAIL_COMPILED bool captures_point_to_host(const capture_list& captures) {
  return queue::instance().points_to_host(captures);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED queue& open_queue() { return queue::instance(); }

[[gnu::noinline]] FERRY_DETAIL_COMPILED void enqueue(queue& only, launch* work,
                                                     const capture_list& captures) noexcept {
  only.submit(work, captures);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void reach(const void* key, const void* address,
                                                   std::size_t bytes) {
  if (runner* const running = current_runner()) running->read(key, address, bytes);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void reach(const void* key, void* address,
                                                   std::size_t bytes, const type_descriptor& type) {
  if (runner* const running = current_runner()) running->may_write(key, address, bytes, type);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void look_inside(const void* element,
                                                         const type_descriptor& type) {
  if (runner* const running = current_runner()) running->look_inside(element, type);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void fail_index(const void* view, const void* data,
                                                        int dimension, index_t index,
                                                        index_t extent) {
  if (current_runner() == nullptr) raise_host_fault("an index is out of range", view);
  current_runner()->fail(
      {fault::kind::out_of_range, nullptr, view, data, dimension, index, extent});
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void run_items(void (*call)(const void*, index_t),
                                                       const void* context) {
  current_runner()->for_each_item(call, context);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void expect_whole_group() {
  current_runner()->expect_whole_group();
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void expect_running_item(index_t rank) {
  if (current_runner()->rank == rank) return;
  current_runner()->fail({fault::kind::stated,
                          "a per_item value is used by another than its own item, which on a GPU "
                          "cannot reach it. Use local memory, or group_broadcast"});
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED kernel_memory& item_memory() {
  return current_runner()->item_memory;
}

}  // namespace ferry::detail::checked
