#include "runtime/sparse/chunks.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

namespace qlathe::runtime::sparse {

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) > 1) {
    return tbb::parallel_for(std::size_t{0}, count, task);
  }
  // Starting the scheduler takes longer than many a small simulation.
  for (std::size_t i = 0; i < count; ++i) task(i);
}

}  // namespace qlathe::runtime::sparse
