// Launches with no OpenMP, which run on Ferry's own threads. The program loads the two libraries
// that its arguments name: one built from pool_library.cpp without OpenMP, and one with it.
#include <dirent.h>
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "../scenarios/expect.hpp"
#include "meeting.hpp"

namespace {

using ferry::index_t;

int threads_alive() {
  DIR* const tasks = opendir("/proc/self/task");
  int count = 0;
  while (const dirent* task = readdir(tasks)) count += task->d_name[0] != '.' ? 1 : 0;
  closedir(tasks);
  return count;
}

// Runs `check` in a forked child, which then exits as any program does.
void in_child(void (*check)()) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    check();
    std::exit(0);
  }
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

template <class F>
bool throws(const F& f) {
  try {
    f();
  } catch (const ferry::error&) {
    return true;
  }
  return false;
}

void count_each_item(index_t items, int launches) {
  std::vector<int> seen(static_cast<std::size_t>(items));
  for (int k = 0; k < launches; ++k) on_threads(items, [&](index_t i) { ++seen.data()[i]; });
  EXPECT(std::count(seen.begin(), seen.end(), launches) == items);
}

void the_default_follows_the_affinity_mask() {
  cpu_set_t cores;
  EXPECT(sched_getaffinity(0, sizeof(cores), &cores) == 0);
  EXPECT(ferry::cpu_threads() == CPU_COUNT(&cores));
  in_child([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    EXPECT(sched_setaffinity(0, sizeof(one), &one) == 0 && ferry::cpu_threads() == 1);
  });
}

void the_count_can_be_set() {
  for (const char* wrong : {"many", "-1", "3x", "99999"}) {
    setenv("FERRY_NUM_THREADS", wrong, 1);
    ferry::set_cpu_threads(0);
    EXPECT(throws(ferry::cpu_threads));
  }
  setenv("FERRY_NUM_THREADS", "3", 1);
  EXPECT(ferry::cpu_threads() == 3 && all_threads_meet());
  EXPECT(throws([] { ferry::set_cpu_threads(-1); }));
  for (const int count : {5, 1, 2, 4}) {
    ferry::set_cpu_threads(count);
    EXPECT(ferry::cpu_threads() == count && all_threads_meet());
    for (const index_t items : {2, 3, 100}) count_each_item(items, 100);
  }
}

void idle_threads_sleep() {
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  EXPECT(std::clock() - before < CLOCKS_PER_SEC / 20 && all_threads_meet());
}

void launches_nest_and_overlap() {
  const int before = threads_alive();
  on_threads(8, [](index_t /*i*/) { count_each_item(50, 20); });
  EXPECT(threads_alive() == before);
  std::vector<std::thread> hosts(3);
  for (std::thread& host : hosts) host = std::thread(count_each_item, 50, 1000);
  for (std::thread& host : hosts) host.join();
}

void a_fault_reaches_the_caller() {
  EXPECT(throws([] { EXPECT(!all_threads_meet([](index_t i) { FERRY_ASSERT(i == 0); })); }));
  EXPECT(all_threads_meet());
}

void launch_for_ever() {
  std::thread([] {
    for (;;) count_each_item(8, 1);
  }).detach();
}

void exit_while_launching() {
  struct last_words {
    ~last_words() { count_each_item(50, 100); }  // NOLINT(bugprone-exception-escape)
  };
  static const last_words at_exit;
  EXPECT(all_threads_meet());
  launch_for_ever();
}

void fork_while_launching() {
  launch_for_ever();
  for (int k = 0; k < 20; ++k) in_child([] { EXPECT(all_threads_meet()); });
}

// The address space has room for only a few more stacks.
void threads_fail_to_start() {
  rlimit space{};
  std::FILE* const sizes = std::fopen("/proc/self/statm", "r");
  EXPECT(std::fscanf(sizes, "%lu", &space.rlim_cur) == 1 && std::fclose(sizes) == 0);
  space.rlim_max = space.rlim_cur = space.rlim_cur * getpagesize() + (30 << 20);
  EXPECT(setrlimit(RLIMIT_AS, &space) == 0);
  ferry::set_cpu_threads(100);
  std::atomic<int> ran{0};
  on_threads(200, [&](index_t /*i*/) { ++ran; });
  EXPECT(ran == 200 && ferry::cpu_threads() == threads_alive() && ferry::cpu_threads() < 100);
}

// Returns how many of the library's items ran inside one of OpenMP's regions.
int meet_in_library(const char* path) {
  void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  EXPECT(library != nullptr);
  const int in_openmp = reinterpret_cast<int (*)()>(dlsym(library, "meet"))();
  EXPECT(dlclose(library) == 0);
  return in_openmp;
}

char** libraries = nullptr;

void a_closed_library_leaves_its_pool_to_the_process() {
  setenv("FERRY_NUM_THREADS", "3", 1);
  EXPECT(meet_in_library(libraries[0]) == 0 && threads_alive() == 3);
  EXPECT(all_threads_meet() && threads_alive() == 3);
}

void openmp_in_one_library_serves_all() {
  ferry::set_cpu_threads(3);
  EXPECT(meet_in_library(libraries[1]) == 3);
  EXPECT(all_threads_meet() && threads_alive() == 3);
}

}  // namespace

// With no arguments, this runs only the cases that ThreadSanitizer can follow.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  alarm(120);
  unsetenv("FERRY_NUM_THREADS");
  libraries = argv + 1;
  if (argc > 2) {
    in_child(a_closed_library_leaves_its_pool_to_the_process);
    in_child(openmp_in_one_library_serves_all);
    in_child(threads_fail_to_start);
  }
  the_default_follows_the_affinity_mask();
  the_count_can_be_set();
  idle_threads_sleep();
  launches_nest_and_overlap();
  a_fault_reaches_the_caller();
  if (argc > 2) in_child(fork_while_launching);
  exit_while_launching();
}
