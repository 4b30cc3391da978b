// What the stored checkpoint holds. Neither may change: the file pins the first format.
#pragma once

#include <ferry/interop/hdf5.hpp>

#include "interop/samples.hpp"

namespace ferry_test {

enum class Phase : std::int16_t { solid = -1, liquid = 300 };

struct Atom {
  std::array<float, 3> position;
  Phase phase;
  bool operator==(const Atom&) const = default;
};

struct Family {
  int age = 0;
  std::vector<Family> children;
  bool operator==(const Family&) const = default;
};
FERRY_STRUCT(Family, age, children);

struct Pinned {
  Everything one;
  std::vector<Everything> many;
  std::vector<Atom> atoms;
  Family family;
  std::vector<std::shared_ptr<int>> shared;
  std::unique_ptr<double> alone;
};
FERRY_STRUCT(Pinned, one, many, atoms, family, shared, alone);

inline Pinned pinned() {
  Pinned made{everything(1),
              {everything(2), Everything{}},
              {},
              {70, {{40, {{10, {}}}}, {38, {}}}},
              {},
              std::make_unique<double>(0.25)};
  for (int i = 0; i < 20; ++i) {
    const auto x = static_cast<float>(i);
    made.atoms.push_back({{x, -x, 0.5F}, i % 2 == 0 ? Phase::solid : Phase::liquid});
  }
  const auto seven = std::make_shared<int>(7);
  made.shared = {seven, nullptr, std::make_shared<int>(8), seven};
  return made;
}

inline bool is_pinned(const Pinned& x) {
  const Pinned wanted = pinned();
  return x.one == wanted.one && x.many == wanted.many && x.atoms == wanted.atoms &&
         x.family == wanted.family && x.shared.size() == 4 && x.shared[0] == x.shared[3] &&
         *x.shared[0] == 7 && x.shared[1] == nullptr && *x.shared[2] == 8 && *x.alone == 0.25;
}

}  // namespace ferry_test
