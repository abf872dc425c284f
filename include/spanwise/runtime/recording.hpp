#pragma once

#include <cstddef>
#include <memory>

#include "../algorithm/recorded_job.hpp"
#include "../engine/body_launcher.hpp"
#include "../trace/explorer.hpp"

namespace spanwise::detail {

SPANWISE_RUNTIME void recorded_job::inspect() {
  if (compiled_ != nullptr || latest_ == nullptr) return;
  tape_ = {};
  tape_.rank = space.rank;
  tape_.parameters.assign(arguments.begin(), arguments.end());
  {
    recorder writer(tape_);
    const explorer paths(writer, *latest_ == nullptr);  // The first time, it looks harder.
    record(tape_);
  }
  compiled_ = &compiled_body::of(tape_, *latest_);
  for (std::size_t k = 0; k < tape_.parameters.size(); ++k) {
    arguments[k].use = compiled_->facts.usages[k];
    arguments[k].surely_writes = arguments[k].use.writes;
    if (is_overwritten(arguments, k) && arguments[k].use.writes)
      arguments[k].use.needs_values = false;
  }
}

SPANWISE_RUNTIME std::unique_ptr<launcher> recorded_job::launcher_for(const engine_spec& spec) {
  return std::make_unique<body_launcher>(*this, tape_, *compiled_, spec, sink());
}

SPANWISE_RUNTIME bool decide(node_id condition) { return explorer::current().decide(condition); }

SPANWISE_RUNTIME void record_scope(function_ref<void()> code, authorship author) {
  explorer::current().scope(code, author);
}

SPANWISE_RUNTIME void record_loop(const cell& proceed, function_ref<void()> test,
                                  function_ref<void()> body) {
  explorer::current().loop(proceed, test, body);
}

}  // namespace spanwise::detail
