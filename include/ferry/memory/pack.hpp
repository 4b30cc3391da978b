// Packs nested data into one block, as the views that a kernel sees.
#pragma once

#include <bit>
#include <cstring>
#include <ferry/memory/array.hpp>
#include <ferry/memory/pack_layout.hpp>
#include <ferry/memory/reader.hpp>
#include <ferry/memory/walk.hpp>
#include <new>
#include <type_traits>

namespace ferry::detail {

template <class T>
constexpr bool is_flat_on_host() {
  if constexpr (kind_of<T> != kind::sequence) {
    return false;
  } else if constexpr (is_view<T>) {
    return is_plain<typename rule_of<T>::element> && rule_of<T>::access::host_memory;
  } else {
    return is_plain<typename rule_of<T>::element> && rule_of<T>::contiguous;
  }
}

// A call to memcpy costs more than a short row does. Two copies of a fixed size, which may overlap,
// cover each range of lengths.
inline void copy_few_bytes(std::byte* to, const void* source, std::size_t bytes) {
  const auto* from = static_cast<const std::byte*>(source);
  const auto both_ends = [&](auto size) {
    std::memcpy(to, from, size);
    std::memcpy(to + bytes - size, from + bytes - size, size);
  };
  if (bytes - 16 <= 16) {
    both_ends(index_constant<16>{});
  } else if (bytes - 8 < 8) {
    both_ends(index_constant<8>{});
  } else if (bytes - 4 < 4) {
    both_ends(index_constant<4>{});
  } else if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

// What the blocks of one call to adapt have in common, so that sharing holds across its fields.
template <class Backend>
struct pack_context {
  Backend backend;
  bool shares_arrays;  // those already on the back end
  block_images sources{};
  sharing_table<shared_site> sites{};
  growable<std::shared_ptr<block>> blocks_with_sites{};

  template <class Handle>
  bool can_share(const Handle& x) const {
    if constexpr (std::is_same_v<typename rule_of<Handle>::backend, Backend>) {
      return shares_arrays && rule_of<Handle>::backend_of(x) == backend;
    } else {
      return false;
    }
  }
};

// One job's pass.
template <class Backend>
class packer : public walk_depth {
 public:
  using form = view_form<access_of<Backend>>;

  packer(pack_context<Backend>& context, pack_job& job, pack_target target, int depth)
      : walk_depth(depth),
        context_(context),
        job_(job),
        target_(target),
        source_(context.sources),
        cursor_(job.heap_begin) {}

  void finish() {
    if (!writing()) job_.heap_bytes = cursor_;
  }

  template <class T>
  mapped_t<T, packer> replace(const std::remove_const_t<T>& x) {
    using its = rule_of<T>;
    using result = mapped_t<T, packer>;
    if constexpr (its::kind == kind::leaf) {
      return x;
    } else if constexpr (its::kind == kind::resident) {
      return replace_resident<T>(x);
    } else {
      using element = const_like<T, typename its::element>;
      if constexpr (its::kind == kind::sequence) {
        const auto shape = its::shape(x);
        return result(place_elements<element>(source_.elements(x), element_count(shape)), shape);
      } else if constexpr (its::kind == kind::pointer) {
        if constexpr (its::shared) {
          return result(place_shared<element>(its::target(x), source_.target(x)));
        } else {
          return result(
              place_elements<element>(source_.target(x), its::target(x) != nullptr ? 1 : 0));
        }
      } else {
        const auto entries = source_.entries(x);
        const index_t count = entries.size();
        auto* keys = place_each<const typename its::key>(
            count, [entries](index_t i) -> auto& { return entries.key(i); });
        auto* values = place_each<element>(
            count, [entries](index_t i) -> auto& { return entries.value(i); });
        return result({keys, count}, {values, count});
      }
    }
  }

  // Copies `count` elements, and gives their address on the back end.
  template <class Element, class Iterator>
  mapped_t<Element, packer>* place_elements(Iterator first, index_t count) {
    if constexpr (is_plain<Element> && std::is_pointer_v<Iterator>) {
      return static_cast<mapped_t<Element, packer>*>(
          place_bytes(first, static_cast<std::size_t>(count) * sizeof(Element), alignof(Element)));
    } else {
      return place_each<Element>(count, [first](index_t i) -> decltype(auto) { return first[i]; });
    }
  }

  // The same for elements source(i).
  template <class Element, class Source>
  mapped_t<Element, packer>* place_each(index_t count, const Source& source,
                                        shared_site* site = nullptr) {
    using stored = mapped_t<Element, packer>;
    if (count == 0) return nullptr;
    const auto write = [source](packer& pass, std::size_t offset, index_t first, index_t last) {
      auto* out = pass.writing() ? reinterpret_cast<stored*>(pass.target_.image + offset) : nullptr;
      for (index_t i = first; i < last; ++i) {
        if constexpr (is_flat_on_host<Element>()) {
          i = out != nullptr ? pass.template place_short_rows<true>(out, source, i, last)
                             : pass.template place_short_rows<false>(out, source, i, last);
          if (i == last) break;
        }
        if constexpr (is_large<stored>) {
          room_for<stored> unused;
          transform_into<Element>(out != nullptr ? out + i : unused.data(), pass, source(i));
        } else {
          const stored value = transform<Element>(pass, source(i));
          if (out != nullptr) ::new (out + i) stored(value);
        }
      }
    };
    if (should_delay(count)) {
      const pack_region& region =
          delay(count, sizeof(stored), alignof(stored), task_length(count), write);
      if (site != nullptr) site->region = &region;
      return static_cast<stored*>(on_device(region.begin));
    }
    const std::size_t offset =
        take_heap(static_cast<std::size_t>(count) * sizeof(stored), alignof(stored));
    if (site != nullptr) site->heap_offset = offset;
    const auto inside = deeper();
    write(*this, offset, 0, count);
    return static_cast<stored*>(on_device(offset));
  }

 private:
  static constexpr std::size_t long_array = 4096;  // bytes

  bool writing() const { return target_.image != nullptr; }

  template <class T>
  mapped_t<T, packer> replace_resident(const std::remove_const_t<T>& x) {
    using its = rule_of<T>;
    if constexpr (std::is_same_v<typename its::backend, Backend>) {
      if (context_.can_share(x)) {
        if (!writing()) job_.kept.push_back(its::owner_of(x));
        return std::bit_cast<mapped_t<T, packer>>(its::root_of(x));
      }
    }
    if (!writing()) context_.sources.add_root(its::owner_of(x));
    return replace<const_like<T, typename its::root>>(its::root_of(x));
  }

  std::size_t take_heap(std::size_t bytes, std::size_t alignment) {
    if (alignment > job_.heap_alignment) job_.heap_alignment = alignment;
    const std::size_t offset = (cursor_ + alignment - 1) & ~(alignment - 1);
    cursor_ = offset + bytes;
    return offset;
  }

  void* on_device(std::size_t offset) const {
    return writing() ? target_.device + offset : nullptr;
  }

  // Leaves `count` elements to jobs that call write(packer, offset, first, last).
  template <class Write>
  [[gnu::noinline]] const pack_region& delay(index_t count, std::size_t size, std::size_t alignment,
                                             index_t per_job, const Write& write) {
    if (writing()) return *job_.regions[next_region_++];
    pack_region& region = *job_.new_regions.push_back(std::make_shared<pack_region>());
    job_.regions.push_back(&region);
    region.bytes = static_cast<std::size_t>(count) * size;
    region.alignment = aligned_for_speed(region.bytes, alignment);
    region.jobs.extend(static_cast<std::size_t>(ceil_div(count, per_job)));
    index_t first = 0;
    for (pack_job& job : region.jobs) {
      const index_t last = std::min(first + per_job, count);
      job.region_end = static_cast<std::size_t>(last) * size;
      job.walk = [&context = context_, &region, write, first, last](pack_job& self,
                                                                    pack_target target) {
        packer pass(context, self, target, 1);
        write(pass, region.begin, first, last);
        pass.finish();
      };
      first = last;
    }
    return region;
  }

  // Long arrays start where vector loads and a GPU's memory transactions do.
  static std::size_t aligned_for_speed(std::size_t bytes, std::size_t alignment) {
    return bytes >= long_array && alignment < 128 ? 128 : alignment;
  }

  void* place_bytes(const void* from, std::size_t bytes, std::size_t alignment) {
    constexpr index_t per_job = index_t{1} << 18;
    if (bytes == 0) return nullptr;
    if (bytes > per_job && may_delay()) {
      const auto write = [from](packer& pass, std::size_t offset, index_t first, index_t last) {
        if (!pass.writing()) return;
        std::memcpy(pass.target_.image + offset + first, static_cast<const char*>(from) + first,
                    static_cast<std::size_t>(last - first));
      };
      return on_device(delay(static_cast<index_t>(bytes), 1, alignment, per_job, write).begin);
    }
    const std::size_t offset = take_heap(bytes, aligned_for_speed(bytes, alignment));
    if (writing()) std::memcpy(target_.image + offset, from, bytes);
    return on_device(offset);
  }

  // The inner loop of ragged data, with its state in registers. It stops at a long row, and returns
  // where it stopped.
  template <bool Writing, class View, class Source>
  index_t place_short_rows([[maybe_unused]] View* out, Source source, index_t i, index_t last) {
    using its = rule_of<std::remove_reference_t<decltype(source(i))>>;
    using element = typename View::element_type;
    const pack_target target = target_;
    std::size_t cursor = take_heap(0, alignof(element));
    for (; i < last; ++i) {
      const auto& row = source(i);
      const auto shape = its::shape(row);
      const std::size_t bytes = static_cast<std::size_t>(element_count(shape)) * sizeof(element);
      if (bytes >= long_array) break;
      if constexpr (Writing) {
        if (i + 32 < last) __builtin_prefetch(its::begin(source(i + 32)));
        copy_few_bytes(target.image + cursor, its::begin(row), bytes);
        ::new (out + i)
            View(bytes > 0 ? reinterpret_cast<element*>(target.device + cursor) : nullptr, shape);
      }
      cursor += bytes;
    }
    cursor_ = cursor;
    return i;
  }

  // The first job to reach an object packs it. Claiming it before walking it also ends a cycle.
  template <class Element, class Object>
  mapped_t<Element, packer>* place_shared(const void* identity, Object* object) {
    using stored = mapped_t<Element, packer>;
    if (identity == nullptr) return nullptr;
    if (!writing()) {
      const auto [site, first] =
          context_.sites.claim(identity, sizeof(stored), [] { return shared_site{}; });
      job_.claims.push_back({site, first});
      if (site->address != nullptr) job_.uses_earlier_block = true;
    }
    const pack_claim claim = job_.claims[next_claim_++];
    if (claim.first) {
      place_each<Element>(
          1, [object](index_t) -> auto& { return *object; }, writing() ? nullptr : claim.site);
    }
    return static_cast<stored*>(static_cast<void*>(claim.site->address));
  }

  pack_context<Backend>& context_;
  pack_job& job_;
  pack_target target_;
  reader source_;
  std::size_t cursor_;
  std::size_t next_region_ = 0;
  std::size_t next_claim_ = 0;
};

template <class Backend, class Walk>
pack_job root_job(pack_context<Backend>& context, Walk walk) {
  pack_job job;
  job.walk = [&context, walk](pack_job& self, pack_target target) {
    packer<Backend> pass(context, self, target, 0);
    walk(pass);
    pass.finish();
  };
  return job;
}

// A handle to a new block, whose root view comes from make_root(packer).
template <class Handle, class Backend, class MakeRoot>
Handle pack(pack_context<Backend>& context, const MakeRoot& make_root) {
  typename rule_of<Handle>::root root;
  pack_job first = root_job(context, [&](packer<Backend>& pass) { root = make_root(pass); });
  pack_layout layout(first);
  std::shared_ptr<block> owner = layout.write(context.backend);
  // A pointer to an object in an earlier block has nothing of its own, but must keep that block.
  if (owner == nullptr && first.uses_earlier_block) {
    owner = share(new borrowed_block<Backend>(context.backend, nullptr, 0));
  }
  bool has_sites = false;
  bool uses_earlier_block = false;
  for (const pack_job* job : layout.jobs()) {
    for (const auto& kept : job->kept) owner->keep_alive(kept);
    has_sites = has_sites || !job->claims.empty();
    uses_earlier_block = uses_earlier_block || job->uses_earlier_block;
  }
  if (uses_earlier_block) {
    for (const auto& earlier : context.blocks_with_sites) owner->keep_alive(earlier);
  }
  if (has_sites) context.blocks_with_sites.push_back(owner);
  return rule_of<Handle>::make(context.backend, std::move(owner), root);
}

}  // namespace ferry::detail
