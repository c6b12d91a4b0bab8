#include "frontend/qla/scope.h"

#include <fmt/core.h>

#include <compare>

#include "frontend/data/text.h"
#include "frontend/qla/builtins.h"

namespace qlathe::frontend::qla {
namespace {

/// A name that is looked for. It orders as a string does, but most comparisons end at the first
/// letter, with no call.
struct Sought {
  std::string_view name;

  std::strong_ordering operator<=>(std::string_view other) const {
    const auto first = [](std::string_view text) {
      return static_cast<unsigned char>(text.empty() ? 0 : text.front());
    };
    return first(name) != first(other) ? first(name) <=> first(other) : name <=> other;
  }
};

}  // namespace

Value* Scope::find(std::string_view name) {
  for (Scope* scope = this; scope != nullptr; scope = scope->parent.get()) {
    if (const auto found = scope->names.find(Sought{name}); found != scope->names.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

ScopeKeeper::~ScopeKeeper() {
  for (const ScopeRef& scope : escaped_) scope->names.clear();
}

void ScopeKeeper::release(ScopeRef scope) {
  if (scope.use_count() == 1) return;
  const auto own_functions = std::ranges::count_if(scope->names, [&](const auto& entry) {
    const auto* closure = std::get_if<ClosureRef>(&entry.second);
    return closure != nullptr && closure->use_count() == 1 && (*closure)->scope == scope;
  });
  if (scope.use_count() == 1 + own_functions) {
    scope->names.clear();
  } else {
    escaped_.push_back(std::move(scope));
  }
}

InputError unknown_name(std::string_view name, const Scope& scope) {
  std::vector<std::string> known;
  for (const Scope* outer = &scope; outer != nullptr; outer = outer->parent.get()) {
    for (const auto& entry : outer->names) known.emplace_back(entry.first);
  }
  for (const auto& entry : predefined_names()) known.push_back(entry.first);
  known.insert(known.end(), {"true", "false"});
  const std::optional<std::string> nearest = data::nearest_name(name, known);
  return InputError(
      fmt::format("unknown name {}", data::quote(name)),
      nearest ? fmt::format("did you mean '{}'?", *nearest)
              : "declare it first with let or def; a name ends with the block that declares it");
}

}  // namespace qlathe::frontend::qla
