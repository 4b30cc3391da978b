// The stand-in's streams and events. Work runs only when something waits for it.
#include <algorithm>
#include <optional>
#include <set>

#include "state.hpp"

struct CUstream_st {};

struct CUevent_st {
  using time = std::optional<std::chrono::steady_clock::time_point>;

  int device;
  bool timed;
  stand_in::place recorded;
  std::shared_ptr<time> reached;
};

namespace stand_in {
namespace {

// A real queue is finite too, and makes the host wait when it is full.
constexpr std::size_t queue_depth = 1024;
constexpr int greatest_priority = -5;

std::set<cudaEvent_t>& events() {
  static auto& all = *new std::set<cudaEvent_t>;
  return all;
}

CUevent_st& event_of(cudaEvent_t handle) {
  if (!events().contains(handle)) violation("an event is used that does not exist");
  return *handle;
}

bool is_reached(const place& goal) { return !goal.in || goal.in->finished >= goal.operations; }

cudaError_t crash_of(int device) { return state().devices[device].crash; }

void add_default_stream_order(stream& target, std::vector<place>& after) {
  const std::shared_ptr<stream>& legacy = state().devices[target.device].legacy_stream;
  if (!legacy) return;
  if (target.blocking) after.push_back(legacy->end());
  if (&target != legacy.get()) return;
  for (const auto& [handle, other] : state().streams) {
    if (other->blocking && other->device == target.device) after.push_back(other->end());
  }
}

}  // namespace

stream& stream_of(cudaStream_t handle) {
  if (handle == nullptr) {
    std::shared_ptr<stream>& legacy = state().devices[current_device()].legacy_stream;
    if (!legacy) {
      legacy = std::make_shared<stream>();
      legacy->device = current_device();
    }
    return *legacy;
  }
  const auto found = state().streams.find(handle);
  if (found == state().streams.end()) violation("a stream is used that does not exist");
  return *found->second;
}

void enqueue(stream& target, std::function<void()> work, std::vector<place> after) {
  add_default_stream_order(target, after);
  target.pending.push_back({std::move(after), std::move(work)});
  if (target.pending.size() > queue_depth) {
    run_until({target.shared_from_this(), target.finished + queue_depth / 2});
  }
}

void wait_until(const place& goal) {
  if (!is_reached(goal)) ++state().waits;
  run_until(goal);
}

void run_until(const place& goal) {
  while (!is_reached(goal)) {
    // What an operation waits for was queued before it, so this cannot come back to it.
    const operation next = std::move(goal.in->pending.front());
    for (const place& earlier : next.after) run_until(earlier);
    if (next.work) {
      map_memory_of(goal.in->device);
      next.work();
    }
    goal.in->pending.pop_front();
    ++goal.in->finished;
  }
}

std::size_t pending_work(cudaStream_t stream) {
  const std::lock_guard lock(state().mutex);
  return stream_of(stream).pending.size();
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  const call frame(__func__);
  *least = 0;
  *greatest = greatest_priority;
  return frame.result();
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* handle, unsigned flags, int priority) {
  const call frame(__func__, call::gets_memory);
  if (frame.refused()) return frame.result();
  const auto made = std::make_shared<stream>();
  made->device = current_device();
  made->priority = std::clamp(priority, greatest_priority, 0);
  made->blocking = flags == cudaStreamDefault;
  *handle = new CUstream_st;
  state().streams.emplace(*handle, made);
  ++state().live.streams;
  return frame.result();
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  const call frame(__func__);
  *priority = stream_of(handle).priority;
  return frame.result();
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  const call frame(__func__);
  if (state().unloading) return frame.result();
  // Its work still runs, after the call has returned: whenever the device next works through the
  // legacy stream, or another stream waits for it.
  stream& ending = stream_of(handle);
  if (!ending.pending.empty()) enqueue(stream_of(nullptr), nullptr, {ending.end()});
  state().streams.erase(handle);
  delete handle;
  --state().live.streams;
  return frame.result();
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  const call frame(__func__);
  if (frame.refused()) return frame.result();
  stream& target = stream_of(handle);
  if (handle == nullptr) enqueue(target, nullptr);
  wait_until(target.end());
  return frame.result(crash_of(target.device));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
  const call frame(__func__);
  if (!frame.refused()) enqueue(stream_of(handle), nullptr, {event_of(event).recorded});
  return frame.result();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const call frame(__func__, call::gets_memory);
  if (frame.refused()) return frame.result();
  *event = new CUevent_st{current_device(), flags != cudaEventDisableTiming, {}, {}};
  events().insert(*event);
  ++state().live.events;
  return frame.result();
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const call frame(__func__);
  if (state().unloading) return frame.result();
  event_of(event);
  events().erase(event);
  delete event;
  --state().live.events;
  return frame.result();
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream_handle) {
  const call frame(__func__);
  if (frame.refused()) return frame.result();
  CUevent_st& event = event_of(handle);
  stream& target = stream_of(stream_handle);
  if (event.device != target.device) return frame.result(cudaErrorInvalidResourceHandle);
  std::function<void()> note_the_time;
  if (event.timed) {
    event.reached = std::make_shared<CUevent_st::time>();
    note_the_time = [time = event.reached] { *time = std::chrono::steady_clock::now(); };
  }
  enqueue(target, note_the_time);
  event.recorded = target.end();
  return frame.result();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const call frame(__func__);
  if (frame.refused()) return frame.result();
  wait_until(event_of(event).recorded);
  return frame.result(crash_of(event->device));
}

// Each poll runs one operation, so that a loop of them ends.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  const call frame(__func__);
  if (frame.refused()) return frame.result();
  const place& goal = event_of(event).recorded;
  if (is_reached(goal)) return frame.result(crash_of(event->device));
  run_until({goal.in, goal.in->finished + 1});
  return frame.result(cudaErrorNotReady);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const call frame(__func__);
  if (frame.refused() || !event_of(start).reached || !event_of(end).reached ||
      start->device != end->device) {
    return frame.result(cudaErrorInvalidResourceHandle);
  }
  if (!*start->reached || !*end->reached) return frame.result(cudaErrorNotReady);
  *milliseconds =
      std::chrono::duration<float, std::milli>(**end->reached - **start->reached).count();
  return frame.result();
}
