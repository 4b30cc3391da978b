// Seven classes of an expression tree, each of which visits all the others.
#include <ferry/ferry.hpp>
#include <memory>

struct Term {
  virtual ~Term() = default;
  FERRY_FN virtual double at(double x) const = 0;
};

struct Variable final : Term {
  double factor = 1;
  FERRY_FN double at(double x) const override { return factor * x; }
};
FERRY_CLASS(Variable, factor);

#define BINARY(Name, result)                                                        \
  struct Name final : Term {                                                        \
    std::shared_ptr<Term> left, right;                                              \
    FERRY_FN double at(double x) const override {                                   \
      const double a = ferry::visit(left, [&](const auto& t) { return t.at(x); });  \
      const double b = ferry::visit(right, [&](const auto& t) { return t.at(x); }); \
      return result;                                                                \
    }                                                                               \
  };                                                                                \
  FERRY_CLASS(Name, left, right)
BINARY(Sum, a + b);
BINARY(Difference, a - b);
BINARY(Product, (a * b));
BINARY(Quotient, a / b);
BINARY(Least, a < b ? a : b);
BINARY(Most, a < b ? b : a);
FERRY_DERIVED(Term, Variable, Sum, Difference, Product, Quotient, Least, Most);

FERRY_KERNEL(tabulate, ferry::index_t i, const Sum& root, auto& table) {
  table[i] = root.at(static_cast<double>(i));
}

std::vector<double> table_of(const Sum& root, ferry::index_t count) {
  std::vector<double> result;
  ferry::with_backend("auto", [&](auto backend) {
    auto table = ferry::zeros<double>(backend, count);
    ferry::launch(tabulate, count, ferry::adapt(backend, root), table);
    result = ferry::to_host(table);
  });
  return result;
}
