#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <map>
#include <memory>
#include <set>
#include <span>

#include "frontend/qir/flow_graph.h"
#include "frontend/qir/gates.h"
#include "frontend/qir/paths.h"
#include "support/error.h"

/// The reader runs the program. It works out whatever does not depend on a measurement, and emits
/// the rest. Qubits and results must therefore be constants by the time that they are used.
namespace qlathe::frontend::qir {

constexpr unsigned kMaxInlineDepth = 200;

/// A pointer is a word. Static qubits and results are their ids; other kinds start at these.
constexpr std::uint64_t kResultZero = std::uint64_t{1} << 59;  ///< The next is the result One.
constexpr std::uint64_t kParameters = std::uint64_t{1} << 60;  ///< Of an annotated function.
constexpr std::uint64_t kAllocated = std::uint64_t{1} << 61;   ///< Qubits, and also results.
constexpr std::uint64_t kMemory = std::uint64_t{1} << 62;      ///< Globals, then variables.
constexpr std::uint64_t kObjectBytes = std::uint64_t{1} << 32;

/// Something that must be a constant is known only at run time. Unrolling a loop may cure that.
class NeedsConstant : public InputError {
 public:
  using InputError::InputError;
};

/// What the translations of all functions share.
struct Program {
  struct Outlined {
    ir::FunctionId id{};
    std::vector<std::uint64_t> qubits;  ///< As pointers.
  };

  explicit Program(llvm::Module& source);

  const FlowGraph& graph(const llvm::Function& function);
  /// Throws InputError once the program has been expanded too far.
  void spend(std::uint64_t steps);
  std::uint64_t steps_left() const { return steps_left_; }

  llvm::Module& source;
  const llvm::Function& entry;
  ir::Module module;
  /// qlathe wrote it, so its functions and loops need no constants and are kept as they stand.
  bool annotated;
  std::optional<std::uint64_t> stated_qubits;
  std::optional<std::uint64_t> stated_results;
  const llvm::Instruction* current = nullptr;  ///< Where to place an error.
  unsigned call_depth = 0;                     ///< Counts the loops around each call too.

  std::vector<const llvm::GlobalVariable*> globals;
  llvm::DenseMap<const llvm::GlobalVariable*, std::uint64_t> addresses;
  std::uint64_t next_address = kMemory;
  llvm::DenseMap<const llvm::Function*, const Gate*> gates;
  std::map<const llvm::Function*, ir::FunctionId> kept;
  std::map<const llvm::GlobalVariable*, ir::TableId> tables;
  /// The size of a function with all that it calls; none unless it only applies gates.
  std::map<const llvm::Function*, std::optional<std::uint64_t>> weights;
  std::map<std::pair<const llvm::Function*, std::vector<std::uint64_t>>, Outlined> outlined;
  /// Each IR function has results of its own, so these two sets must not meet.
  std::set<std::uint64_t> results_set_by_subroutines;
  std::set<std::uint64_t> results_read_later;

 private:
  std::map<const llvm::Function*, std::unique_ptr<FlowGraph>> graphs_;
  std::uint64_t steps_left_;
};

/// Writes one IR function, from one LLVM function and those that are inlined into it.
class Translator {
 public:
  static void translate_entry(Program& program);

 private:
  enum class Kind : std::uint8_t { Entry, Kept, Outlined };

  /// One call of an LLVM function.
  struct Frame {
    explicit Frame(const FlowGraph& graph) : graph(graph) {}

    const FlowGraph& graph;
    llvm::DenseMap<const llvm::Value*, Value> values;
    llvm::DenseMap<const llvm::Instruction*, Value> table_entries;
    /// How often a constant has decided whether a loop ends.
    llvm::DenseMap<const llvm::Loop*, std::uint64_t> constant_exit_tests;
  };

  /// The paths that wait, by the rank of the block that they have reached.
  using Pending = std::map<unsigned, std::vector<Arrival>>;
  using Step = llvm::function_ref<Pending(Arrival)>;

  /// A loop's body, written to be run many times.
  struct LoopBody {
    Code* code;
    Arrival head;  ///< Holds a variable for everything that one pass hands to the next.
    Pending ends;
  };

  Translator(Program& program, ir::FunctionId id, Kind kind)
      : program_(program), out_(program.module, id), kind_(kind) {}

  // translator.cc
  void finish_entry(Arrival returned);
  ir::Qubit qubit_at(std::uint64_t pointer);
  ir::Qubit qubit(const llvm::Value* operand);
  Value& result_at(std::uint64_t pointer);
  /// Throws NeedsConstant, which calls the value `what`, unless it is a constant.
  static std::uint64_t constant(const Value& value, std::string_view what);
  std::uint64_t constant(const llvm::Value* operand, std::string_view what) {
    return constant(value_of(operand), what);
  }

  // instructions.cc
  Value value_of(const llvm::Value* operand);
  std::vector<Value> values_of(llvm::User::const_op_range operands);
  Value evaluate(const llvm::Operator& operation);
  Value element_address(const llvm::GEPOperator& address);
  Value load(std::uint64_t address, llvm::Type* type);
  void store(std::uint64_t address, llvm::Type* type, const Value& value);
  const llvm::GlobalVariable* global_at(std::uint64_t address) const;
  /// With `inline_all`, values stay expressions wherever they are used.
  void run_instructions(const Arrival& arrival, bool inline_all = false);

  // control_flow.cc
  Arrival run_function(const llvm::Function& function, std::span<const Value> arguments);
  /// Runs the blocks of `loop`, or of no loop, that the first dominates.
  Pending run_region(Arrival start, const llvm::Loop* loop);
  Pending run_block(Arrival arrival, const llvm::Loop* loop);
  Pending run_branch(const llvm::BranchInst& branch, const llvm::Loop* loop);
  Pending run_switch(const llvm::SwitchInst& choice, const llvm::Loop* loop);
  Pending run_arm(const llvm::BasicBlock* from, const llvm::BasicBlock* to, const llvm::Loop* loop,
                  State state, Code* code);
  bool nests(const llvm::BasicBlock* block, const llvm::Loop* loop) const;
  Pending jump(const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  /// Takes the paths that wait at `rank` one step on, under a condition if others wait elsewhere.
  void advance(Pending& pending, unsigned rank, Step step);
  void label_all(Pending& pending);
  const Value& label();

  // loops.cc
  Pending run_loop(const Arrival& entry, const llvm::Loop& loop);
  std::optional<Pending> unroll(const Arrival& entry, const llvm::Loop& loop,
                                std::uint64_t max_guarded_steps);
  std::optional<Pending> repeat(const Arrival& entry, const llvm::Loop& loop,
                                const CountedLoop& counted);
  Pending keep_counted(const Arrival& entry, const llvm::Loop& loop, const CountedLoop& counted);
  std::optional<Pending> keep_plain_while(const Arrival& entry, const llvm::Loop& loop);
  Pending keep_any_loop(const Arrival& entry, const llvm::Loop& loop);
  LoopBody write_loop_body(const Arrival& entry, const llvm::PHINode* counter, Step pass);
  ir::TableId table_of(const llvm::GlobalVariable& global);

  // calls.cc
  Value run_call(const llvm::CallInst& call);
  void apply_gate(const llvm::CallInst& call, const Gate& gate);
  Value call_kept(const llvm::CallInst& call, const llvm::Function& callee);
  ir::FunctionId keep_function(const llvm::Function& function);
  bool call_outlined(const llvm::Function& callee, std::span<const Value> arguments);

  // runtime_calls.cc
  Value call_runtime(const llvm::CallInst& call, llvm::StringRef name);
  Value measure(const llvm::CallInst& call, bool resets);
  Value read_result(const llvm::CallInst& call, std::uint64_t pointer);
  std::optional<Value> manage_memory(const llvm::CallInst& call, llvm::StringRef name);
  Value allocate_qubit();
  void release_qubit(std::uint64_t pointer);
  void record(const llvm::CallInst& call, llvm::StringRef kind);

  Program& program_;
  Emitter out_;
  Kind kind_;
  Frame* frame_ = nullptr;
  State state_;
  unsigned branch_depth_ = 0;
  unsigned loop_depth_ = 0;     ///< Of loops that are not unrolled.
  std::optional<Value> label_;  ///< The rank of the block that a waiting path has reached.

  std::uint64_t own_qubits_ = 0;       ///< Of an annotated function.
  std::uint64_t static_qubits_ = 0;    ///< One more than the highest id in use.
  std::uint64_t first_allocated_ = 0;  ///< The qubit that holds the first dynamic one.
  std::uint64_t allocated_qubits_ = 0;
  std::uint64_t allocated_results_ = 0;
  std::map<std::uint64_t, ir::Qubit> touched_;  ///< By pointer, in an outlined function.
  std::map<std::uint64_t, Value> results_;      ///< By pointer.
};

}  // namespace qlathe::frontend::qir
