// What copies of nested data need of a device, for code that is no template.
#pragma once

#include <ferry/backends/bytes/address_walk.hpp>
#include <ferry/backends/bytes/compaction.hpp>
#include <ferry/backends/bytes/peers.hpp>
#include <ferry/core/backend/virtual_tables.hpp>
#include <ferry/memory/blocks/block.hpp>

namespace ferry::detail {

// Another one that a function takes has the same type.
class device_calls {
 public:
  virtual bool equals(const device_calls& other) const = 0;
  virtual bool has_kind_of(const device_calls& other) const = 0;
  virtual bool owns(const block& memory) const = 0;
  virtual virtual_table tables() const = 0;
  virtual std::shared_ptr<block> allocate(std::size_t bytes) const = 0;
  // For Ferry's own tables, which `stats` does not count.
  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;
  virtual bool copy_from(const device_calls& source, void* to, const void* from,
                         std::size_t bytes) const = 0;
  virtual void run(const address_walk& job) const = 0;
  virtual void run(const compaction& job) const = 0;

 protected:
  device_calls() = default;
  device_calls(const device_calls&) = default;
  device_calls& operator=(const device_calls&) = default;
  ~device_calls() = default;
};

template <class Backend>
class calls_on final : public device_calls {
 public:
  explicit calls_on(const Backend& backend) : backend(backend) {}

  Backend backend;

  bool equals(const device_calls& other) const override { return backend == in(other); }
  bool has_kind_of([[maybe_unused]] const device_calls& other) const override {
    if constexpr (is_chosen_at_run_time<Backend>) {
      return driver<Backend>{backend}.erased().kind == driver<Backend>{in(other)}.erased().kind;
    } else {
      return true;
    }
  }
  bool owns(const block& memory) const override {
    const void* const stored = memory.backend_as(&type_key<Backend>);
    return stored != nullptr && *static_cast<const Backend*>(stored) == backend;
  }
  virtual_table tables() const override { return tables_of(backend); }
  std::shared_ptr<block> allocate(std::size_t bytes) const override {
    return new_block(backend, bytes, reach_map::cell_bytes);
  }
  void upload(void* to, const void* from, std::size_t bytes) const override {
    if (bytes > 0) driver<Backend>{backend}.upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const override {
    driver<Backend>{backend}.download(to, from, bytes);
  }
  bool copy_from(const device_calls& source, void* to, const void* from,
                 std::size_t bytes) const override {
    return copy_on_devices(backend, to, in(source), from, bytes);
  }
  void run(const address_walk& job) const override { move_bytes(backend, job); }
  void run(const compaction& job) const override { move_bytes(backend, job); }

 private:
  static const Backend& in(const device_calls& other) {
    return static_cast<const calls_on&>(other).backend;
  }
};

}  // namespace ferry::detail
