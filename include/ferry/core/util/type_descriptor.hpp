// A type's structure as run-time data. Plain functions read it, so they are compiled once and not
// once for each type. rules/traversals/descriptor.hpp makes it from the rules.
#pragma once

#include <cstddef>
#include <ferry/core/types/index.hpp>
#include <ferry/core/types/path.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

class block;
struct element_kind;
struct host_copy_cursor;
struct type_descriptor;

// Who owns the elements of a range.
enum class holding { owned, borrowed, viewed };

// Bits that a rule may give as its `facts()`. A type has those of all its parts.
namespace fact {
inline constexpr unsigned owning = 1U << 0;      // a host container that owns its elements
inline constexpr unsigned borrowing = 1U << 1;   // a span
inline constexpr unsigned has_handle = 1U << 2;  // a handle
inline constexpr unsigned viewing = 1U << 3;
inline constexpr unsigned custom = 1U << 4;  // a class with ferry_adapt
inline constexpr unsigned recursive = 1U << 5;
inline constexpr unsigned unsendable = 1U << 6;
// Something that a copy must leave alone: a const field, one that is not listed, a comparator.
inline constexpr unsigned private_state = 1U << 7;
inline constexpr unsigned unbuildable = 1U << 8;  // a new one cannot be made from nothing
inline constexpr unsigned read_only = 1U << 9;    // a span or view of const elements

inline constexpr unsigned sharing = 1U << 10;           // a shared_ptr
inline constexpr unsigned loose_pointer = 1U << 11;     // a raw pointer outside any FERRY_CLASS
inline constexpr unsigned has_raw_pointer = 1U << 12;   // a raw pointer anywhere
inline constexpr unsigned has_object_image = 1U << 13;  // a FERRY_CLASS that is not plain, anywhere
// These two only count what is held by value.
inline constexpr unsigned class_inside = 1U << 14;  // a FERRY_CLASS
inline constexpr unsigned class_handle = 1U << 15;  // an adapted one

inline constexpr unsigned standing_in = 1U << 16;  // a strided part, a list or a hash map
inline constexpr unsigned const_part = 1U << 17;   // of a product or sum that is not plain
inline constexpr unsigned overflowing = 1U << 18;  // a list or a hash map
inline constexpr unsigned refused = unsendable | loose_pointer;
// Two such parts may refer to the same memory.
inline constexpr unsigned aliasing = borrowing | has_handle | viewing;
}  // namespace fact

// What a range holds now. A map has two of these: its keys, and then any values.
struct element_range {
  const void* data = nullptr;
  const type_descriptor* element = nullptr;
  index_t count = 1;
  bool read_only = false;
  int rank = 0;                    // 0 for a pointer
  const index_t* shape = nullptr;  // lasts only while the visitor is called
  holding held = holding::viewed;
  bool on_device = false;
  bool shared = false;
  bool are_values = false;
  const void* control_block = nullptr;  // the same for all shared_ptrs that keep one object alive
  // In place of `data` where the elements lie apart: writes the address of each.
  void (*list)(const void* holder, const void** addresses) = nullptr;
  bool is_passing = false;  // the elements that `list` gives last only while the visitor is called
  // Only for an owner of a recursive type. `alone` says that emptying it destroys the elements.
  void (*empty)(const void* holder) = nullptr;
  bool alone = true;

  std::size_t bytes() const;
};

struct handle_info {
  const std::shared_ptr<block>* owner;
  const void* backend;
  const void* backend_type;  // its type_key
  std::string (*backend_name)(const void* backend);
  void (*wait)(const void* backend);
  bool holds_one_object;
};

// Is told what lies directly inside one object.
class part_visitor {
 public:
  virtual void part(step /*taken*/, const void* /*object*/, const type_descriptor& /*type*/) {}
  virtual void elements(const void* /*holder*/, const element_range& /*range*/) {}
  // Before the part of a sum. An empty optional has none, and the index `no_part`.
  virtual void choice(std::size_t /*index*/) {}
  // `root` is the view that the handle owns.
  virtual void handle(const handle_info& /*info*/, const void* root, const type_descriptor& type) {
    part({}, root, type);
  }
  // A container in a class with ferry_adapt. It may be gone when this returns. If it is a view,
  // `true` says that this call has changed it, and that the class is to take it.
  virtual bool member(const void* object, const type_descriptor& type) {
    return part({}, object, type), false;
  }
  // After those: the bytes of the class's view form.
  virtual void shell(const void* /*bytes*/) {}
  // A raw pointer with no count.
  virtual void raw_pointer(const void* /*pointer*/) {}
  // In place of `choice`, for an object whose class FERRY_DERIVED does not list.
  virtual void unlisted_class(std::string_view /*base*/, const char* /*real*/) {}
  // A layout's counts are read only on request, as that follows pointers.
  virtual bool wants_elements() const { return false; }
  // How the counts of pointers read memory. Null for the host's.
  virtual const host_copy_cursor* cursor() const { return nullptr; }
  // A byte that belongs to no part, and yet is known not to be padding.
  virtual void value_byte(const void* /*address*/) {}

 protected:
  ~part_visitor() = default;
};

inline constexpr std::size_t no_part = ~std::size_t{0};

// What can be said of a type with no object at hand.
struct type_schema {
  enum kind_type : unsigned char {
    opaque,
    boolean,
    character,
    signed_number,
    unsigned_number,
    real_number,
    complex_number,
    fields,
    fixed_array,
    optional,
    variant,
    sequence,
    pointer,
    map,
    handle,
    foreign,
    custom,
    raw_pointer,
    refused
  };
  struct part_type {
    std::string_view name;  // of a field
    const type_descriptor& (*type)();
    bool is_const;
  };
  struct field_bytes {
    std::size_t offset;
    std::size_t size;  // 0 for a bit-field
  };

  kind_type kind = opaque;
  std::string_view name{};  // the compiler's, of the user's type behind any mirror
  // Its fields, alternatives, or key and element; or what a proxy stands for.
  std::span<const part_type> parts{};
  std::span<const part_type> shown{};  // the template arguments that `describe` prints
  std::size_t length = 0;              // of a fixed array; the rank of a sequence
  std::size_t stored_size = 0;         // of its view form
  bool shared = false;
  bool any_bytes = false;  // it is plain, and every pattern of bytes is a value
  bool is_empty = false;
  kind_type underlying = opaque;  // of an enum
  bool may_hide_fields = false;   // it is plain, and may have more than are listed
  bool is_class = false;          // a FERRY_CLASS that is not plain, in any form
  // What `describe` says of a container that has a stand-in, after its name.
  std::string (*summary)(const void* object) = nullptr;
  // Of a row of plain elements that lie together. `on_device` is that of a cursor, which a view
  // sets.
  std::span<const std::byte> (*row_bytes)(const void* object, bool& on_device) = nullptr;
  bool anywhere = false;           // a view whose type does not say where it points
  const void* original = nullptr;  // tells a struct from any other, in all its forms
  const void* pointee = nullptr;   // of a raw pointer, as relocation_table takes it
  // The type as an element of an array, and as a single object.
  const element_kind* in_array = nullptr;
  const element_kind* alone = nullptr;
  const char* (*mangled_name)() = nullptr;         // of a struct or an opaque type
  const unsigned char* (*value_mask)() = nullptr;  // of an opaque type, as in type_descriptor
  // The size of the user's struct and the places of its listed fields, or 0 and none.
  std::size_t host_size = 0;
  std::span<const field_bytes> host_fields{};
  bool is_polymorphic = false;
  bool is_assignable = false;
  bool is_wrapper = false;  // its one part is the value
  // These two change a view form: a sum gets a blank part or none, and a range its elements.
  void (*choose)(void* object, std::size_t index) = nullptr;
  void (*point)(void* object, void* elements, void* values, const index_t* shape) = nullptr;
};

struct type_descriptor {
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool refers = false;  // it is not plain
  // Null if nothing is known of the inside.
  void (*open)(const void* object, part_visitor& visitor) = nullptr;

  // Not from layout_of.
  unsigned facts = 0;
  // Only from schema_of.
  const type_schema* schema = nullptr;

  // Only from layout_of.
  bool scalar = false;
  bool dense = false;          // known to have no padding
  bool holds_image = false;    // of a FERRY_CLASS, by value
  bool reaches_image = false;  // at any depth
  // For a base class: the layout of the whole object.
  const type_descriptor* (*real_type)(const void* object) = nullptr;
  bool may_be_mutable = false;  // may hold a `mutable` field
  bool hides = false;           // may hold pointers in private members
  // Each number inside has a multiple of this size, at a multiple of it. 0 if its parts must say.
  unsigned char grain = 0;
  // For a class that `hides` and is not opened: null, or 0 for each byte of padding and else 0xff.
  const unsigned char* (*value_mask)() = nullptr;
  bool interleaved = false;  // its view also covers elements that are not its own
};

inline std::size_t element_range::bytes() const {
  return static_cast<std::size_t>(count) * element->size;
}

// Each costs the compiler time, so a descriptor has only what its use needs.
enum class descriptor_use { layout, contents, schema };

// Has `static constexpr type_descriptor value`.
template <class T, descriptor_use Use>
struct descriptor_for;

template <class T, descriptor_use Use>
constexpr const type_descriptor& descriptor_of() {
  return descriptor_for<std::remove_cv_t<T>, Use>::value;
}

// The bytes of a view form, for the checked back end.
template <class T>
constexpr const type_descriptor& layout_of() {
  return descriptor_of<T, descriptor_use::layout>();
}

// The ranges and handles in any form. It does not open plain types.
template <class T>
constexpr const type_descriptor& contents_of() {
  return descriptor_of<T, descriptor_use::contents>();
}

// Everything, with names.
template <class T>
constexpr const type_descriptor& schema_of() {
  return descriptor_of<T, descriptor_use::schema>();
}

}  // namespace ferry::detail
