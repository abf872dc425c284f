// The example programs, beside their plain C++ under OpenMP.

#include "../examples/programs/all.hpp"
#include "ours.hpp"

void enter_programs(bool has_gpu) {
  named_policies policies{
      {"sw host", sw::host}, {"sw cpu", sw::cpu}, {"sw automatic", sw::automatic}};
  if (has_gpu) policies.emplace_back("sw gpu", sw::gpu);
  for (const auto& each : all_programs()) {
    const std::string work = "program." + each.first;
    enter(work, 1, "OpenMP", [make = each.second]() -> trial {
      return {[problem = make({})] { problem.plain(); },
              [] { return true; }};  // It is the reference.
    });
    for (const auto& named : policies) {
      enter(work, 1, named.first, [make = each.second, named]() -> trial {
        const program problem = make({});
        const auto found = std::make_shared<answer>();
        return {[=] { *found = problem.run(named.second); },
                [=] { return problem.agree(*found, problem.plain()); },
                named.first == "sw automatic" ? 2.0 : 0};
      });
    }
  }
}
