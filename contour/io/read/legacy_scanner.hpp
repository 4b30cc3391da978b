// Scans the words, lines and arrays of a legacy VTK file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/model/column.hpp"

namespace ferry::contour::detail {

class legacy_scanner {
 public:
  explicit legacy_scanner(std::string_view bytes);

  /// Reads up to the word ASCII or BINARY.
  void read_header();

  std::string_view word();

  /// The next word in lower case, which is empty at the end of the file.
  std::string keyword();

  /// Passes over the next word if it is `expected`, in any case.
  bool accept(std::string_view expected);

  /// The next word if the current line has one more.
  std::string_view word_on_line();

  /// The next word, with escapes such as %20 undone.
  std::string name();

  /// Reads numbers that are written as text even in a binary file.
  column text_numbers(count_t count, number_type type);

  /// The array after the current line and any METADATA, or nothing if it holds strings.
  std::optional<column> array(std::string_view type_name, count_t tuples, count_t components,
                              std::optional<number_type> wanted = {});

  /// Passes over the numbers after an array in text, and returns how many there were.
  count_t skip_surplus();

  /// Passes over an array in text that has a bad number. Returns false if it is short as well.
  bool skip_faulty(count_t count);

  /// Moves to the next line that starts a section, and returns whether there is one.
  bool find_section();

  /// Whether the latest binary array has swallowed the start of a section.
  bool overran() const;

  /// The version in the file's header, such as "5.1".
  std::string_view version() const { return version_; }

  bool binary() const { return binary_; }

  /// Where the latest word or the latest bad number stands: a line, or in a binary file a byte.
  std::string place() const;

 private:
  std::string_view line();
  std::string_view take(count_t size);
  column bits(count_t count);
  void skip_strings(count_t count, bool counted);
  void skip_names();
  void skip_metadata();

  std::string_view all_;
  std::string_view rest_;
  std::string_view version_;
  std::string_view latest_;  // the bytes of the latest binary array
  const char* mark_;
  char line_end_ = '\n';
  bool binary_ = false;
};

}  // namespace ferry::contour::detail
