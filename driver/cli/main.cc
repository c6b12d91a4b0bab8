#include <hwy/nanobenchmark.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "driver/cli/commands.h"
#include "support/buffer.h"

namespace {

/// A short command spends a third of its time faulting in small pages, so the start of the heap is
/// taken at once, in huge ones. They cost memory only once they are touched.
void take_heap_at_once() {
  constexpr int kHeapStep = 64 << 20;
  constexpr std::size_t kHugePage = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, kHeapStep / 2);
  mallopt(M_TRIM_THRESHOLD, kHeapStep);
  mallopt(M_TOP_PAD, kHeapStep);
  char* const old_end = static_cast<char*>(sbrk(0));
  // Never touched or freed: it grows the heap, and moves all that follows past the first huge
  // boundary.
  [[maybe_unused]] static void* volatile padding = std::malloc(kHugePage);
  qlathe::prefer_huge_pages(old_end, static_cast<char*>(sbrk(0)) - old_end);
}

}  // namespace

/// Highway 1.0's shared library calls this as it is loaded, and spends 3 ms timing the clock for a
/// benchmark harness that qlathe does not use. The loader takes this definition in its place.
std::uint64_t hwy::platform::TimerResolution() { return 1; }

int main(int argc, char** argv) {
  take_heap_at_once();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then reported as a full disk is.
  std::ios::sync_with_stdio(false);
  return qlathe::driver::cli::run_command_line({argv + 1, argv + argc}, std::cout, std::cerr);
}
