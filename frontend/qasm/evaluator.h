#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/qasm/ast.h"
#include "frontend/qasm/gates.h"
#include "frontend/qasm/memory.h"
#include "frontend/qasm/plain_lines.h"
#include "frontend/qasm/reader.h"

namespace qlathe::frontend::qasm {

/// A gate's name: the library's gate, the program's, or the one and then the other.
struct Gate {
  const LibraryGate* library = nullptr;
  const Statement* definition = nullptr;
  std::size_t order = 0;  ///< The definition's place among all definitions.

  std::size_t angles() const {
    return definition ? definition->parameters.size() : library->angles;
  }
  std::size_t qubits() const {
    return definition ? definition->operands.size() : library->controls + library->targets;
  }
};

/// Runs a program as far as its constants go, and writes the rest as IR.
class Evaluator {
 public:
  Evaluator(ir::Module& module, Sources& sources, Version version, const ReadOptions& options);

  /// The statement that starts at `skipped`, if any does, is left out.
  void read_program(std::string_view text, const std::filesystem::path& path, const char* skipped);
  ir::FunctionId read_unitary(std::string_view text, const std::filesystem::path& path,
                              bool controlled);

 private:
  class Checker;
  using Block = Emitter::Block;
  using Scope = std::unordered_map<std::string_view, Symbol>;

  /// Where the statements of the program, a gate or a subroutine run.
  struct Context {
    Emitter* out = nullptr;
    Symbol* jump = nullptr;  ///< The Jump under way, or 0.
    Symbol* result = nullptr;
    std::size_t first_scope = 0;
    std::size_t definitions = -1;  ///< How many it sees.
    unsigned calls = 0;
    ir::Qubits controls;
    bool inverse = false;
  };

  class NewScope {
   public:
    explicit NewScope(Evaluator& evaluator) : scopes_(evaluator.scopes_) { scopes_.emplace_back(); }
    ~NewScope() { scopes_.pop_back(); }
    NewScope(const NewScope&) = delete;
    NewScope& operator=(const NewScope&) = delete;

   private:
    std::deque<Scope>& scopes_;
  };

  /// What a gate or subroutine became, for one set of constant arguments.
  struct Specialised {
    std::optional<ir::FunctionId> function;  ///< None if it does nothing.
    std::optional<Value> constant_result;
  };

  Emitter& out() const { return *context_.out; }
  Arithmetic arithmetic() const { return Arithmetic(out()); }
  Memory memory() const { return Memory(out()); }
  Cell& jump() const { return context_.jump->storage.front(); }

  // program.cc
  void read_file_text(std::string_view text, const std::filesystem::path& path,
                      const char* skipped = nullptr);
  void run_global(Statement statement);
  void include(const Statement& statement);
  void include_library(unsigned libraries);
  void define(Statement definition);
  Value input_value(const Statement& declaration, const Type& type);
  void check_inputs_used() const;
  void report_outputs();
  void require_not_unitary(std::string_view what) const;

  // checks.cc
  /// Finds the faults that do not depend on values, in code that may never run too.
  void check(const Statement& statement);

  // statements.cc
  void execute(const Statement& statement);
  void dispatch(const Statement& statement);
  void declare(const Statement& declaration);
  Symbol& add_symbol(std::string_view name, Type type);
  Symbol& add_variable(std::string_view name, const Value& value);
  void assign(const Statement& assignment);
  void measure_into(const Choices& targets, const Choices& qubits);
  void reset(const Statement& statement);
  void run_plain_lines(std::string_view text);
  void run_plain(const PlainLine& line);

  // control_flow.cc
  unsigned jumps_of(const Effects& effects) const;
  Cells changed_by(const Effects& effects);
  void run_block(std::span<const Statement> statements);
  void unless_jumping(const Effects& effects, const Block& block);
  void land(unsigned landing, unsigned possible);
  void run_jump(const Statement& statement);
  void run_if(const Statement& statement);
  void run_switch(const Statement& statement);
  void run_while(const Statement& loop);
  void run_for(const Statement& loop);
  void run_range(const Statement& loop);
  void run_turn(const Statement& loop, const std::optional<Value>& item);
  void run_turns(const Statement& loop, std::uint64_t count,
                 const std::function<Value(std::uint64_t)>& item);
  bool keep_as_repeat(const Statement& loop, std::uint64_t count);
  void emit_repeat(const Statement& loop, std::uint64_t count, const Block& turn);
  void emit_while(const Statement& loop, const std::function<Scalar()>& condition,
                  const Block& turn);
  Cells changed_by_loop(const Statement& loop);

  // expressions.cc
  [[nodiscard]] Temporarily<unsigned> descend();
  Value evaluate(const Expression& expression);
  Value evaluate_form(const Expression& expression);
  Value evaluate_operand(const Expression& operand, std::string_view op);
  Scalar evaluate_angle(const Expression& expression);
  Value evaluate_as(const Expression& expression, const Type& type);
  std::optional<double> constant_named(std::string_view name) const;
  Value evaluate_logic(const Expression& expression);
  Value evaluate_call(std::string_view name, std::span<const Expression> arguments);
  std::int64_t constant_integer(const Expression& expression, std::string_view what);
  std::uint32_t constant_size(const Expression& expression, std::uint32_t limit,
                              std::string_view what);
  Type resolve_type(const TypeSyntax& syntax);

  // references.cc
  Symbol* find_symbol(std::string_view name);
  static Fault unknown_name(std::string_view name);
  static Fault mixed_qubits();
  Choices resolve(const Expression& expression);
  Choices resolve_qubits(const Expression& expression);
  Reference resolve_fixed(const Expression& expression, std::string_view what);
  Reference physical_qubit(std::uint64_t number);
  Reference concatenate(const Expression& expression);
  Choices select(const Choices& subjects, const Expression& selector, std::size_t axis);
  std::vector<std::uint32_t> listed_positions(const Expression& selector, std::uint32_t size);
  Value load(const Choices& choices);
  using Chosen = std::span<const Reference* const>;
  /// Runs `use` on each way to pick one reference for each operand, under its condition. A way
  /// that names one qubit twice is reported as an invalid index at `place`.
  void for_each_choice(std::span<const Choices> operands, const Cells& changed,
                       const std::function<void(Chosen)>& use, std::string_view place = {});
  /// Makes the run report the line of `place` if `invalid` holds.
  void report_invalid_index(Scalar invalid, std::string_view place);

  // gate_calls.cc
  std::optional<Gate> find_gate(std::string_view name) const;
  Fault unknown_gate(std::string_view name) const;
  static void check_gate_counts(std::string_view name, const Gate& gate, std::size_t angles,
                                std::size_t qubits);
  static Fault repeated_qubit();
  static void require_distinct(ir::QubitSpan qubits);
  bool is_subroutine_call(const Statement& application) const;
  void apply(const Statement& application);
  void apply_gate(const Gate& gate, std::span<const Scalar> angles, ir::QubitSpan qubits,
                  Modified modified);
  void apply_defined_gate(const Gate& gate, std::span<const Scalar> angles, ir::QubitSpan qubits,
                          const Modified& modified);
  std::optional<ir::FunctionId> gate_function(const Gate& gate, std::span<const Scalar> angles,
                                              std::size_t controls, bool inverse);
  void run_gate_body(const Gate& gate, std::span<const Scalar> angles, ir::QubitSpan qubits,
                     Context context);

  // subroutines.cc
  /// A context for a gate or subroutine that is called from here, and writes to `emitter`.
  Context callee_context(Emitter& emitter) const;
  Value call_subroutine(const Statement& subroutine, std::span<const Expression> arguments);
  Value call_with(const Statement& subroutine, const Type& returned, Chosen arguments);
  Specialised specialise(const Statement& subroutine, const Type& returned, Chosen arguments);
  Value run_subroutine_body(const Statement& subroutine, const Type& returned, Chosen arguments,
                            Context context);
  static std::string key_of(const Statement& definition, std::span<const Scalar> arguments);

  ir::Module& module_;
  Sources& sources_;
  Version version_;
  unsigned depth_ = 0;
  const ReadOptions& options_;
  Budget budget_;
  Emitter entry_;
  Symbol entry_jump_{"jump", {Kind::Uint, 4}};
  Context context_;
  std::deque<Scope> scopes_;
  /// Whether the run needs the term in hand: the right side of && or || may be worked out in vain.
  Scalar is_needed_ = Scalar::word(1);
  std::optional<ir::Variable> invalid_index_line_;

  std::deque<Statement> definitions_;
  std::unordered_map<std::string_view, Gate> gates_;
  std::unordered_map<std::string_view, const Statement*> subroutines_;
  std::unordered_map<std::string, Specialised> specialised_;
  /// A subroutine has `end` or a physical qubit, so calls are written out in place.
  bool inlines_subroutines_ = false;
  bool subroutine_ends_ = false;
  bool has_mutable_parameter_ = false;
  /// These may report an invalid index, so their calls are written out in place too.
  std::set<const Statement*> indexing_subroutines_;

  std::vector<std::filesystem::path> open_files_;
  std::set<std::filesystem::path> included_;
  unsigned libraries_ = 0;
  bool has_statement_ = false;
  bool is_unitary_ = false;
  std::set<std::string_view> inputs_;
  std::vector<Symbol*> outputs_;
  std::vector<Symbol*> global_variables_;
  Symbol physical_{"q", {Kind::Qubits, 0}};
  bool declares_qubits_ = false;
  bool has_measured_ = false;

  /// Reused from one plain line to the next.
  std::vector<Scalar> plain_angles_;
  ir::Qubits plain_qubits_;
};

}  // namespace qlathe::frontend::qasm
