#include "backends/qir/printer.h"

#include <fmt/core.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/Support/FormattedStream.h>

#include <string>
#include <utility>
#include <vector>

namespace qlathe::backends::qir {
namespace {

/// Notes where the line of each instruction that leads a run ends.
class RunFinder : public llvm::AssemblyAnnotationWriter {
 public:
  RunFinder(const Program& program, const std::string& text) : program_(program), text_(text) {}

  void printInfoComment(const llvm::Value& value, llvm::formatted_raw_ostream& stream) override {
    const auto found = program_.runs.find(&value);
    if (found == program_.runs.end()) return;
    stream.flush();
    places.emplace_back(text_.size(), found->second);
  }

  std::vector<std::pair<std::size_t, GateRun>> places;

 private:
  const Program& program_;
  const std::string& text_;
};

/// Spells gates as LLVM would, and passes text on in large pieces.
class RunPrinter {
 public:
  RunPrinter(const Program& program, std::ostream& stream) : program_(program), stream_(stream) {}

  void add(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= kBufferBytes) flush();
  }

  void add(const GateRun& run) {
    for (std::size_t i = run.begin; i < run.end; ++i) {
      const auto& [code, wires] = program_.run_gates[i];
      buffer_ += opening(code);
      buffer_ += operand(wires[0], run.in_entry);
      if (info(code).qubits == 2) (buffer_ += ", ") += operand(wires[1], run.in_entry);
      add(")");
    }
  }

  void flush() {
    stream_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    buffer_.clear();
  }

 private:
  static constexpr std::size_t kBufferBytes = 1 << 16;

  const std::string& opening(ir::OpCode code) {
    std::string& text = openings_[index(code)];
    if (text.empty()) text = fmt::format("\n  call void @__quantum__{}(", instruction_name(code));
    return text;
  }

  /// A subroutine's qubits are its first parameters, which have no names.
  const std::string& operand(std::uint32_t wire, bool in_entry) {
    std::vector<std::string>& texts = operands_[in_entry];
    if (wire >= texts.size()) texts.resize(wire + 1);
    if (texts[wire].empty()) {
      texts[wire] = !in_entry   ? fmt::format("ptr %{}", wire)
                    : wire == 0 ? "ptr null"
                                : fmt::format("ptr inttoptr (i64 {} to ptr)", wire);
    }
    return texts[wire];
  }

  const Program& program_;
  std::ostream& stream_;
  std::string buffer_;
  std::array<std::string, ir::kOpTable.size()> openings_;
  std::array<std::vector<std::string>, 2> operands_;
};

}  // namespace

void print_program(const Program& program, std::ostream& stream) {
  // LLVM is built without exceptions, so none may pass through it: it prints to memory.
  std::string text;
  llvm::raw_string_ostream out(text);
  RunFinder finder(program, text);
  program.module.print(out, &finder);
  RunPrinter printer(program, stream);
  std::size_t printed = 0;
  for (const auto& [place, run] : finder.places) {
    printer.add(std::string_view(text).substr(printed, place - printed));
    printer.add(run);
    printed = place;
  }
  printer.add(std::string_view(text).substr(printed));
  printer.flush();
}

}  // namespace qlathe::backends::qir
