// Matches a file's alternatives or derived classes to the program's list, which may have changed.
#pragma once

#include <algorithm>
#include <ferry/interop/hdf5/columns.hpp>
#include <string>
#include <vector>

namespace ferry::detail::checkpoint {

class stored_alternatives {
 public:
  // `lists_all` says that the group has a member for each alternative, used or not.
  stored_alternatives(const column& own, const object& group, bool lists_all)
      : own_(own), group_(group), names_(read_names(group, alternatives_attribute)) {
    count_ = !names_.empty() ? names_.size()
             : lists_all     ? std::max(count_members(group), std::size_t{1}) - 1
                             : own.parts.size();
  }

  std::size_t size() const { return count_; }

  // Returns the index in the program's list of the file's alternative `k`.
  std::size_t find(std::size_t k) const { return names_.empty() ? by_position(k) : by_name(k); }

 private:
  // A class may have moved to another namespace. A type listed twice is matched in order.
  std::size_t by_name(std::size_t k) const {
    std::vector<std::string> own = own_.alternative_names();
    auto earlier = std::count(names_.begin(), names_.begin() + static_cast<index_t>(k), names_[k]);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i] == names_[k] && earlier-- == 0) return i;
    }
    const auto is_namesake = [bare = message::without_namespaces(names_[k])](const std::string& x) {
      return message::without_namespaces(x) == bare;
    };
    if (std::count_if(own.begin(), own.end(), is_namesake) == 1 &&
        std::count_if(names_.begin(), names_.end(), is_namesake) == 1)
      return static_cast<std::size_t>(std::find_if(own.begin(), own.end(), is_namesake) -
                                      own.begin());
    group_.fail({"holds a ", names_[k],
                 ", which its type does not list. If that was renamed, edit the attribute ",
                 alternatives_attribute});
  }

  // For a file with no names. If the list's length has changed, position k is trusted only if the
  // stored fields fit no other alternative.
  std::size_t by_position(std::size_t k) const {
    if (k >= own_.parts.size()) group_.fail({"names an alternative that its type lacks"});
    if (count_ == own_.parts.size()) return k;
    const object member = open_member(group_, join({k}));
    for (const column* other : own_.parts) {
      if (other == own_.parts[k] || !has_fields_of(member, *other)) continue;
      group_.fail({"does not name its ", count_, " classes, and its type now has ",
                   own_.parts.size(), ". List their names in its attribute ",
                   alternatives_attribute, ", or load it with the old list and save it again"});
    }
    return k;
  }

  static bool has_fields_of(const object& member, const column& type) {
    if (type.kind != column::fields || is_dataset(member) ||
        count_members(member) != type.parts.size())
      return false;
    const auto fields = type.schema().parts;
    return std::all_of(fields.begin(), fields.end(), [&](const type_schema::part_type& field) {
      return !field.name.empty() && has_member(member, std::string(field.name));
    });
  }

  const column& own_;
  const object& group_;
  std::vector<std::string> names_;
  std::size_t count_;
};

}  // namespace ferry::detail::checkpoint
