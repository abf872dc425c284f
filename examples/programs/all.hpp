#pragma once

#include <map>

#include "conjugate_gradient.hpp"
#include "equalise.hpp"
#include "heat.hpp"
#include "k_means.hpp"
#include "monte_carlo.hpp"
#include "n_body.hpp"
#include "statistics.hpp"
#include "stream.hpp"

inline std::map<std::string, program (*)(const settings&)> all_programs() {
  return {{"conjugate_gradient", conjugate_gradient::make},
          {"equalise", equalise::make},
          {"heat", heat::make},
          {"k_means", k_means::make},
          {"monte_carlo", monte_carlo::make},
          {"n_body", n_body::make},
          {"statistics", statistics::make},
          {"stream", stream::make}};
}
