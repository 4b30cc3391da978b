// Parses long runs of numbers on all threads.
#include "io/read/numbers.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <string>
#include <vector>

namespace ferry::contour::detail {
namespace {

template <class T>
bool parse_plain(std::string_view word, T& value) {
  const char* end = word.data() + word.size();
  if constexpr (std::is_floating_point_v<T>) {
    // Later releases of fast_float flag an overflow or underflow, but still give inf or 0.
    const auto result = fast_float::from_chars(word.data(), end, value);
    return result.ec != std::errc::invalid_argument && result.ptr == end;
  } else {
    const auto result = std::from_chars(word.data(), end, value);
    return result.ec == std::errc{} && result.ptr == end;
  }
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Whether a sign stands at `at` straight after a number's digits.
bool is_inner_sign(std::string_view word, std::size_t at) {
  return at > 0 && (word[at] == '+' || word[at] == '-') &&
         (is_digit(word[at - 1]) || word[at - 1] == '.');
}

/// Whether the sign at `at` starts an exponent of three digits, for which Fortran drops the letter.
bool is_bare_exponent(std::string_view word, std::size_t at) {
  const std::size_t end = std::min(word.find_first_not_of("0123456789", at + 1), word.size());
  const std::size_t before = word.find_last_not_of("0123456789", at - 1);
  return end == at + 4 && (end == word.size() || is_inner_sign(word, end)) &&
         before != std::string_view::npos && word[before] == '.';
}

/// `word` without a leading plus, a decimal comma, Fortran's ways with an exponent, or the names
/// that Microsoft's C library has for what is not finite.
std::string respelled(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  const std::size_t sign = word.starts_with('-') ? 1 : 0;
  if (const std::string_view rest = word.substr(sign); rest.starts_with("1.#")) {
    if (rest.starts_with("1.#INF")) return join(word.substr(0, sign), "inf");
    if (rest.starts_with("1.#IND") ||
        rest.substr(std::min<std::size_t>(4, rest.size()), 3) == "NAN") {
      return "nan";
    }
  }
  if (const std::size_t at = word.size() - 4;
      word.size() > 4 && is_inner_sign(word, at) && is_bare_exponent(word, at)) {
    return join(word.substr(0, at), 'e', word.substr(at));
  }
  std::string plain(word);
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const bool after_digit = i > 0 && plain[i - 1] >= '.' && plain[i - 1] <= '9';
    if (plain[i] == ',') plain[i] = '.';
    if ((plain[i] == 'D' || plain[i] == 'd') && after_digit) plain[i] = 'e';
  }
  return plain;
}

/// Whether `word` could be a whole number with its thousands set off by `mark`, as in 12,345.
bool looks_grouped(std::string_view word, char mark) {
  if (word[0] == '-' || word[0] == '+') word.remove_prefix(1);
  const std::size_t at = word.find(mark);
  return at >= 1 && at <= 3 && word[0] != '0' && word.size() == at + 4 &&
         word.find_first_not_of("0123456789", at + 1) == std::string_view::npos;
}

/// The evidence on whether the commas in a run of real numbers are decimal commas.
struct commas {
  std::string_view first;
  bool surely_decimal = false;
};

const char* hint_for(std::string_view word) {
  if (word.find("***") != std::string_view::npos) {
    return ", which Fortran writes for a number that is too wide for its format";
  }
  const bool numeric = word.find_first_not_of("0123456789.+-eEdD") == std::string_view::npos;
  return numeric && word.find('.') != word.rfind('.')
             ? ". Numbers have run together: write them with a wider format"
             : "";
}

template <class T>
T parse_unusual(std::string_view word, commas& seen) {
  const std::string plain = respelled(word);
  const bool has_comma = word.find(',') != std::string_view::npos;
  T value{};
  if (parse_plain(plain, value) && word.back() != ',') {
    if (has_comma && seen.first.empty()) seen.first = word;
    seen.surely_decimal |= has_comma && !looks_grouped(word, ',');
    return value;
  }
  if constexpr (std::is_integral_v<T>) {
    // NumPy's savetxt writes whole numbers as 1.000000e+00.
    double real = 0;
    if (!looks_grouped(plain, '.') && parse_plain(plain, real) && std::abs(real) < 0x1p53 &&
        real == std::floor(real) && std::in_range<T>(static_cast<count_t>(real))) {
      return static_cast<T>(real);
    }
  }
  throw bad_number(word.data(), join("expected a number of type ", name_of(type_of<T>()),
                                     ", found ", in_quotes(word), hint_for(word)));
}

struct chunk {
  std::string_view text;
  count_t first = 0;
  count_t count = 0;
  commas seen = {};
};

/// Cuts about `size` bytes off the front of `text`, between words.
std::string_view take_bytes(std::string_view& text, std::size_t size) {
  while (size < text.size() && !is_space(text[size])) ++size;
  const std::string_view front = text.substr(0, size);
  text.remove_prefix(front.size());
  return front;
}

/// Finds chunks that hold the first `count` words of `text`. Where those words end is not known in
/// advance, so each round scans a length of text in proportion to the words still missing.
std::vector<chunk> find_chunks(std::string_view text, count_t count) {
  constexpr std::size_t chunk_bytes = 1 << 17;
  std::vector<chunk> chunks;
  for (count_t found = 0; found < count;) {
    if (text.empty()) {
      throw text_error(text.data(), join("the data ends after ", found, " of ", count, " values"));
    }
    std::string_view window = take_bytes(text, 4 * (count - found) + 256);
    const count_t known = std::ssize(chunks);
    while (!window.empty()) chunks.push_back({take_bytes(window, chunk_bytes)});
    for_each_task(std::ssize(chunks) - known, [&](count_t i) {
      chunks[known + i].count = count_words(chunks[known + i].text);
    });
    for (count_t i = known; i < std::ssize(chunks); ++i) {
      chunks[i].first = found;
      chunks[i].count = std::min(chunks[i].count, count - found);
      found += chunks[i].count;
      if (found == count) chunks.resize(i + 1);
    }
  }
  return chunks;
}

void check_commas(const std::vector<chunk>& chunks, std::string_view all) {
  commas seen;
  for (const chunk& part : chunks) {
    if (seen.first.empty()) seen.first = part.seen.first;
    seen.surely_decimal |= part.seen.surely_decimal;
  }
  if (seen.first.empty()) return;
  if (seen.surely_decimal && all.find('.') == std::string_view::npos) return;
  throw bad_number(seen.first.data(),
                   join("cannot tell what the comma in ", in_quotes(seen.first),
                        " means. Write numbers with a decimal point, and spaces between them"));
}

column take_spaced_numbers(std::string_view& text, count_t count, number_type type) {
  // The words are counted before anything is allocated for them.
  std::vector<chunk> chunks = find_chunks(text, count);
  column result(type, count);
  for_each_task(std::ssize(chunks), [&](count_t i) {
    with_type(type, [&]<class T>(T) {
      std::string_view rest = chunks[i].text;
      for (T& value : result.as<T>().subspan(chunks[i].first, chunks[i].count)) {
        const std::string_view word = take_word(rest);
        if (!parse_plain(word, value)) value = parse_unusual<T>(word, chunks[i].seen);
      }
      chunks[i].text = rest;
    });
  });
  const std::size_t used = chunks.empty() ? 0 : chunks.back().text.data() - text.data();
  check_commas(chunks, text.substr(0, used));
  text.remove_prefix(used);
  return result;
}

/// Appends `word` and a space to `out`, with more spaces if it is several numbers with a decimal
/// point and only signs between them. Returns how many words that makes.
count_t append_apart(std::string& out, std::string_view word) {
  const std::size_t before = out.size();
  count_t count = 0;
  for (std::size_t start = 0, at = 1; at <= word.size(); ++at) {
    if (at < word.size() && (!is_inner_sign(word, at) || is_bare_exponent(word, at))) continue;
    const std::string_view part = word.substr(start, at - start);
    if (part.find('.') == std::string_view::npos || !to_real(part)) {
      out.resize(before);
      (out += word) += ' ';
      return 1;
    }
    (out += part) += ' ';
    start = at;
    ++count;
  }
  return count;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return take_bytes(text, 0);
}

count_t count_words(std::string_view text) {
  count_t count = !text.empty() && !is_space(text[0]) ? 1 : 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    count += static_cast<int>(is_space(text[i - 1])) & static_cast<int>(!is_space(text[i]));
  }
  return count;
}

column take_numbers(std::string_view& text, count_t count, number_type type) {
  try {
    return take_spaced_numbers(text, count, type);
  } catch (const text_error&) {
    std::string_view rest = text;
    std::string spaced;
    std::string_view joined;  // the first word that is numbers with nothing to part them
    count_t found = 0;
    count_t words = 0;
    for (std::string_view word; found < count && !(word = take_word(rest)).empty(); ++words) {
      const count_t parts = append_apart(spaced, word);
      if (parts == 1 && joined.empty() && *hint_for(word) != '\0') joined = word;
      found += parts;
    }
    if (found < count && !joined.empty()) {
      throw bad_number(joined.data(), join("found ", in_quotes(joined), hint_for(joined)));
    }
    if (found == words) throw;
    if (found > count)
      throw text_error(rest.data(), "numbers have run together past the array's end");
    try {
      std::string_view all = spaced;
      column result = take_spaced_numbers(all, count, type);
      text = rest;
      return result;
    } catch (text_error& error) {
      error.at = text.data();
      throw;
    }
  }
}

std::optional<double> to_real(std::string_view word) {
  double value = 0;
  if (word.find(',') != std::string_view::npos || !parse_plain(respelled(word), value)) return {};
  return value;
}

count_t to_count(std::string_view word, std::string_view what, count_t low, count_t high) {
  count_t value = 0;
  if (!parse_plain(respelled(trimmed(word)), value) || value < low || value > high) {
    fail(what, " must be a whole number from ", low, " to ", high, ", but is ",
         word.empty() ? "missing" : in_quotes(word));
  }
  return value;
}

bool is_version_below(std::string_view version, int major, int minor) {
  std::pair<int, int> stated;
  const char* end = version.data() + version.size();
  const char* dot = std::from_chars(version.data(), end, stated.first).ptr;
  if (dot != end) std::from_chars(dot + 1, end, stated.second);
  return stated < std::pair{major, minor};
}

count_t line_at(std::string_view text, count_t offset) {
  const std::string_view before = text.substr(0, std::max<count_t>(offset, 0));
  const count_t feeds = std::count(before.begin(), before.end(), '\n');
  return 1 + (feeds > 0 ? feeds : std::count(before.begin(), before.end(), '\r'));
}

}  // namespace ferry::contour::detail
