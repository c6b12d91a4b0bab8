#include "passes/arithmetic/logic.h"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "ir/adjoint.h"
#include "passes/arithmetic/pebbling.h"
#include "passes/memory/lookup.h"
#include "passes/memory/products.h"
#include "support/bits.h"

namespace qlathe::passes {
namespace {

constexpr std::size_t kLongestParity = 6;
/// Up to here a table is cheapest as parities of the products of its address bits.
constexpr std::size_t kMaxProductAddressBits = 4;

}  // namespace

struct Logic::Load {
  /// Loads of equal words share one, and with it their function.
  struct Table {
    Words words;
    LookupTable table{words};
  };

  std::shared_ptr<const Table> shared;
  Parities operands;  ///< The control, if there is one, and the address.
  bool controlled;
  std::uint32_t first_wire;
  unsigned bits;
};

Parity Parity::operator^(const Parity& other) const {
  Parity sum = constant(flipped != other.flipped);
  std::ranges::set_symmetric_difference(wires, other.wires, std::back_inserter(sum.wires));
  return sum;
}

Parity Logic::push(Wire wire) {
  wires_.push_back(std::move(wire));
  return {{static_cast<std::uint32_t>(wires_.size() - 1)}};
}

Parities Logic::input(unsigned bits) {
  inputs_ += bits;
  Parities values(bits);
  std::ranges::generate(values, [&] { return push({}); });
  return values;
}

Parity Logic::shortened(const Parity& value) {
  if (value.wires.size() <= kLongestParity) return value;
  const auto [known, fresh] = known_.try_emplace({{}, {}, value});
  if (fresh) known->second = push({{}, {}, value});
  return known->second;
}

Parity Logic::product(const Parity& a, const Parity& b, const Parity& plus) {
  if (a.is(false) || b.is(false) || a == !b) return plus;
  if (a.is(true) || a == b) return shortened(b ^ plus);
  if (b.is(true)) return shortened(a ^ plus);
  if (std::max(a.wires.size(), b.wires.size()) > kLongestParity) {
    // One may turn out to be the other's wire, so the cases above must be tried again.
    const Parity first = shortened(a);
    return product(first, shortened(b), plus);
  }
  if (b < a) return product(b, a, plus);
  const auto [known, fresh] = known_.try_emplace({a, b, plus});
  if (fresh) known->second = push({a, b, shortened(plus)});
  return known->second;
}

Parity Logic::all(Parities conditions) {
  if (conditions.empty()) return Parity::constant(true);
  std::sort(conditions.begin(), conditions.end());
  conditions.erase(std::unique(conditions.begin(), conditions.end()), conditions.end());
  for (std::size_t next = 0; next + 1 < conditions.size(); next += 2) {
    conditions.push_back(product(conditions[next], conditions[next + 1]));
  }
  return conditions.back();
}

Parities Logic::separate(std::span<const Parity> values) {
  Parities apart;
  for (const Parity& value : values) {
    const bool alone =
        value.wires.size() == 1 && !value.flipped && std::ranges::count(apart, value) == 0;
    apart.push_back(alone ? value : push({{}, {}, value}));
  }
  return apart;
}

Parities Logic::read(std::vector<std::uint64_t> words, const Parities& address, unsigned bits,
                     const Parity& control) {
  words.resize(power_of_two(address.size()));
  for (std::uint64_t& word : words) word &= low_mask(bits);
  Parities values(bits);
  if (address.size() <= kMaxProductAddressBits) {
    Parities products{control};
    for (const Parity& bit : address) {
      const std::size_t step = products.size();
      for (std::size_t i = 0; i < step; ++i) products.push_back(product(products[i], bit));
      for (std::size_t i = 0; i < words.size(); ++i) {
        if ((i & step) != 0) words[i] ^= words[i - step];
      }
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
      for (unsigned k = 0; k < bits; ++k) {
        if (bit_of(words[i], k)) values[k] = values[k] ^ products[i];
      }
    }
    return values;
  }
  const std::uint64_t used = std::reduce(words.begin(), words.end(), 0UL, std::bit_or());
  Parities operands = address;
  if (!control.is(true)) operands.insert(operands.begin(), control);
  operands = separate(operands);
  const auto alike = std::ranges::find_if(
      wires_, [&](const Wire& wire) { return wire.load && wire.load->shared->words == words; });
  auto shared = alike != wires_.end()
                    ? alike->load->shared
                    : std::make_shared<const Load::Table>(Load::Table{std::move(words)});
  const auto load = std::make_shared<const Load>(
      Load{std::move(shared), std::move(operands), !control.is(true),
           static_cast<std::uint32_t>(wires_.size()), static_cast<unsigned>(std::bit_width(used))});
  for (unsigned k = 0; k < load->bits; ++k) {
    const Parity value = push({.load = load});
    if (bit_of(used, k)) values[k] = value;
  }
  return values;
}

std::vector<bool> Logic::needed(std::span<const Parity> wanted) const {
  std::vector<bool> marks(wires_.size());
  const auto mark = [&](const Parity& value) {
    for (const std::uint32_t wire : value.wires) marks[wire] = true;
  };
  std::ranges::for_each(wanted, mark);
  for (std::size_t i = wires_.size(); i-- > 0;) {
    if (!marks[i]) continue;
    const Wire& wire = wires_[i];
    for (const Parity* operand : {&wire.a, &wire.b, &wire.plus}) mark(*operand);
    if (!wire.load) continue;
    marks[wire.load->first_wire] = true;
    std::ranges::for_each(wire.load->operands, mark);
  }
  return marks;
}

double Logic::t_count(std::uint32_t wire, const Options& options) const {
  if (const Load* load = wires_[wire].load.get(); load && load->first_wire == wire) {
    return load->shared->table.load_and_unload({load->controlled}, options).t_count;
  }
  return t_count_of(wires_[wire].a.is_constant() ? 0 : 1, 0, options.unitary);
}

double Logic::t_count(std::span<const Parity> wanted, const Options& options) const {
  const std::vector<bool> marks = needed(wanted);
  double total = 0;
  for (std::uint32_t i = 0; i < wires_.size(); ++i) {
    if (marks[i]) total += t_count(i, options);
  }
  return total;
}

std::vector<std::uint32_t> Logic::schedule(std::span<const Parity> wanted,
                                           const Options& options) const {
  const std::vector<bool> marks = needed(wanted);
  std::vector<Pebble> pebbles;
  std::vector<std::uint32_t> first_wires;
  std::vector<std::uint32_t> pebble_of(wires_.size());
  for (std::uint32_t i = inputs_; i < wires_.size(); ++i) {
    if (!marks[i]) continue;
    const Wire& wire = wires_[i];
    if (!wire.load || wire.load->first_wire == i) {
      Pebble pebble{{}, wire.load ? wire.load->bits : 1, t_count(i, options)};
      for (const Parity& operand :
           wire.load ? wire.load->operands : Parities{wire.a, wire.b, wire.plus}) {
        for (const std::uint32_t source : operand.wires) {
          if (source >= inputs_) pebble.operands.push_back(pebble_of[source]);
        }
      }
      pebbles.push_back(std::move(pebble));
      first_wires.push_back(i);
    }
    pebble_of[i] = pebbles.size() - 1;
  }
  for (const Parity& value : wanted) {
    for (const std::uint32_t wire : value.wires) {
      if (wire >= inputs_) pebbles[pebble_of[wire]].wanted = true;
    }
  }
  std::vector<std::uint32_t> order = pebbling_order(pebbles, options.lookup_scratch);
  for (std::uint32_t& step : order) step = first_wires[step];
  return order;
}

void Logic::emit(ir::Builder& b, ir::QubitSpan inputs, std::span<const Parity> wanted,
                 const Options& options, const std::function<void(const Computed&)>& use) const {
  Computed computed(b);
  ir::Qubits& qubits = computed.qubits_;
  qubits.assign(inputs.begin(), inputs.end());
  qubits.resize(wires_.size());
  std::vector<bool> held(wires_.size());
  std::map<std::pair<const Load::Table*, bool>, ir::FunctionId> loads;
  const auto write = [&](std::uint32_t i, ir::QubitSpan own, bool erases) {
    const auto& [left, right, plus, load] = wires_[i];
    if (load) {
      const auto [known, fresh] = loads.try_emplace({load->shared.get(), load->controlled});
      if (fresh) {
        known->second = load->shared->table.define_load(b.module(), b.function().name + "_table",
                                                        load->controlled, load->bits, options);
      }
      return b.call(erases ? ir::adjoint_of(b.module(), known->second) : known->second,
                    {computed.qubits(load->operands), own});
    }
    if (erases) computed.add_to(own.front(), plus);
    if (!left.is_constant()) {
      computed.write_product(erases ? ir::OpCode::Unand : ir::OpCode::And, own.front(), left,
                             right);
    }
    if (!erases) computed.add_to(own.front(), plus);
  };
  b.within(
      [&] {
        ir::Qubits released;
        for (const std::uint32_t i : schedule(wanted, options)) {
          const auto own = std::span(qubits).subspan(i, wires_[i].load ? wires_[i].load->bits : 1);
          for (ir::Qubit& qubit : own) {
            if (held[i]) {
              released.push_back(qubit);
            } else if (released.empty()) {
              qubit = b.scratch();
            } else {
              qubit = released.back();
              released.pop_back();
            }
          }
          write(i, own, held[i]);
          held[i] = !held[i];
        }
      },
      [&] { use(computed); });
}

void Logic::Computed::add_to(ir::Qubit target, const Parity& value) const {
  for (const std::uint32_t wire : value.wires) {
    if (qubits_[wire] != target) b_.cx(qubits_[wire], target);
  }
  if (value.flipped) b_.x(target);
}

ir::Qubits Logic::Computed::qubits(std::span<const Parity> values) const {
  ir::Qubits found;
  for (const Parity& value : values) found.push_back(qubits_[value.wires.front()]);
  return found;
}

void Logic::Computed::expose_on(std::uint32_t wire, const Parity& value,
                                const ir::Builder::Block& use) const {
  add_to(qubits_[wire], value);
  use();
  add_to(qubits_[wire], value);
}

void Logic::Computed::expose(const Parity& value, const std::function<void(ir::Qubit)>& use) const {
  expose_on(value.wires.back(), value, [&] { use(qubits_[value.wires.back()]); });
}

// One factor is gathered on a wire that the other does not read.
void Logic::Computed::write_product(ir::OpCode code, ir::Qubit target, const Parity& a,
                                    const Parity& b) const {
  const auto own = std::find_if(a.wires.rbegin(), a.wires.rend(), [&](std::uint32_t wire) {
    return !std::ranges::binary_search(b.wires, wire);
  });
  if (own == a.wires.rend()) return write_product(code, target, b, a);
  expose_on(*own, a, [&] {
    expose(b, [&](ir::Qubit second) { b_.gate(code, qubits_[*own], second, target); });
  });
}

}  // namespace qlathe::passes
