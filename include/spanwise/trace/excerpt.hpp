#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "value.hpp"

namespace spanwise::detail {

/// A function of ours that has no branch and reads no host value. It is recorded once, and then
/// copied onto each tape, which is several times as quick.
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
    recorder& out = recorder::current();
    std::vector<node_id> copies(tape_.nodes.size());
    const auto copy_of = [&](node_id id) {
      return id == no_node ? no_node : copies[static_cast<std::size_t>(id)];
    };
    for (std::size_t k = 0; k < copies.size(); ++k) {
      const node& n = tape_.nodes[k];
      copies[k] = k < Inputs
                      ? inputs[k].id()
                      : out.emit(n.op, n.type, copy_of(n.operands[0]), copy_of(n.operands[1]),
                                 copy_of(n.operands[2]), n.immediate);
    }
    return made<Outputs>([&](std::size_t k) { return copy_of(outputs_[k]); });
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
