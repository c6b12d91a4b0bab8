#include <fmt/format.h>
#include <tbb/global_control.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <set>

#include "driver/cli/commands.h"
#include "driver/cli/completion.h"
#include "driver/report.h"
#include "frontend/data/text.h"
#include "passes/registry.h"
#include "support/error.h"

namespace qlathe::driver::cli {
namespace {

constexpr int kCheckFailed = 1;
constexpr int kBadInput = 2;
constexpr const char* kSharedGroup = "Shared flags";

using Handler = void (*)(const Arguments&, std::ostream&, std::ostream&);

/// CLI11 would wrap a negative number into an unsigned one.
const CLI::Validator kWholeNumber(
    [](const std::string& text) {
      const bool digits = !text.empty() && text.find_first_not_of("0123456789") == text.npos;
      return digits ? "" : fmt::format("'{}' is not a whole number, such as 100", text);
    },
    "");

void one_of(const std::vector<std::string>& choices, CLI::Option* option) {
  option->check(CLI::IsMember(choices).description(""))
      ->type_name(fmt::format("{}", fmt::join(choices, "|")));
}

std::string pass_list() {
  std::string text = "Passes, in order:\n";
  for (const passes::Pass& pass : passes::all_passes()) {
    text += fmt::format("  {:<14}{}\n", pass.name, pass.summary);
  }
  return text;
}

class CommandLine {
 public:
  CommandLine(const Caller& caller, std::string_view first_word) {
    arguments_.caller = caller;
    arguments_.settings.data = caller.data;
    app_.set_version_flag("--version", "qlathe " QLATHE_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  qlathe run examples/gpr.qla --set rows=8\n"
        "  qlathe count examples/gpr.qla --per-pass\n"
        "  qlathe compile examples/gpr.qla --output mean -o mean.qasm\n\n"
        "'qlathe COMMAND --help' lists a command's flags.\n"
        "Exit status: 0 success, 1 a check failed, 2 bad input or usage.");
    using Adder = std::pair<std::string_view, void (CommandLine::*)()>;
    static constexpr std::array<Adder, 8> kCommands{{{"run", &CommandLine::add_run},
                                                     {"verify", &CommandLine::add_verify},
                                                     {"opt", &CommandLine::add_opt},
                                                     {"compile", &CommandLine::add_compile},
                                                     {"count", &CommandLine::add_count},
                                                     {"estimate", &CommandLine::add_estimate},
                                                     {"report", &CommandLine::add_report},
                                                     {"sweep", &CommandLine::add_sweep}}};
    // Declaring the flags of all commands takes longer than a small job.
    const bool is_known = std::ranges::count(kCommands, first_word, &Adder::first) > 0;
    for (const auto& [name, add] : kCommands) {
      if (!is_known || name == first_word) (this->*add)();
    }
    add_describe();
    add_completion();
  }

  int run(std::vector<std::string> words, std::ostream& out, std::ostream& err) {
    if (words.empty()) {
      err << app_.help();
      return kBadInput;
    }
    const std::string first_word = words.front();
    try {
      std::ranges::reverse(words);
      app_.parse(words);
    } catch (const CLI::Success& request) {
      app_.exit(request, out, err);
      return finish(out);
    } catch (const CLI::ParseError& error) {
      throw usage_error(error, first_word);
    }
    finish_settings();
    note_idle_flags(err);
    std::optional<tbb::global_control> threads;
    if (threads_ > 0) threads.emplace(tbb::global_control::max_allowed_parallelism, threads_);
    if (handler_ != nullptr) handler_(arguments_, out, err);
    if (!shell_.empty()) out << completion_script(shell_, command_help());
    if (!topics_.empty()) out << describe(topics_, command_help());
    return finish(out);
  }

 private:
  static int finish(std::ostream& out) {
    if (!out.flush()) throw InputError("cannot write the output", "check for a full disk");
    return 0;
  }

  /// A command, with the flags that all share.
  CLI::App& command(const std::string& name, const std::string& summary, Handler handler) {
    CLI::App& app = *app_.add_subcommand(name, summary);
    app.callback([this, handler] { handler_ = handler; });
    Settings& settings = arguments_.settings;
    const auto shared = [](CLI::Option* option) { return option->group(kSharedGroup); };
    app.add_option("FILE", arguments_.file, "A .qla program, OpenQASM, QIR or qlathe's IR")
        ->required();
    shared(app.add_option("--set", assignments_,
                          "Override a param, or bind an OpenQASM input; may repeat"))
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    shared(app.add_option("--output", settings.only_output, "Work on this output alone"))
        ->type_name("NAME");
    shared(app.add_flag("--json", arguments_.json, "Print JSON"));
    shared(app.add_option("--seed", settings.seed, "Seed of every random draw (default 0)"))
        ->check(kWholeNumber);
    shared(
        app.add_option("--error", error_, "Whole error budget of a circuit file (default 1e-3)"));
    shared(app.add_flag("--unitary", settings.options.unitary, "Add no measurement or randomness"));
    shared(app.add_flag("--no-ancillas", settings.options.no_ancillas,
                        "Add no qubit to a circuit file"));
    shared(app.add_option("--mixing", settings.options.mixing,
                          "Let a circuit file's rotations draw random bits (default: on if it "
                          "reports measurements)"))
        ->type_name("on|off");
    shared(app.add_option("--max-qubits", settings.max_qubits, "Spend T gates to fit this many"))
        ->check(kWholeNumber);
    one_of({"count", "depth"}, shared(app.add_option_function<std::string>(
                                   "--optimize",
                                   [&](const std::string& aim) {
                                     settings.options.minimise_depth = aim == "depth";
                                     arguments_.estimate.aim_given = true;
                                   },
                                   "Choose constructions by T count (default) or by T depth")));
    shared(app.add_option("--max-depth", settings.options.max_depth,
                          "Run a readout more often to fit this T depth"))
        ->check(CLI::Range(1.0, 1e300).description(""));
    shared(app.add_option("--after", settings.after, "Stop after this pass"))->type_name("PASS");
    shared(app.add_option("-O", settings.options.level,
                          "Optimise: 0 not at all, 2 by default, 3 for minutes"))
        ->check(CLI::Range(0, 3).description(""))
        ->each([&settings](const std::string&) { settings.level_given = true; });
    shared(app.add_option("--threads", threads_, "Threads to use (default: all cores)"))
        ->check(CLI::Range(1, 4096).description(""));
    return app;
  }

  void add_run() {
    CLI::App& app = command(
        "run", "Compile and simulate; print each output beside its reference value", run_command);
    SimulationRequest& request = arguments_.simulation;
    CLI::Option* shots =
        app.add_option("--shots", request.shots, "Runs of a circuit file (default 1024)")
            ->check(kWholeNumber)
            ->check(CLI::Range(std::uint64_t{1}, std::uint64_t{1'000'000'000}).description(""));
    app.add_flag("--state", request.state, "Print a circuit file's amplitudes")->excludes(shots);
    app.add_flag("--flat", arguments_.settings.flat, "Apply every gate in turn");
    app.add_option("--save", arguments_.saved,
                   "Write an output that is a string, such as a plot, to a file; may repeat")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false);
    app.add_option("--checkpoint", arguments_.checkpoint,
                   "Save each training's state in this file, and resume from it if it exists")
        ->type_name("FILE");
    add_classical(app);
    one_of({runtime::kSimulatorNames.begin(), runtime::kSimulatorNames.end()},
           app.add_option_function<std::string>(
               "--simulator",
               [&](const std::string& name) {
                 const auto& names = runtime::kSimulatorNames;
                 request.options.simulator = static_cast<runtime::Simulator>(
                     std::ranges::find(names, name) - names.begin());
               },
               "Keep to one way of holding the state"));
    one_of({"double", "single"},
           app.add_option_function<std::string>(
               "--precision",
               [&](const std::string& name) {
                 using enum runtime::Precision;
                 request.options.precision = name == "single" ? Single : Double;
               },
               "Of a circuit file's dense state; single takes half the time and memory"));
    add_memory_limit(app);
  }

  void add_verify() {
    CLI::App& app = command("verify", "Check every pass on FILE, or that OTHER does what FILE says",
                            verify_command);
    CLI::Option* other = app.add_option("OTHER", arguments_.other_file, "A circuit file");
    app.add_option("--hardware", arguments_.estimate.hardware,
                   "Also lay the circuits out on this hardware, and check the schedule")
        ->type_name("NAME|FILE")
        ->excludes(other);
    app.add_option("--data-qubits", arguments_.comparison.data_qubits,
                   "Of two circuit files, take all but this many qubits as ancillas")
        ->check(kWholeNumber);
    app.add_option("--effort", arguments_.comparison.seconds,
                   "About how many seconds to spend simulating two circuit files (default 20)")
        ->check(CLI::Range(0.01, 1e6).description(""));
    add_memory_limit(app);
  }

  void add_opt() {
    command("opt", "Run the named passes and print the IR", opt_command)
        .footer(pass_list())
        ->add_option("--passes", arguments_.passes, "Separated by commas (default: none)")
        ->delimiter(',')
        ->allow_extra_args(false);
  }

  void add_memory_limit(CLI::App& app) {
    const auto limit = [&arguments = arguments_](std::size_t bytes) {
      arguments.settings.max_memory = arguments.simulation.options.memory_limit = bytes;
    };
    app.add_option_function<std::size_t>("--max-memory", limit,
                                         "For a simulated state, such as 8GiB (default: 4GiB for a "
                                         "program, and 3/4 of the machine's for a circuit)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
  }

  void add_hardware(CLI::App& app) {
    app.add_option("--hardware", arguments_.estimate.hardware,
                   "Choose constructions by their qubit-seconds on this hardware")
        ->type_name("NAME|FILE");
  }

  void add_compile() {
    CLI::App& app = command("compile", "Write the circuit as Clifford+T", compile_command);
    app.add_option("-o", arguments_.destination.path,
                   "The file, or FOLDER/ for a file for each circuit (default: print it)")
        ->type_name("PATH");
    one_of(format_names(), app.add_option("--emit", arguments_.destination.format,
                                          "The format (default: by the extension, else qasm3)"));
    app.add_flag("--flat", arguments_.settings.flat, "One gate a line, as Qiskit loads it");
    add_hardware(app);
    app.add_option("--max-flat-operations", arguments_.settings.max_flat_operations,
                   "Refuse a flat file of more operations than this")
        ->check(kWholeNumber);
  }

  void add_count() {
    CLI::App& app =
        command("count", "Count qubits and gates, in total and by function", count_command);
    app.footer(pass_list());
    app.add_flag("--per-pass", arguments_.per_pass, "Also count after each pass");
    add_hardware(app);
    add_classical(app);
  }

  void add_classical(CLI::App& app) {
    app.add_flag("--classical", arguments_.settings.classical,
                 "Also run the library's classical rivals, beside the quantum cost");
  }

  void add_estimate() {
    CLI::App& app = command(
        "estimate", "Lay out on a surface code: physical qubits, time and failure probability",
        estimate_command);
    app.get_option("FILE")->required(false);
    EstimateRequest& request = arguments_.estimate;
    add_machine_flags(app);
    app.add_option("--counts", request.counts, "In place of FILE, such as qubits=100,t=1e6,ccz=0");
    app.add_option("--schedule", request.schedule, "Write the schedule as JSON")->type_name("FILE");
    app.add_option("--picture", request.picture, "Draw the floor plan as SVG")->type_name("FILE");
  }

  void add_machine_flags(CLI::App& app) {
    EstimateRequest& request = arguments_.estimate;
    app.add_option("--hardware", request.hardware,
                   "A preset (default qubit_gate_ns_e3) or a description in JSON")
        ->type_name("NAME|FILE");
    app.add_option("--model", request.model, "routed (default), or the formula qdk or litinski");
    app.add_option("--failure", request.failure,
                   "The most that the whole run may fail (default 0.01)");
    app.add_flag("--no-cultivation", request.no_cultivation, "Make magic states by distillation");
    app.add_flag("--no-store", request.no_store, "Keep idle qubits out of dense storage");
    app.add_option("--max-physical-qubits", request.max_physical_qubits, "Spend time to fit");
    app.add_option("--max-seconds", request.max_seconds, "Spend qubits to finish in time");
  }

  void add_report() {
    CLI::App& app =
        command("report", "Show results, costs, errors and the layout in one page", report_command);
    app.add_option("-o", arguments_.destination.path, "The page, which is HTML")
        ->type_name("FILE")
        ->required();
    app.add_flag("--no-run", arguments_.no_run, "Leave the simulation out");
    app.add_option(
           "--run-seconds", arguments_.run_seconds,
           fmt::format("Leave the simulation out if it takes longer (default {})", kReportSeconds))
        ->check(CLI::Range(0.01, 1e9).description(""));
    app.add_flag("--no-layout", arguments_.no_layout, "Leave the surface code out");
    add_machine_flags(app);
  }

  void add_sweep() {
    CLI::App& app = command("sweep", "Count or estimate over a grid of parameters", sweep_command);
    SweepRequest& request = arguments_.sweep;
    app.add_option("--over", request.axes, "An axis, such as rows=8,16,32; may repeat")
        ->type_name("NAME=VALUES")
        ->allow_extra_args(false)
        ->required();
    app.add_option("-o", arguments_.destination.path, "Write CSV, or JSON if so named; can resume")
        ->type_name("FILE");
    app.add_option("--plot", request.plot, "Draw the figures as SVG")->type_name("FILE");
    app.add_flag("--estimate", request.estimate, "Also lay out each point");
    app.add_option("--point", request.point)->group("");
    const std::size_t own = app.get_options().size();
    add_machine_flags(app);
    app.callback([this, &app, &request, own] {
      handler_ = sweep_command;
      const std::set<std::string> idle{"--over",    "-o",     "--plot",
                                       "--threads", "--json", "--estimate"};
      for (std::size_t position = 0; const CLI::Option* option : app.get_options()) {
        const bool describes_machine = position++ >= own;
        if (option->empty() || idle.contains(option->get_name())) continue;
        request.estimate = request.estimate || describes_machine;
        request.flags +=
            fmt::format("{} {}\n", option->get_name(), fmt::join(option->results(), "\n"));
      }
    });
  }

  void add_completion() {
    app_.add_subcommand("completion", "Print a script with which a shell completes commands")
        ->add_option("SHELL", shell_, "bash, zsh or fish")
        ->required()
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  }

  void add_describe() {
    app_.add_subcommand("describe", "Print a part of the reference manual, as Markdown")
        ->add_option("TOPIC", topics_,
                     "commands, passes or builtins; or modules and functions, as in svm.score")
        ->required();
  }

  std::vector<CommandHelp> command_help() const {
    std::vector<CommandHelp> commands;
    for (const CLI::App* app : app_.get_subcommands({})) {
      CommandHelp& command =
          commands.emplace_back(CommandHelp{app->get_name(), app->get_description()});
      for (const CLI::Option* option : app->get_options()) {
        if (option->get_group().empty()) continue;
        const bool takes_value = option->nonpositional() && option->get_items_expected_max() > 0;
        command.flags.push_back(
            {option->get_name(), takes_value ? option->get_type_name() : "",
             option->get_description(),
             option->get_group() == kSharedGroup || option == app->get_help_ptr()});
      }
    }
    return commands;
  }

  /// CLI11 names neither a mistyped command nor the flag that was meant.
  InputError usage_error(const CLI::ParseError& error, const std::string& first_word) const {
    const std::vector<CommandHelp> commands = command_help();
    const auto command = std::ranges::find(commands, first_word, &CommandHelp::name);
    std::vector<std::string> known;
    if (command == commands.end()) {
      std::ranges::transform(commands, std::back_inserter(known), &CommandHelp::name);
      return InputError(fmt::format("{} is no command", frontend::data::quote(first_word)),
                        frontend::data::offer_names(first_word, known, "commands"));
    }
    const std::string help = fmt::format("'qlathe {} --help' lists its flags", first_word);
    std::ranges::transform(command->flags, std::back_inserter(known), &FlagHelp::name);
    for (const std::string& word : app_.remaining(true)) {
      if (!word.starts_with('-')) continue;
      const auto nearest = frontend::data::nearest_name(word.substr(0, word.find('=')), known);
      return InputError(fmt::format("'{}' has no flag {}", first_word, frontend::data::quote(word)),
                        nearest ? fmt::format("did you mean '{}'? {}", *nearest, help) : help);
    }
    return InputError(error.what(), help);
  }

  void finish_settings() {
    Settings& settings = arguments_.settings;
    for (const std::string& assignment : assignments_) {
      const std::size_t equals = assignment.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw InputError(fmt::format("'--set {}' is not of the form NAME=VALUE", assignment),
                         "write it without spaces, as in --set rows=32");
      }
      settings.parameters[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    }
    if (!error_) return;
    if (!std::isfinite(*error_) || *error_ < 0) {
      throw InputError(fmt::format("--error cannot be {}", *error_),
                       "give a finite number that is not negative, such as 1e-3");
    }
    settings.options.error = *error_;
    settings.error_given = true;
  }

  void note_idle_flags(std::ostream& err) const {
    if (arguments_.file.extension() != ".qla") return;
    for (const char* flag : {"--error", "--mixing", "--shots", "--state"}) {
      const CLI::Option* option = app_.get_subcommands().front()->get_option_no_throw(flag);
      if (option == nullptr || option->empty()) continue;
      err << fmt::format(
          "note: {} is for circuit files; a program states what it reads out, and how exactly\n",
          flag);
    }
  }

  CLI::App app_{"qlathe compiles quantum algorithms and their data to Clifford+T.", "qlathe"};
  Arguments arguments_;
  Handler handler_ = nullptr;
  std::vector<std::string> assignments_;
  std::optional<double> error_;
  std::string shell_;
  std::vector<std::string> topics_;
  unsigned threads_ = 0;
};

}  // namespace

int run_command_line(std::vector<std::string> words, std::ostream& out, std::ostream& err,
                     const Caller& caller) {
  try {
    CommandLine line(caller, words.empty() ? "" : words.front());
    return line.run(std::move(words), out, err);
  } catch (const InputError& error) {
    err << error.render();
    return kBadInput;
  } catch (const Error& error) {
    err << error.render();
    return kCheckFailed;
  } catch (const std::bad_alloc&) {
    err << Error("out of memory", "try a smaller problem, or a larger machine").render();
    return kBadInput;
  } catch (const std::exception& error) {
    err << Error(error.what(), "this is a fault in qlathe; please report it with your input")
               .render();
    return kCheckFailed;
  }
}

}  // namespace qlathe::driver::cli
