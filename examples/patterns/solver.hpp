// Two chemicals that react and diffuse on a square (the Gray-Scott model). Each MPI rank has a
// strip of its columns.
#pragma once

#include <ferry/ferry.hpp>
#include <string>

// The outermost cells are a halo: a neighbour's edge, or the square's fixed border.
struct Strip {
  ferry::matrix<float> food;
  ferry::matrix<float> catalyst;
  float feed = 0.037F;
  float kill = 0.06F;
  int step = 0;
};
FERRY_STRUCT(Strip, food, catalyst, feed, kill, step);

class Solver {
 public:
  Solver(const std::string& backend, int side);

  int steps_done() const { return strip_.step; }
  void step();
  double total_catalyst() const;  // of all ranks

  // Each rank has a file of its own, whose name starts so.
  void save(const std::string& prefix) const;
  void restore(const std::string& prefix);

 private:
  void exchange_halos();
  // These two are in kernels.cpp, the only file that a GPU's compiler must build.
  void react();
  double own_catalyst() const;

  int rank_;
  int ranks_;
  ferry::any_backend backend_;
  ferry::adapted_t<Strip, ferry::any_backend> strip_;
  ferry::adapted_t<Strip, ferry::any_backend> next_;
};
