#include <gmock/gmock.h>

#include <random>
#include <utility>

#include "backends/surface_code/checker.h"
#include "backends/surface_code/factories.h"
#include "backends/surface_code/gadgets.h"
#include "backends/surface_code/programs.h"
#include "backends/surface_code/replay.h"
#include "backends/surface_code/sample.h"
#include "backends/surface_code/store.h"
#include "backends/surface_code/waves.h"
#include "ir/builder.h"
#include "runtime/equivalence/equivalence.h"
#include "support/interrupt.h"

namespace qlathe::backends::surface_code {
namespace {

using ir::OpCode;

ir::Module surface_module(std::uint32_t qubits,
                          const std::function<void(ir::Builder&, const ir::Qubits&)>& write) {
  ir::Module module;
  module.entry = ir::define_once(module, {"main", {{"q", ir::Role::Operand, qubits}}},
                                 [&](ir::Builder& b) { write(b, b.qubits("q")); });
  return module;
}

/// An AND from four T gates, whose target is its first qubit. Without the last S it is off by a
/// controlled phase.
ir::FunctionId surface_and(ir::Module& module, bool exact = true) {
  const ir::Function signature{"anything",
                               {{"out", ir::Role::Fresh, 1}, {"in", ir::Role::Control, 2}}};
  return ir::define_once(module, signature, [&](ir::Builder& b) {
    const ir::Qubit out{0};
    b.h(out);
    for (const unsigned i : {0, 1, 2, 3}) {
      b.gate(i % 2 ? OpCode::Tdg : OpCode::T, out);
      b.cx(ir::Qubit{1 + i % 2}, out);
    }
    b.h(out);
    if (exact) b.gate(OpCode::S, out);
  });
}

Layout routed(Program program, Pattern pattern = Pattern::Fours, Timing timing = {1, 2, 4}) {
  const std::uint32_t ccz = pattern == Pattern::OpenFours ? 1 : 2;
  Layout layout{floor_plan(program.qubits, pattern,
                           {ccz, ccz, program.stored > 0, pattern != Pattern::OpenFours})
                    .value(),
                timing};
  std::vector<Tile> placement = place(program, layout.plan);
  std::vector<Schedule> schedules = route(program, layout.plan, placement, timing);
  layout.circuits.push_back({std::move(program), std::move(placement), std::move(schedules)});
  return layout;
}

ir::Module random_surface_module(unsigned seed, std::uint32_t qubits, int gates) {
  std::mt19937 random(seed);
  return surface_module(qubits, [&](ir::Builder& b, ir::Qubits q) {
    const ir::Variable bit = b.variable("m", ir::Type::Bit);
    const auto gate = [&] {
      constexpr std::array kCodes{OpCode::CX, OpCode::CX, OpCode::CX,   OpCode::CZ, OpCode::H,
                                  OpCode::S,  OpCode::X,  OpCode::Swap, OpCode::T};
      std::ranges::shuffle(q, random);
      const OpCode code = kCodes[random() % kCodes.size()];
      b.gate(code, q[0], info(code).qubits == 2 ? q[1] : ir::Qubit{});
    };
    for (int i = 0; i < gates; ++i) {
      gate();
      switch (random() % 10) {
        case 0: b.measure(q[random() % 2], bit); break;
        case 1: b.when(b.read(bit), [&] { gate(), gate(); }); break;
        case 2:
          b.reset(q[0]);
          b.call(surface_and(b.module()), {ir::QubitSpan(q).first(3)});
          break;
        default: break;
      }
    }
  });
}

TEST(SurfaceCode, RandomCircuitsPassTheChecker) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const ir::Module module = random_surface_module(seed, 3 + seed, 150);
    const Timing timing{seed % 7, 1 + seed % 5, 3 + seed % 3, 1 + seed % 4, 1 + seed % 6};
    const Program program =
        lattice_program(module, 1, {seed % 5 ? Cnots::Folded : Cnots::Eager, seed % 4});
    const Pattern pattern{static_cast<std::uint8_t>(seed % 3)};
    EXPECT_NO_THROW(check_layout(routed(program, pattern, timing))) << seed;
    if (const std::optional<Program> stored = with_store(program, 3)) {
      EXPECT_NO_THROW(check_layout(routed(*stored, Pattern::Fours, timing))) << seed;
    }
  }
}

TEST(SurfaceCode, RoutingStopsWhenAsked) {
  const Program program = lattice_program(random_surface_module(1, 12, 300));
  const InterruptWatch watch([] { return true; });
  const auto route_often = [&] {
    for (int i = 0; i < 1000; ++i) routed(program);
  };
  EXPECT_THROW(route_often(), Interrupted);
}

TEST(SurfaceCode, MergesWithAStoreAndPairsDoWhatTheGatesDo) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    std::mt19937 random(seed);
    const ir::Module module = surface_module(7, [&](ir::Builder& b, ir::Qubits q) {
      const ir::Variable bit = b.variable("m", ir::Type::Bit);
      b.function().results = {bit};
      b.measure(q[0], bit);
      for (int round = 0; round < 3; ++round) {
        b.when(b.read(bit), [&] { b.gate(OpCode::CZ, q[1], q[0]); });
        std::ranges::shuffle(q, random);
        for (std::size_t i = 1; i < q.size(); ++i) b.cx(q[0], q[i]);
        b.x(q[1]), b.h(q[2]), b.gate(OpCode::T, q[3]);
      }
    });
    const Program program = with_store(lattice_program(module), 3).value();
    const Layout layout = routed(program, Pattern::Fours, {200, 2, 4});
    check_layout(layout);
    EXPECT_TRUE(runtime::check_equivalence(module, replay(layout.circuits[0], module),
                                           {.error = 1e-6, .seconds = 1})
                    .passed());
  }
}

TEST(SurfaceCode, TheCheckerNamesEachKindOfFault) {
  const Layout sound = routed(lattice_program(random_surface_module(1, 12, 200)));
  const std::vector<Operation>& operations = sound.circuits[0].program.stretches[0].operations;
  using Damage = std::function<void(Layout&, Schedule&, Action&)>;
  // Damages each action in turn, until the checker gives this cause.
  const auto is_found = [&](const char* cause, const Damage& damage) {
    for (std::size_t i = 0; i < sound.circuits[0].schedules[0].actions.size(); ++i) {
      Layout layout = sound;
      Schedule& schedule = layout.circuits[0].schedules[0];
      damage(layout, schedule, schedule.actions[i]);
      try {
        check_layout(layout);
      } catch (const CheckFailure& failure) {
        if (std::string_view(failure.what()).find(cause) != std::string_view::npos) return true;
      }
    }
    return false;
  };
  const auto hurry = [&](Layout&, Schedule& schedule, Action& action) {
    for (Action& part : schedule.actions) {
      if (part.operation == action.operation && part.start > 0) --part.start;
    }
  };
  EXPECT_TRUE(is_found("used twice at once", hurry));
  EXPECT_TRUE(is_found("depends on has ended", hurry));
  EXPECT_TRUE(is_found("reaction time is over", hurry));
  EXPECT_TRUE(is_found("not connected", [](Layout&, Schedule& schedule, Action& action) {
    if (action.tile_count < 4) return;
    schedule.tiles[action.first_tile + 1] = schedule.tiles[action.first_tile + --action.tile_count];
  }));
  EXPECT_TRUE(is_found("misses a boundary", [&](Layout& layout, Schedule&, Action& action) {
    if (operations[action.operation].kind != Kind::S) return;
    Touch& touch = layout.circuits[0].program.stretches[0].operations[action.operation].touches[0];
    touch.basis = other(touch.basis);
  }));
  EXPECT_TRUE(is_found("leaves the lanes", [](Layout& layout, Schedule& schedule, Action& action) {
    if (action.tile_count > 0) schedule.tiles[action.first_tile] = layout.plan.sites[0];
  }));
  EXPECT_TRUE(is_found("does not exist yet", [](Layout& layout, Schedule&, Action&) {
    layout.timing.t_period += 4;
    layout.circuits[0].schedules[0].steps += 4;
  }));
  EXPECT_TRUE(is_found("not scheduled once",
                       [](Layout&, Schedule& schedule, Action&) { schedule.actions.pop_back(); }));
  EXPECT_TRUE(is_found("outlasts its stretch",
                       [](Layout&, Schedule& schedule, Action&) { --schedule.steps; }));
}

TEST(SurfaceCode, AnAndIsKnownByWhatItComputes) {
  ir::Module exact;
  EXPECT_THAT(as_and_gadget(exact[surface_and(exact)]),
              testing::Optional(testing::ElementsAre(1, 2, 0)));
  ir::Module off_by_a_phase;
  EXPECT_FALSE(as_and_gadget(off_by_a_phase[surface_and(off_by_a_phase, false)]));
}

TEST(SurfaceCode, AFanOutTakesTheTwoStepsOfOneCnot) {
  const Layout layout = routed(lattice_program(surface_module(30, [](ir::Builder& b, auto& q) {
    for (std::size_t i = 1; i < q.size(); ++i) b.cx(q[0], q[i]);
  })));
  EXPECT_EQ(layout.circuits[0].schedules[0].steps, 2);
}

TEST(SurfaceCode, CnotsAroundAPhaseWidenItsMergeAndNeverRun) {
  const Program program = lattice_program(surface_module(4, [](ir::Builder& b, auto& q) {
    b.within([&] { b.cx(q[0], q[1]), b.cx(q[1], q[2]); }, [&] { b.gate(OpCode::T, q[2]); });
  }));
  ASSERT_EQ(program.stretches[0].operations.size(), 1);
  EXPECT_EQ(program.stretches[0].operations[0].touches.size(), 3);
}

TEST(SurfaceCode, CorrectionsWithOneControlShareTheirMerges) {
  const Program program = lattice_program(surface_module(9, [](ir::Builder& b, auto& q) {
    for (const std::size_t i : {1, 2, 3, 4}) {
      const ir::Variable bit = b.variable("m", ir::Type::Bit);
      b.measure(q[4 + i], bit);
      b.when(b.read(bit), [&] { b.gate(OpCode::CZ, q[0], q[i]); });
    }
  }));
  EXPECT_EQ(program.count(Kind::Controlled), 1);
}

TEST(SurfaceCode, ASampleStandsForTheWholeRun) {
  const Program program = lattice_program(random_surface_module(3, 30, 8000), 5);
  const Program sample = sample_programs(std::array{&program}, routing_work(program) / 4)[0];
  EXPECT_LE(routing_work(sample), routing_work(program) / 3);
  EXPECT_NEAR(routed(sample).steps() / routed(program).steps(), 1, 0.2);
}

TEST(SurfaceCode, AStoredQubitTakesLessThanAPatch) {
  const Hardware& hardware = hardware_presets().front();
  EXPECT_LT(build_store(200, hardware, 25).qubits, 0.6 * 200 * tile_qubits(25));
  EXPECT_GE(build_store(200, hardware, 3).qubits, 200 * tile_qubits(3));
}

TEST(SurfaceCode, TGatesThatDoNotCommuteWaitForEachOther) {
  const Program program = lattice_program(surface_module(1, [](ir::Builder& b, auto& q) {
    b.repeat(10, [&] { b.gate(OpCode::T, q[0]), b.h(q[0]); });
  }));
  // One merge, then a reaction time and a measurement for each gate.
  EXPECT_EQ(routed(program, Pattern::Singles, {7, 1}).circuits[0].schedules[0].steps,
            1 + 10 * (7 + 1));
}

TEST(SurfaceCode, ALongLoopIsRoutedOnceAndCountedInFull) {
  const Program program = lattice_program(surface_module(2, [](ir::Builder& b, auto& q) {
    b.repeat(1'000'003,
             [&] { b.repeat(1'000'001, [&] { b.gate(OpCode::T, q[0]), b.cx(q[1], q[0]); }); });
  }));
  EXPECT_EQ(program.count(Kind::T), 1'000'003.0 * 1'000'001);
  EXPECT_LE(program.stretches.size(), 3);
  const Layout layout = routed(program);
  check_layout(layout);
  // Two ports, each held for three steps.
  EXPECT_GE(layout.steps(), 1.5 * program.count(Kind::T));
}

/// Runs a block of CNOTs on parities of the inputs.
void run_cnots(const Program& program, std::size_t block, std::vector<unsigned>& parities) {
  for (const Part& part : program.blocks[block]) {
    for (std::uint64_t turn = 0; turn < part.times; ++turn) {
      if (part.is_block) {
        run_cnots(program, part.index, parities);
        continue;
      }
      for (const Operation& operation : program.stretches[part.index].operations) {
        const unsigned controls = operation.touches[0].basis == Basis::Z ? 0 : 1;
        unsigned sum = 0;
        for (const Touch& touch : operation.side(controls)) sum ^= parities[touch.qubit];
        for (const Touch& touch : operation.side(1 - controls)) parities[touch.qubit] ^= sum;
      }
    }
  }
}

TEST(SurfaceCode, ALongFunctionIsWrittenOnceForAnyPatches) {
  constexpr int kTurns = 10'001;
  constexpr int kCalls = 12;
  constexpr std::array<std::array<unsigned, 2>, 3> kCnots{{{0, 1}, {1, 2}, {2, 0}}};
  const std::vector<unsigned> inputs{1, 2, 4, 8, 16};
  std::vector<unsigned> expected = inputs;
  std::mt19937 random(1);
  const Program program = lattice_program(surface_module(5, [&](ir::Builder& b, ir::Qubits q) {
    const ir::FunctionId mix =
        ir::define_once(b.module(), {"mix", {{"q", ir::Role::Operand, 3}}}, [&](ir::Builder& f) {
          f.repeat(kTurns, [&] {
            for (const auto [from, to] : kCnots) f.cx(ir::Qubit{from}, ir::Qubit{to});
          });
        });
    for (int call = 0; call < kCalls; ++call) {
      std::ranges::shuffle(q, random);
      b.call(mix, {ir::QubitSpan(q).first(3)});
      for (int turn = 0; turn < kTurns; ++turn) {
        for (const auto [from, to] : kCnots) expected[index(q[to])] ^= expected[index(q[from])];
      }
    }
  }));
  EXPECT_LE(std::ranges::count(program.stretches, "mix", &Stretch::function), 2);
  std::vector<unsigned> parities = inputs;
  run_cnots(program, program.blocks.size() - 1, parities);
  EXPECT_EQ(parities, expected);
}

TEST(SurfaceCode, CircuitsShareTheFunctionsThatAreEqual) {
  constexpr unsigned kCircuits = 30;
  constexpr std::uint64_t kTurns = 100'000;
  std::vector<ir::Module> modules;
  std::vector<CircuitRuns> circuits;
  modules.reserve(kCircuits);
  double t_gates = 0;
  for (unsigned i = 0; i < kCircuits; ++i) {
    modules.push_back(surface_module(2, [&](ir::Builder& b, const ir::Qubits& q) {
      const ir::FunctionId shared = ir::define_once(
          b.module(), {"shared", {{"q", ir::Role::Operand, 2}}}, [&](ir::Builder& f) {
            f.repeat(kTurns + i % 2, [&] { f.gate(OpCode::T, q[0]), f.cx(q[1], q[0]); });
          });
      b.repeat(i + 1, [&] { b.gate(OpCode::T, q[1]), b.h(q[1]); });
      b.call(shared, {q});
    }));
    circuits.push_back({&modules.back(), 1 + i % 3});
    t_gates += static_cast<double>((kTurns + i % 2 + i + 1) * (1 + i % 3));
  }
  const std::vector<Program> programs = lattice_programs(circuits);
  ASSERT_EQ(programs.size(), 1);
  EXPECT_EQ(programs[0].count(Kind::T), t_gates);
  // Each of the two kinds has its loop, and the turns that are left over.
  EXPECT_LE(std::ranges::count(programs[0].stretches, "shared", &Stretch::function), 4);
  check_layout(routed(programs[0]));
}

TEST(SurfaceCode, WavesFindAShortestPathOrNone) {
  std::mt19937 random(2);
  for (const std::uint32_t width : {5, 21, 63, 64, 65, 128, 131}) {
    FloorPlan plan{.width = width, .height = 19};
    plan.ground.resize(std::size_t{width} * plan.height);
    std::vector<std::uint64_t> taken(tile_words(plan.ground.size()));
    std::vector<Tile> open;
    for (Tile tile = width; tile < plan.ground.size() - width; ++tile) {
      if (plan.x(tile) % (width - 1) == 0) continue;
      plan.ground[tile] = Ground::Lane;
      random() % 3 == 0 ? add_tile(taken.data(), tile) : open.push_back(tile);
    }
    Waves waves(plan);
    for (int trial = 0; trial < 20; ++trial) {
      std::ranges::shuffle(open, random);
      std::vector<std::uint32_t> lengths(plan.ground.size());
      for (const Tile tile : open) lengths[tile] = kNothing;
      std::vector<Tile> queue{open[0]};
      lengths[open[0]] = 0;
      for (std::size_t i = 0; i < queue.size(); ++i) {
        for (const Tile next : {queue[i] - 1, queue[i] + 1, queue[i] - width, queue[i] + width}) {
          if (lengths[next] != kNothing) continue;
          lengths[next] = lengths[queue[i]] + 1;
          queue.push_back(next);
        }
      }
      std::vector<std::uint64_t> goals(taken.size());
      add_tile(goals.data(), open[1]);
      std::vector<Tile> path;
      const bool found = waves.run({open.data(), 1}, taken.data(), goals.data(), path).has_value();
      EXPECT_EQ(found ? path.size() : kNothing, lengths[open[1]]) << width;
      for (Tile last = open[1]; const Tile tile : path) {
        EXPECT_EQ(plan.distance(std::exchange(last, tile), tile), 1);
        EXPECT_FALSE(has_tile(taken.data(), tile));
      }
    }
  }
}

TEST(SurfaceCode, AFloorTooLargeForWavesPassesTheChecker) {
  EXPECT_NO_THROW(check_layout(routed(lattice_program(random_surface_module(4, 8000, 60)))));
}

TEST(SurfaceCode, RecipesUseCultivationOnlyAsFarAsItReaches) {
  const Hardware& hardware = hardware_presets().front();
  EXPECT_EQ(t_recipe(hardware, 1e-2)->protocol, "injection");
  EXPECT_EQ(t_recipe(hardware, 2e-7)->qubit_rounds, 23'000);
  EXPECT_THAT(t_recipe(hardware, 1e-12)->protocol, testing::HasSubstr("15-to-1"));
  EXPECT_LE(ccz_recipe(hardware, 1e-12)->error, 1e-12);
  EXPECT_FALSE(t_recipe(hardware, 1e-40));
}

}  // namespace
}  // namespace qlathe::backends::surface_code
