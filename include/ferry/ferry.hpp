// All of Ferry.
#pragma once

// Lower layers first: a compiler prints the chain of includes above each error, and this keeps it
// short.
// clang-format off
#include <ferry/adapt/refusals.hpp>
#include <ferry/adapt/search.hpp>
#include <ferry/adapt/zip.hpp>
#include <ferry/memory/places.hpp>
#include <ferry/memory/view_of.hpp>
#include <ferry/memory/adapt.hpp>
#include <ferry/memory/create.hpp>
#include <ferry/memory/to_host.hpp>
#include <ferry/memory/copy.hpp>
#include <ferry/containers/lenses.hpp>
#include <ferry/containers/soa/columns.hpp>
#include <ferry/kernel/job.hpp>
#include <ferry/kernel/inout.hpp>
#include <ferry/kernel/launch_checks.hpp>
#include <ferry/kernel/binding.hpp>
#include <ferry/kernel/launch.hpp>
// clang-format on

#include <ferry/algorithms/compact.hpp>
#include <ferry/algorithms/elementwise.hpp>
#include <ferry/algorithms/histogram.hpp>
#include <ferry/algorithms/launch_reduce.hpp>
#include <ferry/algorithms/layouts.hpp>
#include <ferry/algorithms/reduce.hpp>
#include <ferry/algorithms/scan.hpp>
#include <ferry/algorithms/scatter.hpp>
#include <ferry/algorithms/sort.hpp>
#include <ferry/algorithms/sort_rows.hpp>
#include <ferry/backends/any/backend.hpp>
#include <ferry/backends/choose.hpp>
#include <ferry/backends/devices.hpp>
#include <ferry/containers/box.hpp>
#include <ferry/containers/hash_map.hpp>
#include <ferry/containers/list.hpp>
#include <ferry/containers/record.hpp>
#include <ferry/containers/resize.hpp>
#include <ferry/containers/select.hpp>
#include <ferry/containers/soa.hpp>
#include <ferry/containers/soa/make.hpp>
#include <ferry/core/prefetch.hpp>
#include <ferry/core/queues.hpp>
#include <ferry/kernel/atomics.hpp>
#include <ferry/kernel/math.hpp>
#include <ferry/kernel/print.hpp>
#include <ferry/kernel/random.hpp>
#include <ferry/kernel/visit.hpp>
#include <ferry/memory/convert.hpp>
#include <ferry/memory/describe.hpp>
#include <ferry/memory/page_lock.hpp>
