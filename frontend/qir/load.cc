#include "frontend/qir/load.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>

namespace qlathe::frontend::qir {
namespace {

constexpr const char* kWriteAgain = "write the file again from its source";

/// What a text holds that LLVM's parser is known not to survive.
struct Hazards {
  /// The offset of a bracket that is nested too deep, for the parser recurses.
  std::size_t deep_bracket = std::string_view::npos;
  /// That of a name such as %4294967295, which is the mark of a free slot in the parser's tables.
  std::size_t long_number = std::string_view::npos;
  /// It trusts intrinsics and debug information, and recurses along a chain of definitions.
  bool needs_rehearsal = false;
};

Hazards hazards_in(std::string_view text) {
  constexpr std::size_t kMostDigits = 9;
  constexpr std::size_t kMostTrustedDefinitions = 1000;
  Hazards found;
  unsigned depth = 0;
  std::size_t definitions = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == ';' || letter == '"') {
      i = std::min(text.find_first_of(letter == ';' ? "\r\n" : "\"", i + 1), text.size());
    } else if (letter == '(' || letter == '[' || letter == '{' || letter == '<') {
      if (++depth > kMaxBracketDepth) return {.deep_bracket = i};
    } else if (letter == ')' || letter == ']' || letter == '}' || letter == '>') {
      depth -= depth > 0 ? 1 : 0;
    } else if (letter == '=' && depth == 0) {
      found.needs_rehearsal |= ++definitions > kMostTrustedDefinitions;
    } else if (letter == '@' || letter == '!' || letter == '#') {
      const std::string_view rest = text.substr(i);
      found.needs_rehearsal |= rest.starts_with("@llvm.") || rest.starts_with("@\"") ||
                               rest.starts_with("!D") || rest.starts_with("!dbg") ||
                               rest.starts_with("#dbg");
    } else if (llvm::isDigit(letter)) {
      const std::size_t start = i;
      while (i + 1 < text.size() && llvm::isDigit(text[i + 1])) ++i;
      if (i - start < kMostDigits) continue;
      const char before = start > 0 ? text[start - 1] : ' ';
      const bool is_label = llvm::isSpace(before) && text.substr(i + 1).starts_with(':');
      if (is_label || llvm::StringRef("%@!#^").contains(before)) return {.long_number = start};
    }
  }
  return found;
}

void limit_resource(int resource, rlim_t value) {
  const rlimit limit{value, value};
  setrlimit(resource, &limit);
}

/// A damaged file can make LLVM crash, hang or take all memory, so a child process, with bounds
/// on both, meets it first. Returns what `work` gave there, if it survived.
std::optional<bool> rehearse(llvm::function_ref<bool()> work, std::size_t input_bytes) {
  std::array<int, 2> channel{};
  const pid_t child = pipe2(channel.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    close(STDERR_FILENO);
    for (const int fault : {SIGSEGV, SIGABRT, SIGBUS, SIGILL}) std::signal(fault, SIG_DFL);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    limit_resource(RLIMIT_AS, pages * getpagesize() + (rlim_t{1} << 28) + 256 * input_bytes);
    limit_resource(RLIMIT_CPU, 2 + input_bytes / 500'000);
    limit_resource(RLIMIT_CORE, 0);
    try {
      const bool verdict = work();
      _exit(write(channel[1], &verdict, 1) == 1 ? 0 : 1);
    } catch (...) {
      _exit(1);
    }
  }
  const int fault = errno;
  bool verdict = false;
  if (channel[1] != 0) close(channel[1]);
  const bool finished = child > 0 && TEMP_FAILURE_RETRY(read(channel[0], &verdict, 1)) == 1;
  if (channel[1] != 0) close(channel[0]);
  if (child < 0) {
    throw InputError(fmt::format("cannot start the check of the file: {}", std::strerror(fault)),
                     "try again when fewer programs run");
  }
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return finished ? std::optional(verdict) : std::nullopt;
}

/// The keyword of the instruction on this line.
llvm::StringRef keyword_of(llvm::StringRef line) {
  line = line.ltrim();
  const llvm::StringRef label = line.take_until(llvm::isSpace);
  if (label.ends_with(":")) line = line.drop_front(label.size()).ltrim();
  if (line.starts_with("%")) line = line.split('=').second.ltrim();
  for (const char* marker : {"tail ", "musttail ", "notail "}) line.consume_front(marker);
  return line.take_until(llvm::isSpace);
}

}  // namespace

LoadedFile::LoadedFile(std::string_view bytes, std::string name) : name_(std::move(name)) {
  // By default LLVM prints a diagnostic, and ends the process if it is an error.
  context_.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  if (llvm::identify_magic(bytes) == llvm::file_magic::bitcode) {
    parse_bitcode(bytes);
  } else {
    llvm::StringRef text = bytes;
    text.consume_front("\xEF\xBB\xBF");
    text_ = text;
    load_text();
  }
}

void LoadedFile::load_text() {
  if (text_.find('\0') != std::string::npos) {
    throw InputError("the file is neither LLVM bitcode nor UTF-8 text",
                     "save it as UTF-8, or write it again from its source", Place{name_});
  }
  const Hazards hazards = hazards_in(text_);
  if (hazards.deep_bracket != std::string::npos) {
    throw InputError(fmt::format("brackets nest more than {} deep", kMaxBracketDepth),
                     "use flatter types and constants", place_at(hazards.deep_bracket));
  }
  if (hazards.long_number != std::string::npos) {
    throw InputError("a name that is a number has more than 9 digits",
                     "number the values from 0, or give them names", place_at(hazards.long_number));
  }
  const auto load = [&] {
    parse_text();
    verify();
    // It may be broken, and promoting variables would read it.
    if (hazards.needs_rehearsal) llvm::StripDebugInfo(*module_);
  };
  const auto loads = [&] {
    try {
      load();
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  if (hazards.needs_rehearsal && !rehearse(loads, text_.size())) {
    throw InputError(
        "LLVM cannot read this file: an intrinsic or the debug information is malformed, or the "
        "definitions form too long a chain",
        kWriteAgain, Place{name_});
  }
  load();
}

void LoadedFile::parse_text() {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text_, name_), {});
  sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  llvm::SMDiagnostic fault;
  module_ = std::make_unique<llvm::Module>("", context_);
  // Upgrading debug information would end the process if the module is not valid.
  if (!llvm::LLParser(text_, sources, fault, module_.get(), nullptr, context_).Run(false)) return;
  const llvm::StringRef code = fault.getLineContents().take_until(
      [](char letter) { return letter == ';' || letter == '"'; });
  const bool is_plain =
      llvm::all_of(code, [](char letter) { return llvm::isPrint(letter) || letter == '\t'; });
  throw InputError(
      fault.getMessage().str(),
      is_plain ? "the file must be LLVM assembly that LLVM 19 reads"
               : "this line holds a character that is not plain ASCII, which LLVM allows only in "
                 "comments and quotes",
      Place{name_, static_cast<std::size_t>(std::max(fault.getLineNo(), 0)),
            static_cast<std::size_t>(fault.getColumnNo() + 1), fault.getLineContents().str()});
}

void LoadedFile::parse_bitcode(std::string_view bytes) {
  const auto parse = [&]() -> std::string {
    auto parsed = llvm::parseBitcodeFile({bytes, name_}, context_);
    if (!parsed) return llvm::toString(parsed.takeError());
    module_ = std::move(*parsed);
    return {};
  };
  const std::optional<bool> is_valid =
      rehearse([&] { return parse().empty() && !llvm::verifyModule(*module_, &llvm::nulls()); },
               bytes.size());
  const std::string fault = is_valid ? parse() : "it is damaged";
  if (!module_) {
    throw InputError(fmt::format("cannot read the bitcode: {}", fault), kWriteAgain, Place{name_});
  }
  if (!*is_valid) verify();
}

void LoadedFile::verify() const {
  std::string report;
  llvm::raw_string_ostream stream(report);
  bool ignored_debug_faults = false;
  if (!llvm::verifyModule(*module_, &stream, &ignored_debug_faults)) return;
  const auto [cause, rest] = llvm::StringRef(report).split('\n');
  const llvm::StringRef culprit = rest.split('\n').first.trim();
  // LLVM prints typed pointers as opaque ones, so only the name that is defined is searched for.
  const std::size_t equals = culprit.find('=');
  const std::size_t offset = text_.find(culprit.substr(0, std::max(equals, equals + 1)));
  const bool found = !culprit.empty() && offset != std::string::npos;
  throw InputError(fmt::format("the LLVM code is not valid: {}", cause.str()), kWriteAgain,
                   found ? place_at(offset) : Place{name_});
}

Place LoadedFile::place_at(std::size_t offset) const {
  const llvm::StringRef before = llvm::StringRef(text_).take_front(offset);
  const std::size_t start = before.rfind('\n') + 1;
  return {name_, before.count('\n') + 1, 0, text_.substr(start, text_.find('\n', start) - start)};
}

Place LoadedFile::place_of(const llvm::Instruction* instruction) const {
  if (!instruction) return {name_};
  // LLVM keeps no lines, so this counts instructions of the same kind. Promoting variables to
  // registers has changed the numbers of some kinds.
  const llvm::Function& function = *instruction->getFunction();
  const bool countable =
      !llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AllocaInst, llvm::PHINode>(instruction);
  std::size_t earlier = 0;
  for (const llvm::Instruction& other : llvm::instructions(function)) {
    if (&other == instruction) break;
    if (other.getOpcode() == instruction->getOpcode()) ++earlier;
  }
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  function.printAsOperand(stream, false);
  const char* definition = nullptr;
  for (llvm::StringRef rest = text_, line; !rest.empty();) {
    std::tie(line, rest) = rest.split('\n');
    const llvm::StringRef keyword = keyword_of(line);
    if (!definition) {
      if (keyword == "define" && line.contains(symbol + "(")) definition = line.data();
    } else if (!countable || keyword == "}") {
      break;
    } else if (keyword == instruction->getOpcodeName() && earlier-- == 0) {
      return place_at(line.data() - text_.data());
    }
  }
  return definition ? place_at(definition - text_.data()) : Place{name_};
}

}  // namespace qlathe::frontend::qir
