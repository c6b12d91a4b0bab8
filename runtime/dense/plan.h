#pragma once

#include <vector>

#include "runtime/dense/joining.h"
#include "runtime/dense/layers.h"

namespace qlathe::runtime::dense {

/// A tile of this many qubits, and the lines that it was copied from, fit a core's level 2 cache.
constexpr int kTileQubits = 14;
/// Every tile has the lowest qubits, so that it is copied in runs that memory serves at full speed.
constexpr int kRunQubits = 5;

/// One trip through memory: each tile is fetched once, and all the steps are applied to it.
struct Sweep {
  Mask tile = 0;  ///< Holds every target.
  std::vector<Step> steps;
  std::size_t covered = 0;  ///< How many of the planner's operators it stands for.
};

/// Orders operators into few sweeps, and fuses them where that saves arithmetic.
class Planner {
 public:
  /// The qubits outside `occupied` start as 0, and are kept so for as long as that pays.
  Planner(std::vector<Operator> operators, int qubits, Mask occupied, Precision precision);

  std::size_t remaining() const { return operators_.size() - first_; }
  Sweep next();

 private:
  /// Calls `take` with the index of each operator that can be done next and whose targets `fits`
  /// accepts. Stops once no operator that changes a `watched` qubit can follow.
  template <class Fits, class Take>
  void scan(Mask watched, const Fits& fits, const Take& take) const;
  /// The indices of the operators that a sweep on this tile does, and how many are not diagonal.
  std::vector<std::size_t> reached(Mask tile) const;
  int worth(Mask tile) const;
  /// Of the tiles that leave at most `room` qubits occupied.
  Mask best_tile(int room) const;
  Mask choose_tile() const;

  std::vector<Joined> operators_;
  std::size_t first_ = 0;            ///< Those before it are done.
  std::vector<Operator> postponed_;  ///< Diagonals that come before them all.
  int qubits_;
  Mask occupied_;
  Precision precision_;
};

}  // namespace qlathe::runtime::dense
