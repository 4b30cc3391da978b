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

// Properties of a type, as bits. A rule returns its own from `facts()`, and a type also has those
// of all its parts.
namespace fact {
inline constexpr unsigned owning = 1U << 0;      // a host container that owns its elements
inline constexpr unsigned borrowing = 1U << 1;   // a span
inline constexpr unsigned has_handle = 1U << 2;  // an array, a box or another handle to a block
inline constexpr unsigned viewing = 1U << 3;
inline constexpr unsigned custom = 1U << 4;  // a class with ferry_adapt
inline constexpr unsigned recursive = 1U << 5;
inline constexpr unsigned unsendable = 1U << 6;
// State that a copy must leave alone: a const field, an unlisted field or a comparator.
inline constexpr unsigned private_state = 1U << 7;
inline constexpr unsigned unbuildable = 1U << 8;  // to_host cannot construct one
inline constexpr unsigned read_only = 1U << 9;    // a span or view of const elements

inline constexpr unsigned sharing = 1U << 10;           // a shared_ptr
inline constexpr unsigned loose_pointer = 1U << 11;     // a raw pointer outside any FERRY_CLASS
inline constexpr unsigned has_raw_pointer = 1U << 12;   // a raw pointer anywhere
inline constexpr unsigned has_object_image = 1U << 13;  // a FERRY_CLASS that is not plain, anywhere
// The next two bits count only what is held by value.
inline constexpr unsigned class_inside = 1U << 14;  // a FERRY_CLASS
inline constexpr unsigned class_handle = 1U << 15;  // a handle to an adapted FERRY_CLASS

inline constexpr unsigned has_stand_in_part = 1U << 16;  // a strided part, a list or a hash map
inline constexpr unsigned const_part = 1U << 17;   // a const part in a non-plain product or sum
inline constexpr unsigned overflowing = 1U << 18;  // a list or a hash map, which can fill up
inline constexpr unsigned refused = unsendable | loose_pointer;
// Two parts with any of these bits may refer to the same memory.
inline constexpr unsigned aliasing = borrowing | has_handle | viewing;
}  // namespace fact

// The elements that a range holds at present. A map gives one of these for its keys, and then one
// for its values if it has any.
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
  bool are_values = false;              // a map's values, not its keys
  const void* control_block = nullptr;  // the same for all shared_ptrs that keep one object alive
  // Replaces `data` if the elements are not contiguous. It writes the address of each.
  void (*list)(const void* holder, const void** addresses) = nullptr;
  bool is_temporary =
      false;  // the elements that `list` gives last only while the visitor is called
  // Empties the container. It is set only for an owner of a recursive type. `alone` says that no
  // other owner shares the elements, so emptying destroys them.
  void (*empty)(const void* holder) = nullptr;
  bool alone = true;

  std::size_t bytes() const;
};

struct handle_info {
  const std::shared_ptr<block>* owner;
  const void* backend;
  const void* backend_type;  // the type_key of the back end's type
  std::string (*backend_name)(const void* backend);
  void (*wait)(const void* backend);
  bool holds_one_object;
};

// The callbacks through which type_descriptor::open reports what lies directly inside one object.
class part_visitor {
 public:
  virtual void part(step /*taken*/, const void* /*object*/, const type_descriptor& /*type*/) {}
  virtual void elements(const void* /*holder*/, const element_range& /*range*/) {}
  // Precedes the part of a sum. An empty optional has no part, and gives the index `no_part`.
  virtual void choice(std::size_t /*index*/) {}
  // `root` is the view that the handle owns.
  virtual void handle(const handle_info& /*info*/, const void* root, const type_descriptor& type) {
    part({}, root, type);
  }
  // Reports a container in a class with ferry_adapt, which may be a temporary. If it is a view,
  // return true to say that this call has changed it and that the class is to take the change.
  virtual bool member(const void* object, const type_descriptor& type) {
    return part({}, object, type), false;
  }
  // Follows the calls of `member`, with the bytes of the class's view form.
  virtual void shell(const void* /*bytes*/) {}
  // Reports the address of a raw pointer that has no count.
  virtual void raw_pointer(const void* /*pointer*/) {}
  // Replaces `choice` for an object whose class FERRY_DERIVED does not list.
  virtual void unlisted_class(std::string_view /*base*/, const char* /*real*/) {}
  // Whether a layout is to report the elements of counted fields, which means following pointers.
  virtual bool wants_elements() const { return false; }
  // The cursor through which counted fields read memory. Null means host memory.
  virtual const host_copy_cursor* cursor() const { return nullptr; }
  // Reports a byte that belongs to no part, and yet is known not to be padding.
  virtual void value_byte(const void* /*address*/) {}

 protected:
  ~part_visitor() = default;
};

inline constexpr std::size_t no_part = ~std::size_t{0};

// What is known of a type without an object: its kind, its names and the types inside it.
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
  std::string_view name{};  // the compiler's name for the user's type, not for its mirror
  // The fields, the alternatives, or the key and element; or the type that a proxy stands for.
  std::span<const part_type> parts{};
  std::span<const part_type> shown{};  // the template arguments that `describe` prints
  std::size_t length = 0;              // of a fixed array; the rank of a sequence
  std::size_t stored_size = 0;         // the size of the view form
  bool shared = false;
  bool any_bytes = false;  // the type is plain, and every pattern of bytes is a value
  bool is_empty = false;
  kind_type underlying = opaque;  // of an enum
  bool may_hide_fields = false;   // the type is plain, and may have unlisted fields
  bool is_class = false;          // a FERRY_CLASS that is not plain, in any form
  // What `describe` says of a container that has a stand-in, after its name.
  std::string (*summary)(const void* object) = nullptr;
  // The bytes of a contiguous row of plain elements. A view also sets `on_device`, a cursor's flag.
  std::span<const std::byte> (*row_bytes)(const void* object, bool& on_device) = nullptr;
  bool anywhere = false;           // a view whose type does not say where it points
  const void* original = nullptr;  // a key that all forms of one struct share
  const void* pointee = nullptr;   // pointee_of, for a raw pointer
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
  bool is_wrapper = false;  // the type only wraps its one part
  // Readers of stored data change a view form through these. `choose` gives a sum a zeroed part or
  // none, and `point` points a view at elements.
  void (*choose)(void* object, std::size_t index) = nullptr;
  void (*point)(void* object, void* elements, void* values, const index_t* shape) = nullptr;
};

struct type_descriptor {
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool refers = false;  // the type is not plain
  // Reports the object's parts to the visitor. Null if nothing is known of the inside.
  void (*open)(const void* object, part_visitor& visitor) = nullptr;

  // Set by contents_of and schema_of.
  unsigned facts = 0;
  // Set only by schema_of.
  const type_schema* schema = nullptr;

  // The rest is set only by layout_of.
  bool scalar = false;
  bool dense = false;          // known to have no padding
  bool holds_image = false;    // holds a FERRY_CLASS by value
  bool reaches_image = false;  // holds one at any depth
  // Set for a base class: returns the layout of the object's dynamic type.
  const type_descriptor* (*real_type)(const void* object) = nullptr;
  bool may_be_mutable = false;     // may hold a `mutable` field
  bool may_hide_pointers = false;  // may hold pointers in private members
  // The size and offset of each number inside are multiples of this. 0 means to ask the parts.
  unsigned char grain = 0;
  // Set for an unopened class that may hide pointers. Returns 0 for each byte of padding and 0xff
  // for each other byte, or null if that is not known.
  const unsigned char* (*value_mask)() = nullptr;
  bool interleaved = false;  // a view that also covers elements that are not its own
};

inline std::size_t element_range::bytes() const {
  return static_cast<std::size_t>(count) * element->size;
}

// Every member of a descriptor costs compile time, so each use fills in only what it needs.
enum class descriptor_use { layout, contents, schema };

// Defined in rules/traversals/descriptor.hpp, with a `static constexpr type_descriptor value`.
template <class T, descriptor_use Use>
struct descriptor_for;

template <class T, descriptor_use Use>
constexpr const type_descriptor& descriptor_of() {
  return descriptor_for<std::remove_cv_t<T>, Use>::value;
}

// Describes the bytes of a view form, for the checked back end.
template <class T>
constexpr const type_descriptor& layout_of() {
  return descriptor_of<T, descriptor_use::layout>();
}

// Describes the ranges and handles in any form. It does not open plain types.
template <class T>
constexpr const type_descriptor& contents_of() {
  return descriptor_of<T, descriptor_use::contents>();
}

// Describes every part, plain ones too, with names.
template <class T>
constexpr const type_descriptor& schema_of() {
  return descriptor_of<T, descriptor_use::schema>();
}

}  // namespace ferry::detail
