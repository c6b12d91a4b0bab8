#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

#include "support/interrupt.h"

namespace qlathe {

/// Calls `work(i)` for each i below `count`, on all threads. Whatever the threads do, the fault
/// that is thrown is that of the least i. All are under the caller's InterruptWatch.
template <class Work>
void for_each_index(std::size_t count, const Work& work) {
  std::vector<std::exception_ptr> faults(count);
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  InterruptWatch* const watch = InterruptWatch::current();
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t /*turn*/) {
    if (failed) return;
    const std::size_t i = next++;
    try {
      const BorrowedWatch same(watch);
      tbb::this_task_arena::isolate([&] { work(i); });
    } catch (...) {
      faults[i] = std::current_exception();
      failed = true;
    }
  });
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace qlathe
