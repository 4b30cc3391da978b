// The markup of a VTK XML file, and the values of its DataArray elements.
#pragma once

#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "io/read/binary_array.hpp"
#include "io/read/numbers.hpp"
#include "io/read/read.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {

// Names of elements and attributes match in any case.
bool is_named(pugi::xml_node node, std::string_view name);
std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name);
pugi::xml_node child(pugi::xml_node parent, std::string_view name);

/// An attribute's value as it stands, or empty.
std::string_view attribute(pugi::xml_node node, std::string_view name);

/// The type of a DataArray, or nothing if it holds strings or bits.
std::optional<number_type> array_type(pugi::xml_node array);

count_t array_components(pugi::xml_node array);

class xml_document {
 public:
  xml_document(std::string_view bytes, const read_options& options);

  pugi::xml_node root() const { return root_; }

  /// Whether the file states a version below `major`.`minor`, or none.
  bool is_older_than(int major, int minor) const;

  /// The warnings about input that has been skipped so far.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// The first `count` values of a DataArray, as `wanted` or else in their own type.
  column values(pugi::xml_node array, count_t count, std::optional<number_type> wanted = {}) const;

  /// Whether a DataArray has no values.
  bool is_empty(pugi::xml_node array) const;

  /// Calls `work`, and puts the line and the name of `node` in front of any `input_error` that it
  /// throws.
  decltype(auto) at(pugi::xml_node node, const auto& work) const {
    try {
      return work();
    } catch (const bad_number& error) {
      throw bad_number(nullptr, join(place(node, &error), ": ", error.what()));
    } catch (const input_error& error) {
      fail(place(node, &error), ": ", error.what());
    }
  }

 private:
  void parse();
  void read_layout();
  std::string place(pugi::xml_node node, const input_error* error = nullptr) const;
  column decode(pugi::xml_node array, count_t count, number_type type, count_t& found) const;

  struct array_data {
    std::string_view bytes;               // appended data runs on to the end of the last array
    std::optional<binary_layout> layout;  // none for ASCII
    bool appended = false;
  };
  array_data data_of(pugi::xml_node array, std::string& spare) const;

  std::string_view bytes_;
  const read_options& options_;
  std::string markup_;  // all but the appended data, which is not XML; parsed in place
  std::optional<std::string_view> appended_;
  pugi::xml_document tree_;
  pugi::xml_node root_;
  binary_layout layout_;
  std::string unknown_compressor_;
  mutable std::vector<std::string> warnings_;
};

}  // namespace ferry::contour::detail
