// Parses the markup with pugixml and finds each array's data.
#include "io/read/xml_document.hpp"

#include <algorithm>
#include <bit>

#include "io/read/numbers.hpp"

namespace ferry::contour::detail {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool same_name(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a == b || lower_case(a) == lower_case(b));
}

std::string keyword(pugi::xml_node node, std::string_view name) {
  return lower_case(trimmed(attribute(node, name)));
}

/// Where the first tag of that name starts, outside comments.
std::size_t find_tag(std::string_view bytes, std::string_view name) {
  for (std::size_t at = bytes.find('<'); at != nowhere; at = bytes.find('<', at + 1)) {
    if (same_name(bytes.substr(at + 1, name.size()), name)) return at;
    if (bytes.substr(at, 4) == "<!--" && (at = bytes.find("-->", at)) == nowhere) break;
  }
  return nowhere;
}

/// Where the tag that closes the file starts.
std::size_t find_last_tag(std::string_view bytes) {
  std::size_t at = bytes.rfind("</");
  while (at != nowhere && !same_name(bytes.substr(at + 2, 7), "VTKFile")) {
    at = at == 0 ? nowhere : bytes.rfind("</", at - 1);
  }
  return at;
}

/// An element's own text. Comments and child elements may split it, and `joined` then holds it.
std::string_view text_of(pugi::xml_node node, std::string& joined) {
  std::vector<std::string_view> parts;
  for (const pugi::xml_node part : node.children()) {
    if (part.type() == pugi::node_pcdata || part.type() == pugi::node_cdata) {
      parts.push_back(trimmed(part.value()));
    }
  }
  if (parts.size() == 1) return parts[0];
  for (const std::string_view part : parts) (joined += part) += ' ';
  return joined;
}

}  // namespace

bool is_named(pugi::xml_node node, std::string_view name) { return same_name(node.name(), name); }

std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node node : parent.children()) {
    if (is_named(node, name)) found.push_back(node);
  }
  return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return is_named(node, name); });
}

std::string_view attribute(pugi::xml_node node, std::string_view name) {
  return node.find_attribute([&](auto each) { return same_name(each.name(), name); }).value();
}

std::optional<number_type> array_type(pugi::xml_node array) {
  const std::string name = keyword(array, "type");
  if (name == "string" || name == "bit") return {};
  for (int i = 0; i <= static_cast<int>(number_type::float64); ++i) {
    if (same_name(name, name_of(static_cast<number_type>(i)))) return static_cast<number_type>(i);
  }
  fail("expected a type such as Float32 or Int64, found ", in_quotes(attribute(array, "type")));
}

count_t array_components(pugi::xml_node array) {
  const std::string_view text = trimmed(attribute(array, "NumberOfComponents"));
  return text.empty() ? 1 : to_count(text, "NumberOfComponents", 1, max_components);
}

std::string xml_type_of(std::string_view bytes) {
  if (!trimmed(bytes).starts_with('<')) return {};
  const std::size_t start = find_tag(bytes, "VTKFile");
  const std::size_t end = start == nowhere ? nowhere : bytes.find('>', start);
  if (end == nowhere) return {};
  pugi::xml_document tag;
  tag.load_buffer(bytes.data() + start,
                  end + 1 - start);  // the unclosed tag is parsed all the same
  return keyword(tag.document_element(), "type");
}

bool xml_document::is_older_than(int major, int minor) const {
  return is_version_below(trimmed(attribute(root_, "version")), major, minor);
}

xml_document::xml_document(std::string_view bytes, const read_options& options)
    : bytes_(bytes), options_(options) {
  parse();
  root_ = child(tree_, "VTKFile");
  if (!root_) {
    fail("not a VTK file: the root element is ", in_quotes(tree_.document_element().name()),
         ", not VTKFile");
  }
  at(root_, [&] { read_layout(); });
}

void xml_document::parse() {
  const std::size_t end = find_last_tag(bytes_);
  if (const std::size_t last = end == nowhere ? nowhere : bytes_.find('>', end); last != nowhere) {
    const std::string_view after = trimmed(bytes_.substr(last + 1));
    if (!after.empty() && !after.starts_with("<!--")) {
      warnings_.push_back(join("ignored what follows the data: ", in_quotes(after)));
    }
    bytes_ = bytes_.substr(0, last + 1);
  }
  const std::size_t tag = find_tag(bytes_, "AppendedData");
  const std::size_t tag_end = tag == nowhere ? nowhere : bytes_.find('>', tag);
  if (tag_end == nowhere || bytes_[tag_end - 1] == '/') {
    markup_ = bytes_;
    if (options_.done_with) options_.done_with(bytes_);
  } else {
    if (end == nowhere || end < tag_end) {
      fail("the file is cut short: it ends at byte ", bytes_.size(), ", inside AppendedData");
    }
    std::string_view data = bytes_.substr(tag_end + 1, end - tag_end - 1);
    data = data.substr(0, data.rfind("</"));
    appended_ = data.substr(std::min(data.find('_'), data.size() - 1) + 1);
    markup_ = join(bytes_.substr(0, tag_end), "/>", bytes_.substr(end));
  }
  const pugi::xml_parse_result result = tree_.load_buffer_inplace(
      markup_.data(), markup_.size(), pugi::parse_escapes | pugi::parse_cdata, pugi::encoding_utf8);
  if (result) return;
  const bool at_end = result.offset + 2 >= std::ssize(markup_) && !appended_;
  fail("line ", line_at(bytes_, result.offset), ": ",
       at_end ? "the file is cut short" : "bad XML: " + lower_case(result.description()));
}

void xml_document::read_layout() {
  const std::string order = keyword(root_, "byte_order");
  if (!order.empty() && order != "littleendian" && order != "bigendian") {
    fail("byte_order must be LittleEndian or BigEndian, but is ", in_quotes(order));
  }
  layout_.swap = (order == "bigendian") != (std::endian::native == std::endian::big);

  const std::string header = keyword(root_, "header_type");
  if (header == "uint64" || header == "int64") {
    layout_.header = number_type::uint64;
  } else if (!header.empty() && header != "uint32" && header != "int32") {
    fail("header_type must be UInt32 or UInt64, but is ", in_quotes(header));
  }

  const std::string compressor = keyword(root_, "compressor");
  if (compressor == "vtkzlibdatacompressor") {
    layout_.codec = compression::zlib;
  } else if (compressor == "vtklz4datacompressor") {
    layout_.codec = compression::lz4;
  } else if (compressor == "vtklzmadatacompressor") {
    layout_.codec = compression::lzma;
  } else if (!compressor.empty()) {
    unknown_compressor_ = attribute(root_, "compressor");  // which matters only to binary data
  }
  layout_.base64 = keyword(child(root_, "AppendedData"), "encoding") != "raw";
}

std::string xml_document::place(pugi::xml_node node, const input_error* error) const {
  count_t offset = node.offset_debug();
  if (const auto* spot = dynamic_cast<const text_error*>(error)) {
    const char* begin = markup_.data();
    if (!std::less{}(spot->at, begin) && std::less{}(spot->at, begin + markup_.size())) {
      offset = spot->at - begin;
    }
  }
  const std::string_view name = attribute(node, "Name");
  return join("line ", line_at(bytes_, offset), ", ", node.name(), name.empty() ? "" : " ",
              name.empty() ? "" : in_quotes(name));
}

xml_document::array_data xml_document::data_of(pugi::xml_node array, std::string& spare) const {
  const std::string format = keyword(array, "format");
  std::string_view text = text_of(array, spare);
  if (format == "ascii" || format.empty()) return {text, {}};
  if (!unknown_compressor_.empty()) fail("unknown compressor ", in_quotes(unknown_compressor_));
  if (format == "appended" || format == "append") {
    if (!appended_) fail("its data is appended, but the file has no AppendedData");
    const count_t offset =
        to_count(attribute(array, "offset"), "offset", 0, std::numeric_limits<count_t>::max());
    if (offset > std::ssize(*appended_)) {
      fail("its offset ", offset, " lies beyond the ", appended_->size(), " appended bytes");
    }
    return {appended_->substr(offset), layout_, true};
  }
  if (format != "binary") {
    fail("format must be ascii, binary or appended, but is ", in_quotes(format));
  }
  if (count_words(text) > 1) {
    spare = std::string(text);
    std::erase_if(spare, is_space);
    text = spare;
  }
  binary_layout inline_layout = layout_;
  inline_layout.base64 = true;
  return {trimmed(text), inline_layout};
}

bool xml_document::is_empty(pugi::xml_node array) const {
  return at(array, [&] {
    std::string spare;
    const array_data data = data_of(array, spare);
    return trimmed(data.bytes).empty() || (data.layout && is_empty_array(data.bytes, *data.layout));
  });
}

column xml_document::values(pugi::xml_node array, count_t count,
                            std::optional<number_type> wanted) const {
  return at(array, [&] {
    const std::optional<number_type> stored = array_type(array);
    if (!stored) fail("the type must be numeric, but is ", in_quotes(attribute(array, "type")));
    count_t found = count;
    column result = decode(array, count, wanted.value_or(*stored), found);
    // Finding a line takes a pass over the file, so only the first few are named.
    if (found > count && warnings_.size() < 20)
      warnings_.push_back(surplus_text(place(array), found, count));
    return result;
  });
}

column xml_document::decode(pugi::xml_node array, count_t count, number_type type,
                            count_t& found) const {
  std::string spare;
  const array_data data = data_of(array, spare);
  std::string_view rest = data.bytes;
  if (!data.layout) {
    column result = take_numbers(rest, count, type);
    found = count + count_words(rest);
    return result;
  }
  column result = take_binary_array(rest, *data.layout, count, *array_type(array), type, found);
  if (data.appended && options_.done_with) {
    options_.done_with(data.bytes.substr(0, data.bytes.size() - rest.size()));
  }
  return result;
}

}  // namespace ferry::contour::detail
