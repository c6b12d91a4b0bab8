#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"
#include "runtime/bottom_up/subspace.h"
#include "runtime/flat/simulate.h"

namespace qlathe::runtime {

/// Whether it measures or resets.
bool collapses(const ir::Module& module);

/// Works out columns of the entry's block by applying every gate in turn. As many as fit in a small
/// state run as one superposition, and beside the input 0 if the circuit collapses. So a
/// measurement or a reset that learns anything of the input shows as an error in the columns.
class FlatColumns {
 public:
  /// The seed draws the outcomes. Rows from 2^output_qubits up are left out.
  FlatColumns(const ir::Module& module, unsigned output_qubits, std::uint64_t seed,
              std::size_t memory_limit)
      : module_(module), output_qubits_(output_qubits), seed_(seed), memory_limit_(memory_limit) {}

  std::vector<BlockColumn> operator()(std::span<const std::uint64_t> inputs);
  std::size_t runs() const { return runs_; }

 private:
  std::vector<BlockColumn> run_together(std::span<const std::uint64_t> inputs,
                                        std::size_t memory_limit) const;

  const ir::Module& module_;
  unsigned output_qubits_;
  std::uint64_t seed_;
  std::size_t memory_limit_;
  bool needs_anchor_ = collapses(module_);
  std::size_t at_once_ = 4096;
  std::size_t runs_ = 0;
};

}  // namespace qlathe::runtime
