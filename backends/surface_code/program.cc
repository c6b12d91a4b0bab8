#include "backends/surface_code/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "backends/lowered.h"
#include "backends/surface_code/programs.h"
#include "backends/surface_code/routines.h"
#include "backends/surface_code/spares.h"
#include "backends/surface_code/stretch_writer.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/parallel.h"

namespace qlathe::backends::surface_code {
namespace {

using ir::OpCode;

/// A call or loop of up to so many gates is written out, so that it overlaps its neighbours. A job
/// gets the first size that adds no more than its spare gates to what the last would write.
struct Inlining {
  double size;
  double spare_gates;
};
constexpr double kSpareGates = 2'000'000;
constexpr std::array<Inlining, 6> kInlinings{{{20'000, 400'000},
                                              {6000, 400'000},
                                              {2000, kSpareGates},
                                              {1000, kSpareGates},
                                              {400, kSpareGates},
                                              {150, 0}}};
constexpr double kTinySize = 30;
constexpr double kMaxFlatSize = 100'000;
/// A program takes in no more circuits once it has this many gates.
constexpr std::size_t kFullProgram = 4'000'000;

constexpr std::uint64_t kGatesBetweenInterrupts = 4096;

constexpr Datum kEarlierDatum{Outcome::Earlier};

/// Circuits that become one program.
struct Family {
  struct Member {
    CircuitRuns circuit;
    std::uint32_t entry;
  };
  Routines routines;
  std::vector<Member> members;
  bool flat = false;
};

class ProgramWriter {
 public:
  ProgramWriter(const Routines& routines, Program& program, Cnots cnots, double inline_size)
      : routines_(routines),
        program_(program),
        cnots_(cnots),
        writer_(program.qubits, cnots, program.logic),
        inline_size_(inline_size),
        first_scratch_(routines.first_scratch()),
        blocks_(routines.count()),
        zero_(writer_.constant({})) {}

  /// Returns its block.
  std::uint32_t write(std::uint32_t entry) { return function_block(entry, {}); }

 private:
  using Patches = std::vector<std::uint32_t>;
  using Swaps = std::vector<std::array<std::uint32_t, 2>>;
  struct Frame {
    const Routine* routine;
    const ir::Function* function;
    const ir::Body* body;
    Patches patches;
    std::uint32_t next_patch;
    std::vector<Datum> variables;
  };

  Frame enter(std::uint32_t number, Patches patches, std::uint32_t next_patch) {
    const ir::Function& function = *routines_[number].function;
    for (std::size_t i = patches.size(), n = function.qubit_count(); i < n; ++i) {
      patches.push_back(next_patch++);
    }
    live_ = std::max(live_, next_patch);
    return {&routines_[number], &function,  function.body(),
            std::move(patches), next_patch, std::vector(function.variables.size(), zero_)};
  }

  void end_stretch(const Frame& frame) {
    std::vector<Operation> operations = writer_.finish();
    const std::uint32_t live = std::max(std::exchange(live_, 0), frame.next_patch);
    if (operations.empty()) return;
    parts_.push_back({false, static_cast<std::uint32_t>(program_.stretches.size())});
    program_.stretches.push_back({frame.function->name, std::move(operations), live});
  }

  /// Writes [begin, end) this many times over as a new block. The stretch before must have ended.
  std::uint32_t block(Frame& frame, std::size_t begin, std::size_t end, std::uint64_t copies) {
    std::vector<Part> outer = std::exchange(parts_, {});
    for (; copies > 0; --copies) walk(frame, begin, end);
    end_stretch(frame);
    program_.blocks.push_back(std::exchange(parts_, std::move(outer)));
    return program_.blocks.size() - 1;
  }

  std::uint32_t function_block(std::uint32_t number, const Patches& patches) {
    std::map<Patches, std::uint32_t>& known = blocks_[number];
    if (const auto found = known.find(patches); found != known.end()) return found->second;
    Frame frame = enter(number, patches, first_scratch_[number]);
    std::fill_n(frame.variables.begin(), frame.function->parameter_count, kEarlierDatum);
    const std::uint32_t written = block(frame, 0, frame.body->ops.size(), 1);
    for (const ir::Variable result : frame.function->results) {
      if (program_.logic) program_.logic->results.push_back(frame.variables[index(result)].value);
    }
    return known[patches] = written;
  }

  /// The nearest list of patches that the routine has a block for, if the swaps that lead there
  /// take very little of its time. Otherwise its own.
  Patches patches_to_run_on(std::uint32_t number, const Patches& own) const {
    constexpr double kGatesForASwap = 2000;
    constexpr double kSwapsInAPause = 10;
    if (blocks_[number].contains(own)) return own;
    const Patches* nearest = &own;
    double most = routines_[number].size / std::min(inline_size_, kGatesForASwap) - kSwapsInAPause;
    for (const auto& [patches, written] : blocks_[number]) {
      if (most < 1) break;
      double moved = 0;
      for (std::size_t i = 0; i < own.size(); ++i) moved += own[i] != patches[i];
      if (moved > most) continue;
      most = moved - 1;
      nearest = &patches;
    }
    return *nearest;
  }

  /// Those that bring the qubit on each patch of `from` to the same place in `to`.
  static Swaps swaps_between(Patches from, const Patches& to) {
    std::unordered_map<std::uint32_t, std::size_t> astray;
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (from[i] != to[i]) astray[from[i]] = i;
    }
    Swaps swaps;
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (from[i] == to[i]) continue;
      swaps.push_back({from[i], to[i]});
      astray.erase(from[i]);
      if (const auto displaced = astray.extract(to[i])) {
        from[displaced.mapped()] = from[i];
        astray[from[i]] = displaced.mapped();
      }
    }
    return swaps;
  }

  void swap_patches(std::uint32_t first, std::uint32_t second) {
    for (int i = 0; i < 3; ++i) {
      writer_.controlled({first, Basis::Z}, {second, Basis::X});
      std::swap(first, second);
    }
    live_ = std::max({live_, first + 1, second + 1});
  }

  void call_block(const Frame& frame, std::uint32_t number, const Patches& own) {
    const Patches patches = patches_to_run_on(number, own);
    Swaps swaps = swaps_between(own, patches);
    for (const auto [first, second] : swaps) swap_patches(first, second);
    end_stretch(frame);
    const Part part{true, function_block(number, patches)};
    parts_.push_back(part);
    std::ranges::reverse(swaps);
    for (const auto [first, second] : swaps) swap_patches(first, second);
  }

  Datum datum_of(const Frame& frame, ir::ExprId id) {
    const ir::Expr& expr = frame.body->expression(id);
    if (expr.kind == ir::ExprKind::Variable) return frame.variables[index(expr.variable())];
    const unsigned arity = info(expr.kind).arity;
    if (arity == 0) return writer_.constant(expr);
    const Datum left = datum_of(frame, expr.operands[0]);
    return writer_.compute(expr.kind, left, arity == 2 ? datum_of(frame, expr.operands[1]) : zero_,
                           expr.constant);
  }

  /// Under a condition, the variable may also keep its old value.
  void set(Frame& frame, ir::Variable variable, Datum value) {
    using enum ir::ExprKind;
    Datum& held = frame.variables[index(variable)];
    if (guard_) {
      if (frame.function->variables[index(variable)].type == ir::Type::Real) program_.logic.reset();
      const Datum change = writer_.compute(Times, *guard_, writer_.compute(Xor, held, value));
      value = {change.outcome, writer_.compute(Xor, {{}, held.value}, change).value};
    }
    held = value;
  }

  void walk(Frame& frame, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (++walked_ % kGatesBetweenInterrupts == 0) allow_interrupt();
      const ir::Op& op = frame.body->ops[i];
      if (opens_block(op.code)) {
        const std::size_t close = frame.body->block_end(i);
        if (has_condition(op.code)) {
          branch(frame, i, close);
        } else {
          loop(frame, i, close);
        }
        i = close;
      } else if (op.code == OpCode::Call) {
        call(frame, frame.body->call(op), i + 1 < end ? frame.body->ops[i + 1] : ir::Op{});
      } else {
        gate(frame, op);
      }
    }
  }

  void gate(Frame& frame, const ir::Op& op) {
    const auto patch = [&](unsigned i) { return frame.patches[op.fields[i]]; };
    switch (op.code) {
      case OpCode::X:
      case OpCode::Y:
      case OpCode::Z:
        if (op.code != OpCode::Z) writer_.pauli({patch(0), Basis::X});
        if (op.code != OpCode::X) writer_.pauli({patch(0), Basis::Z});
        return;
      case OpCode::H: return writer_.hadamard(patch(0));
      case OpCode::T: return writer_.phase(patch(0), 1);
      case OpCode::S: return writer_.phase(patch(0), 2);
      case OpCode::Sdg: return writer_.phase(patch(0), 6);
      case OpCode::Tdg: return writer_.phase(patch(0), 7);
      case OpCode::CX: return writer_.controlled({patch(0), Basis::Z}, {patch(1), Basis::X});
      case OpCode::CZ: return writer_.controlled({patch(0), Basis::Z}, {patch(1), Basis::Z});
      case OpCode::Swap: return swap_patches(patch(0), patch(1));
      case OpCode::Measure: return set(frame, op.variable(), writer_.measure(patch(0)));
      case OpCode::Reset: return writer_.reset(patch(0));
      case OpCode::Assign: return set(frame, op.variable(), datum_of(frame, op.expression()));
      default: return;
    }
  }

  void branch(Frame& frame, std::size_t opener, std::size_t close) {
    const ir::Op& op = frame.body->ops[opener];
    if (op.code == OpCode::While) program_.logic.reset();
    Datum condition = writer_.compute(ir::ExprKind::Less, zero_, datum_of(frame, op.expression()));
    const std::optional<Datum> outer = guard_;
    if (outer) condition = writer_.compute(ir::ExprKind::And, *outer, condition);
    guard_ = condition;
    if (routines_.size(*frame.routine, opener + 1, close) <= inline_size_) {
      writer_.when(condition, [&] { walk(frame, opener + 1, close); });
    } else {
      writer_.wait_for(condition);
      end_stretch(frame);
      walk(frame, opener + 1, close);
      end_stretch(frame);
    }
    guard_ = outer;
  }

  void loop(Frame& frame, std::size_t opener, std::size_t close) {
    const ir::Body& body = *frame.body;
    std::uint64_t left = frame.routine->turns(body.ops[opener]);
    if (left == 0) return;
    const double turn_size = 1 + routines_.size(*frame.routine, opener + 1, close);
    if (static_cast<double>(left) * turn_size > inline_size_) {
      end_stretch(frame);
      // A turn may read what the turn before it measured.
      for (std::size_t i = opener + 1; i < close; ++i) {
        const ir::Op& op = body.ops[i];
        if (op.code == OpCode::Measure || op.code == OpCode::Assign) {
          frame.variables[index(op.variable())] = kEarlierDatum;
        } else if (const auto result =
                       op.code == OpCode::Call ? body.call(op).result : std::nullopt) {
          frame.variables[index(*result)] = kEarlierDatum;
        }
      }
      const auto copies = static_cast<std::uint64_t>(std::max(1.0, inline_size_ / turn_size));
      const Part part{true, block(frame, opener + 1, close, copies), left / copies};
      parts_.push_back(part);
      left %= copies;
    }
    for (std::uint64_t turn = 0; turn < left; ++turn) {
      if (program_.logic) load_row(frame, body.ops[opener], turn);
      walk(frame, opener + 1, close);
    }
  }

  void load_row(Frame& frame, const ir::Op& opener, std::uint64_t turn) {
    if (opener.code != OpCode::ForEach) return;
    const ir::Table& table = (*frame.routine->module)[opener.table()];
    if (!table.words) return program_.logic.reset();
    for (unsigned column = 0; column < table.columns; ++column) {
      const std::uint64_t word = table.at(opener.backwards ? table.rows - 1 - turn : turn, column);
      frame.variables[index(opener.variable()) + column] =
          writer_.constant({ir::ExprKind::Word, {}, {word}});
    }
  }

  void call(Frame& frame, const ir::Call& site, const ir::Op& next) {
    Patches patches;
    for (const ir::Qubit qubit : frame.body->qubits(site)) {
      patches.push_back(frame.patches[index(qubit)]);
    }
    const std::uint32_t number = frame.routine->callee(site);
    const Routine& callee = routines_[number];
    if (const std::optional<Gadget>& gadget = callee.gadget) {
      const auto [a, b, target] = gadget->qubits;
      const bool adds = next.code == OpCode::CX && frame.patches[next.fields[1]] == patches[target];
      return writer_.multiply(gadget->kind, patches[a], patches[b], patches[target],
                              adds ? std::optional(frame.patches[next.fields[0]]) : std::nullopt);
    }
    Datum result = kEarlierDatum;
    if (callee.size <= inline_size_) {
      Frame inner = enter(number, std::move(patches), frame.next_patch);
      for (std::size_t i = 0; i < site.arguments.size(); ++i) {
        inner.variables[i] = datum_of(frame, site.arguments[i]);
      }
      walk(inner, 0, inner.body->ops.size());
      if (cnots_ == Cnots::FoldedInCalls && callee.size > kTinySize) {
        writer_.settle(inner.patches);
      }
      if (site.result) result = inner.variables[index(inner.function->results.front())];
    } else {
      call_block(frame, number, patches);
    }
    if (site.result) set(frame, *site.result, result);
  }

  const Routines& routines_;
  Program& program_;
  Cnots cnots_;
  StretchWriter writer_;
  double inline_size_;
  std::vector<std::uint32_t> first_scratch_;
  std::vector<std::map<Patches, std::uint32_t>> blocks_;  ///< Of each routine.
  std::vector<Part> parts_;                               ///< Of the block being written.
  std::uint32_t live_ = 0;  ///< The most patches that the frames of this stretch have had.
  std::uint64_t walked_ = 0;
  Datum zero_;
  std::optional<Datum> guard_;  ///< All the conditions around this point, if there are any.
};

/// Small circuits stay alone and are written out in full, if that adds little to the job.
std::deque<Family> families_of(std::span<const CircuitRuns> circuits) {
  std::deque<Family> families;
  double flat_gates = 0;
  std::vector<bool> small;
  for (const CircuitRuns& circuit : circuits) {
    if (flat_gates > kSpareGates) break;
    Routines alone;
    const std::uint32_t entry = alone.add(*circuit.module);
    const double size = alone[entry].size;
    small.push_back(size <= kMaxFlatSize);
    if (small.back()) flat_gates += size;
  }
  std::map<std::uint32_t, Family*> by_width;
  for (std::size_t i = 0; i < circuits.size(); ++i) {
    const ir::Module& module = *circuits[i].module;
    const bool flat = flat_gates <= kSpareGates && small[i];
    Family* alone = nullptr;
    Family*& family = flat ? alone : by_width[module[*module.entry].qubit_count()];
    if (!family || family->routines.stored_gates() > kFullProgram) {
      family = &families.emplace_back(Family{.flat = flat});
    }
    family->members.push_back({circuits[i], family->routines.add(module)});
  }
  return families;
}

double inline_size_for(const std::deque<Family>& families) {
  const auto written = [&](double size) {
    double total = 0;
    for (const Family& family : families) {
      if (!family.flat) total += family.routines.written_gates(size);
    }
    return total;
  };
  const double least = written(kInlinings.back().size);
  return std::ranges::find_if(kInlinings,
                              [&](const Inlining& inlining) {
                                return written(inlining.size) <= least + inlining.spare_gates;
                              })
      ->size;
}

void count_runs(Program& program) {
  std::vector<double> runs(program.blocks.size());
  runs.back() = static_cast<double>(program.repetitions);
  for (std::size_t i = runs.size(); i-- > 0;) {
    for (const Part& part : program.blocks[i]) {
      double& total = part.is_block ? runs[part.index] : program.stretches[part.index].runs;
      total += runs[i] * static_cast<double>(part.times);
    }
  }
}

Program program_of(const Family& family, Style style, double inline_size) {
  std::uint64_t qubits = 0;
  for (const Family::Member& member : family.members) {
    const ir::Module& module = *member.circuit.module;
    qubits = std::max(qubits, ir::total_qubits(module)[index(*module.entry)]);
  }
  if (qubits > kMaxPatches) {
    throw TooLarge(
        fmt::format("{} qubits are more than the {} that can be laid out", qubits, kMaxPatches),
        "use --model qdk, or --max-qubits");
  }
  const auto [first, entry] = family.members.front();
  Program program{first.module->name, static_cast<std::uint32_t>(qubits)};
  if (family.flat && family.routines[entry].function->parameter_count == 0) program.logic.emplace();
  ProgramWriter writer(family.routines, program, style.cnots,
                       family.flat ? kMaxFlatSize : inline_size);
  std::vector<Part> all;
  all.reserve(family.members.size());
  for (const Family::Member& member : family.members) {
    all.push_back({true, writer.write(member.entry), member.circuit.repetitions});
  }
  if (all.size() == 1) {
    program.repetitions = first.repetitions;
  } else {
    program.name += fmt::format(" and {} more", all.size() - 1);
    program.blocks.push_back(std::move(all));
  }
  spread_scratch(program, style.spares);
  count_runs(program);
  return program;
}

}  // namespace

double Program::count(Kind kind) const {
  double total = 0;
  for (const Stretch& stretch : stretches) {
    total += stretch.runs *
             static_cast<double>(std::ranges::count(stretch.operations, kind, &Operation::kind));
  }
  return total;
}

std::size_t Program::size() const {
  std::size_t total = 0;
  for (const Stretch& stretch : stretches) {
    for (const Operation& operation : stretch.operations) total += operation.touches.size();
  }
  return total;
}

std::vector<Program> lattice_programs(std::span<const CircuitRuns> circuits, Style style) {
  for_each_index(circuits.size(), [&](std::size_t i) { require_clifford_t(*circuits[i].module); });
  const std::deque<Family> families = families_of(circuits);
  const double inline_size = inline_size_for(families);
  std::vector<Program> programs(families.size());
  for_each_index(programs.size(),
                 [&](std::size_t i) { programs[i] = program_of(families[i], style, inline_size); });
  return programs;
}

Program lattice_program(const ir::Module& module, std::uint64_t repetitions, Style style) {
  return std::move(lattice_programs(std::array{CircuitRuns{&module, repetitions}}, style).front());
}

}  // namespace qlathe::backends::surface_code
