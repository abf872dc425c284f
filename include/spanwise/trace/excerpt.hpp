#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "value.hpp"

namespace spanwise::detail {

/// A function of ours that has no branch, reads no host value, and computes each output. It is
/// recorded once, and then copied onto each tape, which is far quicker. Call it inside an `own_if`,
/// which is never replayed.
template <class T, std::size_t Inputs, std::size_t Outputs>
class excerpt {
 public:
  template <class Function>
  explicit excerpt(Function function) {
    const recorder writer(tape_);
    const auto outputs = function(made<Inputs>([](std::size_t /*k*/) {
      return recorder::current().emit(operation::operand, scalar_type_of<T>());
    }));
    for (std::size_t k = 0; k < Outputs; ++k) outputs_[k] = outputs[k].id();
  }

  std::array<value<T>, Outputs> operator()(const std::array<value<T>, Inputs>& inputs) const {
    std::array<node_id, Inputs> ids;
    for (std::size_t k = 0; k < Inputs; ++k) ids[k] = inputs[k].id();
    const node_id shift = recorder::current().splice(tape_.nodes, ids);
    return made<Outputs>([&](std::size_t k) { return outputs_[k] + shift; });
  }

 private:
  template <std::size_t Count, class NodeOf>
  static std::array<value<T>, Count> made(NodeOf node_of) {
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
      return std::array{value<T>(from_node{node_of(K)})...};
    }(std::make_index_sequence<Count>{});
  }

  tape tape_;
  std::array<node_id, Outputs> outputs_{};
};

}  // namespace spanwise::detail
