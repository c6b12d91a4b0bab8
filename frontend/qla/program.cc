#include "frontend/qla/program.h"

#include <fmt/core.h>

#include <deque>
#include <set>

#include "frontend/data/text.h"
#include "frontend/qla/datasets.h"
#include "frontend/qla/interpreter.h"
#include "frontend/qla/library.h"
#include "frontend/qla/parser.h"
#include "support/files.h"

namespace qlathe::frontend {
namespace qla {
namespace {

namespace fs = std::filesystem;

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// The same for every path to one file.
fs::path identity_of(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical;
}

/// What a --set value has to be, given the default. Empty if it is that already.
std::string_view unmet_type(const Value& standard, const Value& given) {
  if (is<Number>(standard) && !is<Number>(given)) return "a number, or true or false";
  if (is_sequence(standard) && !is_sequence(given)) return "a list, such as [1, 2]";
  return {};
}

/// Runs a program and the files that it imports.
class ProgramRunner : public Interpreter {
 public:
  ProgramRunner(const Settings& settings, Host& host)
      : Interpreter(host, settings.run_rivals), settings_(settings) {}

  Evaluation run_main(const std::string& text, const fs::path& path) {
    const ReadLog log;
    ReadLog::note(path);
    Module& main = parse(text, path);
    check_settings(main);
    run_module(main);
    Evaluation evaluation = ledger.finish();
    evaluation.files_read = log.files();
    if (evaluation.outputs.empty()) {
      throw InputError(settings_.only_output
                           ? fmt::format("the output '{}' is never reached", *settings_.only_output)
                           : "the program ends without reaching an output",
                       "check the conditions around the output", Place{main.source.name});
    }
    return evaluation;
  }

 private:
  Module& parse(const std::string& text, const fs::path& path, bool in_library = false) {
    Module& module = modules_.emplace_back(
        Module{make_source(path.string(), path.parent_path(), text), path.stem().string()});
    module.source.first_call = (modules_.size() - 1) * kMaxSourceBytes;
    spend(kStep * text.size());
    module.program = parse_program(module.source);
    module.source.in_library = in_library;
    if (!in_library) by_file_[identity_of(path)] = &module;
    return module;
  }

  void run_module(Module& module) {
    const LocalScope top(scopes, nullptr);
    module.scope = top.get();
    running_.push_back(&module);
    run(module.program.statements, module.scope);
    running_.pop_back();
  }

  void check_settings(const Module& main) const {
    const Program& program = main.program;
    const Place file{main.source.name};
    if (program.outputs.empty()) {
      throw InputError("the program has no output", "add a line such as: output name = ...", file);
    }
    const auto require_parameter = [&](const std::string& name) {
      if (contains(program.parameters, name)) return;
      throw InputError(fmt::format("the program has no parameter {}", data::quote(name)),
                       data::offer_names(name, program.parameters, "parameters"), file);
    };
    for (const auto& [name, text] : settings_.parameters) require_parameter(name);
    for (const auto& [name, dataset] : settings_.data) require_parameter(name);
    if (const auto& name = settings_.only_output; name && !contains(program.outputs, *name)) {
      throw InputError(fmt::format("the program has no output {}", data::quote(*name)),
                       data::offer_names(*name, program.outputs, "outputs"), file);
    }
  }

  bool in_main() const { return running_.size() == 1; }

  void declare(const Statement& statement, const ScopeRef& scope) override {
    if (statement.form == Statement::Form::Param) {
      scope->names.insert_or_assign(statement.name, parameter(statement, scope));
    } else if (statement.form == Statement::Form::Output) {
      output(statement, scope);
    } else {
      const Module& module = imported(statement);
      const Value* taken = scope->find(module.name);
      const auto* same = std::get_if<const Module*>(taken);
      if (taken != nullptr && (same == nullptr || *same != &module)) {
        throw InputError(fmt::format("the name '{}' is already in use", module.name),
                         "rename the file, or what has its name");
      }
      scope->names.insert_or_assign(module.name, &module);
    }
  }

  const Module& from_library(const std::string& name) {
    for (const Module& module : modules_) {
      if (module.source.in_library && module.name == name) return module;
    }
    Module& module = parse(std::string(library_text(name)), library_path(name), true);
    run_module(module);
    return module;
  }

  const Module& imported(const Statement& statement) {
    if (statement.form == Statement::Form::ImportLibrary) return from_library(statement.name);
    const fs::path path = statement.location.source->folder / statement.name;
    if (const auto known = by_file_.find(identity_of(path)); known != by_file_.end()) {
      std::string cycle;
      for (auto it = std::ranges::find(running_, known->second); it != running_.end(); ++it) {
        cycle += (*it)->source.name + " imports ";
      }
      if (cycle.empty()) return *known->second;
      throw InputError(fmt::format("the imports form a cycle: {}{}", cycle, path.string()),
                       "move what both need into a third file");
    }
    if (running_.size() > kMaxNesting) {
      throw InputError(fmt::format("imports are nested more than {} deep", kMaxNesting),
                       "import the files side by side");
    }
    Module& module = parse(read_file(path, kMaxSourceBytes), path);
    if (!is_name(module.name)) {
      throw InputError(fmt::format("{} cannot be the name of a module", data::quote(module.name)),
                       "rename the file, using only letters, digits and _");
    }
    run_module(module);
    return module;
  }

  Value parameter(const Statement& statement, const ScopeRef& scope) {
    const Expression& standard = statement.expressions[0];
    if (const auto given = settings_.data.find(statement.name);
        in_main() && given != settings_.data.end()) {
      return from_dataset(*given->second, false);
    }
    const auto setting = settings_.parameters.find(statement.name);
    if (!in_main() || setting == settings_.parameters.end()) return evaluate(standard, scope);

    // A default that is a call may read a file that the setting is there to replace.
    const Value model =
        standard.form == Expression::Form::Call ? None{} : evaluate(standard, scope);
    std::string_view text = setting->second;
    if (is<TextRef>(model)) {
      const bool quoted = text.size() > 1 && text.front() == text.back() &&
                          (text.front() == '"' || text.front() == '\'');
      return make_text(quoted ? text.substr(1, text.size() - 2) : text, nullptr);
    }
    const Source& source =
        settings_sources_.emplace_back(make_source("--set " + statement.name, {}, text));
    Value value = evaluate(settings_values_.emplace_back(parse_expression(source)), scope);
    if (const std::string_view wanted = unmet_type(model, value); !wanted.empty()) {
      throw InputError(fmt::format("--set gives {} for '{}', whose default is {}", describe(value),
                                   statement.name, describe(model)),
                       fmt::format("give {}", wanted));
    }
    return value;
  }

  void output(const Statement& statement, const ScopeRef& scope) {
    const bool wanted =
        in_main() && settings_.only_output.value_or(statement.name) == statement.name;
    const bool used = running_.back()->program.uses.at(statement.name) > statement.own_uses;
    if (in_main() && !output_names_.insert(statement.name).second) {
      throw InputError(fmt::format("there is already an output named '{}'", statement.name),
                       "rename one of them");
    }
    if (!wanted && !used) return;
    Value value = evaluate(statement.expressions[0], scope);
    if (wanted) ledger.output(statement.name, value);
    ledger.discard_rivals();
    scope->names.insert_or_assign(statement.name, std::move(value));
  }

  const Settings& settings_;
  std::deque<Module> modules_;
  std::deque<Source> settings_sources_;
  std::deque<Expression> settings_values_;  ///< A lambda points into its expression.
  std::map<fs::path, const Module*> by_file_;
  std::vector<const Module*> running_;  ///< The main program, then the chain of its imports.
  std::set<std::string> output_names_;
};

}  // namespace
}  // namespace qla

Evaluation evaluate_program(const std::string& source, const std::filesystem::path& path,
                            const Settings& settings, Host& host) {
  const qla::Allowance allowance;
  return qla::ProgramRunner(settings, host).run_main(source, path);
}

std::map<std::string, bool> parameters_of(const std::string& source,
                                          const std::filesystem::path& path) {
  const qla::Allowance allowance;
  qla::Source file = qla::make_source(path.string(), path.parent_path(), source);
  std::map<std::string, bool> is_text;
  for (const qla::Statement& statement : qla::parse_program(file).statements) {
    if (statement.form != qla::Statement::Form::Param) continue;
    is_text[statement.name] = statement.expressions[0].form == qla::Expression::Form::Text;
  }
  return is_text;
}

}  // namespace qlathe::frontend
