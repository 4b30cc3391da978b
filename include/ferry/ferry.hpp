// All of Ferry.
#pragma once

// Lower layers first: a compiler prints the chain of includes above each error, and this keeps it
// short.
// clang-format off
#include <ferry/rules/base/refusals.hpp>
#include <ferry/rules/base/search.hpp>
#include <ferry/rules/traversals/zip.hpp>
#include <ferry/memory/blocks/places.hpp>
#include <ferry/memory/view_of/view_of.hpp>
#include <ferry/memory/adapt/adapt.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <ferry/memory/to_host/to_host.hpp>
#include <ferry/memory/copy/copy.hpp>
#include <ferry/containers/lenses.hpp>
#include <ferry/containers/soa/columns.hpp>
#include <ferry/launch/job.hpp>
#include <ferry/launch/inout.hpp>
#include <ferry/launch/checks.hpp>
#include <ferry/launch/binding.hpp>
#include <ferry/launch/launch.hpp>
// clang-format on

#include <ferry/algorithms/compact.hpp>
#include <ferry/algorithms/elementwise.hpp>
#include <ferry/algorithms/histogram.hpp>
#include <ferry/algorithms/launch_reduce.hpp>
#include <ferry/algorithms/layouts.hpp>
#include <ferry/algorithms/reduce.hpp>
#include <ferry/algorithms/reduce_lanes.hpp>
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
#include <ferry/containers/resend.hpp>
#include <ferry/containers/resize.hpp>
#include <ferry/containers/select.hpp>
#include <ferry/containers/soa.hpp>
#include <ferry/containers/soa/make.hpp>
#include <ferry/core/backend/queues.hpp>
#include <ferry/core/compiler/prefetch.hpp>
#include <ferry/core/types/version.hpp>
#include <ferry/kernel/atomics.hpp>
#include <ferry/kernel/fence.hpp>
#include <ferry/kernel/lanes/math.hpp>
#include <ferry/kernel/lanes/memory.hpp>
#include <ferry/kernel/lanes/random.hpp>
#include <ferry/kernel/math.hpp>
#include <ferry/kernel/print.hpp>
#include <ferry/kernel/random.hpp>
#include <ferry/kernel/visit.hpp>
#include <ferry/launch/call.hpp>
#include <ferry/launch/one_group_each.hpp>
#include <ferry/memory/adapt/convert.hpp>
#include <ferry/memory/blocks/page_lock.hpp>
#include <ferry/memory/inspect/describe.hpp>
