// The entry point of ferry-contour when it is built with MPI. No other file of the tool needs MPI.
#include <unistd.h>

#include <cstdlib>
#include <ferry/interop/mpi.hpp>
#include <iostream>

#include "io/util/signals.hpp"
#include "tool/command/run.hpp"

namespace {

using ferry::contour::detail::rank_report;

/// Without a launcher MPI_Init starts a daemon, which a run of one process has no use for.
bool has_launcher() {
  return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMIX_RANK") != nullptr ||
         std::getenv("PMI_RANK") != nullptr;
}

std::vector<rank_report> exchange(const rank_report& own) {
  try {
    std::vector<rank_report> all = ferry::mpi::gather(own, 0);
    ferry::mpi::broadcast(all, 0);
    return all;
  } catch (const std::exception& error) {
    // The others may be waiting for this rank, and there is no way left to tell them.
    std::cerr << "ferry-contour: " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
    throw;
  }
}

}  // namespace

int main(int argc, char** argv) {
  ferry::contour::detail::rank_group ranks;
  const bool launched = has_launcher();
  if (launched) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.size);
    ranks.exchange = exchange;
  }
  ferry::contour::detail::handle_fatal_signals();
  const int status = ferry::contour::detail::run({argv + 1, argv + argc}, std::cout, std::cerr,
                                                 isatty(STDERR_FILENO) != 0, ranks);
  if (launched) {
    // The launcher ends the job when one rank exits with a failure, so rank 0 must speak first.
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }
  return status;
}
