// The share of memory bandwidth that a sweep of the dense simulator reaches, as it takes more
// gates. The yardstick is a loop that negates the same amplitudes in place, on the same threads.
//
//     scripts/build bench_bandwidth && build/bench/bench_bandwidth [QUBITS]
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <limits>

#include "runtime/dense/pages.h"
#include "runtime/dense/sweep.h"
#include "runtime/sparse/amplitude.h"
#include "runtime/sparse/chunks.h"
#include "support/bits.h"

namespace {

using namespace qlathe;
using namespace qlathe::runtime;

template <class Job>
double best_seconds(const Job& job) {
  double best = std::numeric_limits<double>::infinity();
  for (int i = 0; i < 5; ++i) {
    const auto start = std::chrono::steady_clock::now();
    job();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  const int qubits = std::clamp(argc > 1 ? std::atoi(argv[1]) : 25, 20, 32);
  const dense::Pages pages(sizeof(dense::Complex) << qubits);
  const double traffic = 2e-9 * static_cast<double>(pages.bytes());
  auto* const pairs = reinterpret_cast<sparse::Pair*>(pages.data());
  const double stream = best_seconds([&] {
    sparse::for_chunks(power_of_two(qubits), sparse::kChunkLanes,
                       [&](std::size_t begin, std::size_t end) {
                         for (; begin < end; ++begin) pairs[begin] = -pairs[begin];
                       });
  });
  fmt::print("{} qubits; the plain loop reads and writes {:.1f} GB/s\n", qubits, traffic / stream);
  for (const int gates : {1, 3, 6, 9}) {
    std::vector<dense::Operator> operators;
    operators.reserve(gates);
    for (int i = 1; i <= gates; ++i)
      operators.push_back({power_of_two(qubits - i), 0, {0.6, 0.8, 0.8, -0.6}});
    const dense::Sweep sweep =
        dense::Planner(operators, qubits, low_mask(qubits), Precision::Double).next();
    const double seconds = best_seconds(
        [&] { dense::run_sweep(sweep, low_mask(qubits), Precision::Double, pages.data()); });
    fmt::print("a sweep with {} gates on the highest qubits: {:.1f} GB/s, {:.0f}%\n", sweep.covered,
               traffic / seconds, 100 * stream / seconds);
  }
}
