// What the files of the program in this folder share.
#pragma once

#include <ferry/ferry.hpp>
#include <vector>

#define EXPORTED __attribute__((visibility("default")))

using checked_ints = ferry::array<int, ferry::checked_backend>;
using cpu_ints = ferry::array<int, ferry::cpu_backend>;

FERRY_KERNEL(add, ferry::index_t i, auto& a, int amount) { a[i] += amount; }

// plain.cpp
float first_after_plain_init();
cpu_ints counted_once(int size);
int count_plain_backends();

// device.cpp
float first_after_device_init();
void add_in_device_file(checked_ints& a, int amount);

// library.cpp
EXPORTED checked_ints sevens();
EXPORTED void fail_in_library();
EXPORTED int not_zero(int x) noexcept;
