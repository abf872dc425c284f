// The example programs, beside their plain C++ under OpenMP, and beside peers/programs.cl.

#include "../examples/programs/all.hpp"
#include "ours.hpp"

static void enter_ours(const std::string& work, program (*make)(const settings&),
                       const named_policies& policies) {
  for (const auto& named : policies) {
    enter(work, 1, named.first, [make, named]() -> trial {
      const program problem = make({});
      const auto found = std::make_shared<answer>();
      return {[=] { *found = problem.run(named.second); },
              [=] { return problem.agree(*found, problem.plain()); },
              named.first == "sw automatic" ? 2.0 : 0};
    });
  }
}

void enter_programs(bool has_gpu) {
  for (const auto& each : all_programs()) {
    const std::string work = "program." + each.first;
    enter(work, 1, "OpenMP", [make = each.second]() -> trial {
      return {[problem = make({})] { problem.plain(); },
              [] { return true; }};  // It is the reference.
    });
    enter_ours(work, each.second, every_policy());
    if (has_gpu)
      enter_ours("gpu_program_" + each.first, each.second,
                 {{"sw gpu", sw::gpu}, {"sw gpu fast_math", sw::gpu.fast_math()}});
  }
}
