// mpirun -np 2 patterns BACKEND LAST_STEP SAVE_AS [RESTART_FROM]
#include <mpi.h>

#include <cstdio>
#include <exception>
#include <string>

#include "solver.hpp"

int main(int count, char** arguments) {
  if (count != 4 && count != 5) {
    std::fputs("usage: patterns BACKEND LAST_STEP SAVE_AS [RESTART_FROM]\n", stderr);
    return 2;
  }
  MPI_Init(&count, &arguments);
  try {
    Solver solver(arguments[1], 48);
    if (count == 5) solver.restore(arguments[4]);
    const int first = solver.steps_done();
    for (const int last = std::stoi(arguments[2]); solver.steps_done() < last;) solver.step();
    solver.save(arguments[3]);

    const double total = solver.total_catalyst();
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
      std::printf("steps %d to %d: catalyst %.6f\n", first, solver.steps_done(), total);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "patterns: %s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
