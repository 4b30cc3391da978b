// Each rule by which a struct gets its forms.
#include <array>
#include <complex>
#include <span>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace structs_test {
using ferry::index_t;
using namespace ferry_test;
using cpu = ferry::cpu_backend;

struct Base {
  short tag;
};
struct alignas(128) Odd : Base {
  const int fixed;
  unsigned bits : 3;
  float table[2][3];
  FERRY_FN float corner() const { return table[1][2]; }
};
static_assert(std::is_same_v<ferry::view_t<Odd, ferry::checked_backend>, Odd>);

FERRY_KERNEL(use_odd, index_t i, auto& odds, const Odd& one) {
  FERRY_ASSERT(reinterpret_cast<std::size_t>(&odds[i]) % 128 == 0);
  odds[i].bits = static_cast<unsigned>(odds[i].fixed + odds[i].tag + one.corner());
}

TEST(Structs, APlainStructKeepsItsTypeWhateverItsLayout) {
  const Odd one{{1}, 2, 0, {{0, 0, 0}, {0, 0, 3}}};
  on_each_backend([&](auto backend) {
    auto odds = ferry::adapt(backend, std::vector{one, one});
    ferry::launch(use_odd, 2, odds, one);
    EXPECT_EQ(ferry::to_host(odds)[1].bits, 6U);
  });
}

template <class Array, int Dimensions>
struct Image {
  Array pixels;
  float origin[Dimensions];
  std::array<Array, 2> masks;
  FERRY_FN float at(index_t i) const { return pixels[i] + origin[1] + masks[1][i]; }
};
static_assert(std::is_same_v<ferry::adapted_t<Image<std::vector<float>, 2>, cpu>,
                             Image<ferry::array<float, cpu>, 2>>);

FERRY_KERNEL(use_image, index_t i, auto& image) { image.pixels[i] = image.at(i); }

TEST(Structs, AnAggregateTemplateKeepsItsMemberFunctions) {
  std::vector<float> pixels{1, 2};
  std::vector<float> mask{100, 200};
  const Image<std::span<float>, 2> image{pixels, {0, 10}, {mask, mask}};
  on_each_backend([&](auto backend) {
    auto adapted = ferry::adapt(backend, image);
    ferry::launch(use_image, 2, adapted);
    const Image<std::vector<float>, 2> back = ferry::to_host(adapted);
    EXPECT_EQ(back.pixels, (std::vector<float>{111, 212}));
  });
}

struct Derived : Base {
  std::vector<int> rows[2];
  unsigned flag : 1;
  const int limit = 4;
};
FERRY_STRUCT(Derived, limit, rows, flag, tag);

FERRY_KERNEL(use_derived, index_t, auto& x) {
  x.rows[1][0] = x.tag + x.limit;
  x.flag = 1;
  x.tag = 9;
}

TEST(Structs, FerryStructTakesBasesBitFieldsCArraysAndAnyOrder) {
  on_each_backend([](auto backend) {
    auto adapted = ferry::adapt(backend, Derived{{3}, {{}, {0}}, 0, 5});
    ferry::launch(use_derived, 1, ferry::inout(adapted));
    const Derived back = ferry::to_host(adapted);
    EXPECT_EQ(back.rows[1], std::vector{8});
    EXPECT_TRUE(back.flag == 1 && back.tag == 9 && back.limit == 5);

    Derived existing{};
    ferry::copy(existing, adapted);
    EXPECT_TRUE(existing.flag == 1 && existing.rows[1][0] == 8 && existing.limit == 4);
  });
}

struct Swapped {
  std::vector<int> values;
  int offset;
};
FERRY_STRUCT(Swapped, offset, values);

struct Undescribed {
  Swapped inner;
  std::string text;
};

FERRY_KERNEL(use_bindings, index_t i, auto& x) {
  auto& [inner, text] = x;
  auto& [values, offset] = inner;
  values[i] = offset + text[i] - ferry::get<"text">(x)[0];
}

TEST(Structs, StructuredBindingsFollowTheDeclaration) {
  const Swapped inner{{0, 0}, 10};
  const Undescribed x{inner, "ac"};
  on_each_backend([&](auto backend) {
    auto adapted = ferry::adapt(backend, x);
    ferry::launch(use_bindings, 2, adapted);
    const Undescribed back = ferry::to_host(adapted);
    EXPECT_EQ(back.inner.values, (std::vector{10, 12}));
    EXPECT_EQ(back.text, "ac");
  });
}

template <class Array>
class Table {
 public:
  explicit Table(Array values) : values_(std::move(values)) {}
  FERRY_FN int operator()(index_t i) const { return values_[i]; }

  template <class To>
  friend auto ferry_adapt(const To& to, const Table& self) {
    auto values = ferry::adapt(to, self.values_);
    return Table<decltype(values)>(std::move(values));
  }

 private:
  Array values_;
};

struct Holder {
  Table<std::vector<int>> table;
  std::vector<Table<std::vector<int>>> more;
  std::vector<int> out;
};
FERRY_STRUCT(Holder, table, more, out);

FERRY_KERNEL(use_tables, index_t i, auto& x) { x.out[i] = x.table(i) + x.more[1](i); }

TEST(Structs, AClassWithPrivateStateWorksAsAFieldAndAsAnElement) {
  using HostTable = Table<std::vector<int>>;
  on_each_backend([](auto backend) {
    Holder holder{HostTable({1, 2}), {HostTable({}), HostTable({10, 20})}, {0, 0}};
    auto adapted = ferry::adapt(backend, holder);
    ferry::launch(use_tables, 2, ferry::inout(adapted));
    ferry::copy(holder, ferry::clone(adapted));
    EXPECT_EQ(holder.out, (std::vector{11, 22}));
    EXPECT_EQ(ferry::to_host(adapted.table)(1), 2);
    EXPECT_EQ(ferry::to_host(adapted.more)[1](0), 10);
  });
}

#define TEN(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define SIXTY(F, p) TEN(F, p##0) TEN(F, p##1) TEN(F, p##2) TEN(F, p##3) TEN(F, p##4) TEN(F, p##5)
#define MANY(F) SIXTY(F, a) SIXTY(F, b) F(c0) F(c1) F(c2) F(c3) F(c4) F(c5)
#define DECLARE(name) int name;
#define LIST(name) , name
struct Wide {
  MANY(DECLARE)
  std::array<int, 10'000> large;
  std::vector<int> out;
};
struct WideDescribed : Wide {};
FERRY_STRUCT(WideDescribed, out, large MANY(LIST));

FERRY_KERNEL(use_wide, index_t i, auto& named, auto& unnamed) {
  named.out[i] = named.c5 + named.large[9'999] + ferry::get<"b59">(unnamed);
}

TEST(Structs, MayHave128FieldsAndExceedAnyLimitOnParameters) {
  WideDescribed wide{};
  wide.out = {0};
  wide.c5 = 1, wide.large[9'999] = 20, wide.b59 = 300;
  on_each_backend([&](auto backend) {
    auto named = ferry::adapt(backend, wide);
    ferry::launch(use_wide, 1, named, ferry::adapt(backend, static_cast<const Wide&>(wide)));
    EXPECT_EQ(ferry::to_host(named.out)[0], 321);
  });
}

struct Wave {
  std::complex<float> gain;
  ferry::matrix<std::complex<float>> values;
};
FERRY_STRUCT(Wave, gain, values);

FERRY_KERNEL(use_wave, index_t i, auto& wave) {
  wave.values(i, 1) = conj(wave.values(i, 0) * wave.gain) / 2.0F + wave.gain;
}

TEST(Structs, StandardComplexNumbersWorkInKernels) {
  on_each_backend([](auto backend) {
    Wave wave{{0, 1}, ferry::matrix<std::complex<float>>(1, 2)};
    wave.values(0, 0) = {2, 4};
    auto adapted = ferry::adapt(backend, wave);
    ferry::launch(use_wave, 1, adapted);
    EXPECT_EQ(ferry::to_host(adapted).values(0, 1), std::complex<float>(-2, 0));
  });
}

TEST(Complex, AgreesWithTheStandardLibrary) {
  const std::complex<double> w(0.7, -1.9);
  for (const std::complex<double> z :
       {std::complex(1.5, 2.0), {-3.0, 0.25}, {0.0, -1.0}, {-2.0, 0.0}}) {
    const ferry::complex<double> f = z;
    const auto close = [](std::complex<double> a, std::complex<double> b) {
      return std::abs(a - b) <= 1e-13 * (1 + std::abs(b));
    };
    EXPECT_TRUE(close(ferry::complex<double>(w) / f, w / z) && close(1.0 - f, 1.0 - z)) << z;
    EXPECT_TRUE(close(sqrt(f), sqrt(z)) && close(exp(f), exp(z)) && close(log(f), log(z))) << z;
    EXPECT_TRUE(close(pow(f, w), pow(z, w)) && close(pow(f, 2), z * z) && close(log10(f), log10(z)))
        << z;
    EXPECT_TRUE(close(sin(f), sin(z)) && close(cos(f), cos(z)) && close(tan(f), tan(z))) << z;
    EXPECT_TRUE(close(sinh(f), sinh(z)) && close(cosh(f), cosh(z)) && close(tanh(f), tanh(z))) << z;
    EXPECT_DOUBLE_EQ(ferry::arg(f), std::arg(z));
    EXPECT_TRUE(close(ferry::polar(std::abs(z), std::arg(z)), z)) << z;
  }
  EXPECT_EQ(ferry::polar(2.0), ferry::complex(2.0));
  // On the negative real axis, the sign of the zero chooses between pi and -pi.
  EXPECT_EQ(ferry::arg(ferry::complex(-2.0, -0.0)), -ferry::arg(ferry::complex(-2.0, 0.0)));
  EXPECT_EQ(ferry::complex(1e300, 1e300) / ferry::complex(1e300, 1e300), ferry::complex(1.0));
}

}  // namespace structs_test
