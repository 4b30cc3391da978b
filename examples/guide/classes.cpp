// Sends a class with private fields, and calls its member functions in a kernel.
#include <cstdio>
#include <ferry/ferry.hpp>
#include <vector>

class Counter {
 public:
  explicit Counter(int bins) : counts_(bins) {}
  FERRY_FN void add(ferry::index_t bin) { ferry::atomic_add(counts_[bin], 1); }
  FERRY_FN int count(ferry::index_t bin) const { return counts_[bin]; }

 private:
  std::vector<int> counts_;
  FERRY_MEMBERS(Counter, counts_);
};

FERRY_KERNEL(count_parity, ferry::index_t i, Counter& counter) { counter.add(i % 2); }

int main() {
  Counter counter(2);
  ferry::with_backend("auto", [&](auto backend) {
    auto sent = ferry::adapt(backend, counter);
    ferry::launch(count_parity, 7, sent);
    ferry::copy(counter, sent);
  });
  std::printf("%d even, %d odd\n", counter.count(0), counter.count(1));
  return counter.count(0) == 4 && counter.count(1) == 3 ? 0 : 1;
}
