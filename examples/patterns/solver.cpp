// The solver's set-up, halos and checkpoints. The host compiler builds it, whatever the back end.
#include "solver.hpp"

#include <cstdlib>
#include <ferry/interop/hdf5.hpp>
#include <ferry/interop/mpi.hpp>
#include <stdexcept>

namespace {

int ask(int (*question)(MPI_Comm, int*)) {
  int answer = 0;
  question(MPI_COMM_WORLD, &answer);
  return answer;
}

// Food everywhere, and a drop of catalyst in the middle of the square.
Strip first_strip(int side, int rank, int ranks) {
  if (side < ranks) throw std::invalid_argument("each rank needs a column of its own");
  const int first = side * rank / ranks;
  const int width = side * (rank + 1) / ranks - first;
  Strip strip{ferry::matrix<float>(side + 2, width + 2), ferry::matrix<float>(side + 2, width + 2)};
  for (int i = 0; i < side + 2; ++i) {
    for (int j = 0; j < width + 2; ++j) {
      const bool in_drop = std::abs(i - side / 2) + std::abs(first + j - side / 2) < side / 8;
      strip.food(i, j) = in_drop ? 0.5F : 1;
      strip.catalyst(i, j) = in_drop ? 0.25F : 0;
    }
  }
  return strip;
}

std::string file_of(const std::string& prefix, int rank, int ranks) {
  return prefix + "." + std::to_string(rank) + "-of-" + std::to_string(ranks) + ".h5";
}

}  // namespace

Solver::Solver(const std::string& backend, int side)
    : rank_(ask(MPI_Comm_rank)),
      ranks_(ask(MPI_Comm_size)),
      backend_(backend),
      strip_(ferry::adapt(backend_, first_strip(side, rank_, ranks_))),
      next_(ferry::clone(strip_)) {}

void Solver::step() {
  exchange_halos();
  react();
  ++strip_.step;
}

void Solver::exchange_halos() {
  const int left = rank_ > 0 ? rank_ - 1 : MPI_PROC_NULL;
  const int right = rank_ + 1 < ranks_ ? rank_ + 1 : MPI_PROC_NULL;
  for (auto field : {strip_.food, strip_.catalyst}) {
    const ferry::index_t last = field.extent(1) - 1;
    ferry::mpi::send_receive(field.column(1), left, field.column(last), right);
    ferry::mpi::send_receive(field.column(last - 1), right, field.column(0), left);
  }
}

double Solver::total_catalyst() const {
  double total = own_catalyst();
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

void Solver::save(const std::string& prefix) const {
  ferry::hdf5::save(file_of(prefix, rank_, ranks_), strip_);
}

void Solver::restore(const std::string& prefix) {
  ferry::hdf5::load_into(strip_, file_of(prefix, rank_, ranks_));
  // A run may have been stopped after only some ranks had saved.
  int steps[]{strip_.step, -strip_.step};
  MPI_Allreduce(MPI_IN_PLACE, steps, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (steps[0] != -steps[1]) throw std::runtime_error("the ranks' files are of different steps");
}
