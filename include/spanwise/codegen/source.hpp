#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "../core/interval.hpp"
#include "function.hpp"
#include "skeletons.hpp"

namespace spanwise::detail {

/// A whole program, and what a launch of it must know.
struct generated_source {
  std::string text;
  int width = 1;              // Indices in a pack, which one call of the body runs.
  std::int64_t row = 1;       // Indices that a GPU reduction folds without local memory.
  std::int64_t max_rows = 1;  // Rows whose values fit in local memory.
  std::size_t words = 0;      // In the table of scalars.
  bool spills_words = false;  // The table is too large for an argument, and is a buffer.
};

/// Puts a recording into the skeletons for one kind of device.
class source_writer {
 public:
  source_writer(const analysis& program, const target& device)
      : program_(program), device_(device) {
    out_.width = choose_width();
    out_.words = word::uniforms(program.parameters.size()) + program.uniforms.size();
    // The table goes beside one pointer for each range and one for the results.
    out_.spills_words = 8 * (out_.words + program.parameters.size() + 1) > device.parameter_bytes;
    out_.row = std::int64_t{out_.width} * (device.has_shuffles ? 32 : 1);
    // The device's own layout of a value may be looser than a packed one on the host.
    const std::size_t value_bytes = 8 * std::max<std::size_t>(leaf_count(), 1);
    out_.max_rows = std::min<std::int64_t>(
        1024, floor_power_of_two(static_cast<std::int64_t>(device.local_memory / 2 / value_bytes)));
  }

  generated_source write() && {
    const bool reduces = program_.result_size != 0;
    std::string functions = text(
        "SW_FUNCTION sw_values sw_body(SW_PARAMETERS, long first, sw_place place, int count, bool "
        "plain) {\n"
        "  const SW_VECTOR(int) mask = sw_first_lanes(count);\n"
        "  const sw_places at = sw_spread(SW_ARGUMENTS, place, plain);\n",
        function("sw_values", 0, out_.width));
    if (reduces) functions += combiner("sw_value", 1);
    if (reduces && device_.is_cpu) functions += combiner("sw_values", out_.width);
    const std::string fields = field_list();

    std::string& all = out_.text;
    all = text(settings(), skeleton::lanes, skeleton::access, skeleton::place);
    if (std::ranges::any_of(program_.parameters, [](const parameter& p) {
          return p.kind == argument_kind::accumulate;
        })) {
      all += skeleton::accumulate;
    }
    for (const std::string& definition : needed_.macro_calls) all += definition + "\n";
    if (needed_.scalar_math) all += math("", "");
    if (needed_.vector_math) all += math("SW_WIDTH", "sw_any");
    all += text(fields, skeleton::value, functions, skeleton::pack);
    if (!reduces) {
      all += skeleton::map;
    } else if (device_.is_cpu) {
      all += text(skeleton::fold, skeleton::reduce_cpu);
    } else {
      all += text(device_.has_shuffles ? skeleton::subgroup_ptx : skeleton::subgroup_portable,
                  skeleton::fold, skeleton::reduce_gpu);
    }
    return std::move(out_);
  }

 private:
  static constexpr std::int64_t light_cost = 160;

  /// Whether memory traffic, not arithmetic, sets the body's speed.
  [[nodiscard]] bool is_light() const {
    return !program_.has_loop && !program_.has_indexing && program_.cost <= light_cost;
  }

  /// A CPU wants full vectors. A GPU wants 16-byte accesses while the body is light, and otherwise
  /// as many work-items as there are indices.
  [[nodiscard]] int choose_width() const {
    if (device_.is_cpu) return 16;
    if (!is_light() || program_.has_branch) return 1;
    std::size_t widest = 0;
    for (const node_id id : program_.code.functions[0]) {
      const node& n = program_.code[id];
      if (n.op != operation::own && n.op != operation::store_own && n.op != operation::neighbour)
        continue;
      if (size_of(n.type) != program_.parameters[n.argument].element_size) return 1;
      widest = std::max(widest, size_of(n.type));
    }
    return widest == 0 ? 4 : static_cast<int>(16 / widest);
  }

  [[nodiscard]] std::size_t leaf_count() const {
    return static_cast<std::size_t>(
        std::ranges::count(program_.code.functions[0], operation::result,
                           [&](node_id id) { return program_.code[id].op; }));
  }

  [[nodiscard]] std::string settings() const {
    std::string lines = text("#pragma OPENCL FP_CONTRACT ", device_.fast_math ? "ON\n" : "OFF\n");
    if (device_.has_double) lines += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    const auto define = [&](const char* name, const auto& setting) {
      lines += text("#define SW_", name, " ", setting, "\n");
    };
    define("CPU", device_.is_cpu);
    define("PTX", device_.has_ptx);
    define("WIDTH", out_.width);
    define("LIGHT", is_light());
    define("RANK", program_.rank);
    define("WINDOWS", std::ranges::any_of(program_.parameters, [](const parameter& p) {
             return p.kind == argument_kind::window;
           }));
    define("MAX_ROWS", out_.max_rows);
    define("VALUE_SIZE", program_.result_size);
    define("WORDS", out_.words);
    define("SPILLED", out_.spills_words);
    define("FIRST", text("SW_LONG(", word::first, ")"));
    define("LAST", text("SW_LONG(", word::last, ")"));
    define("TILE", text("SW_LONG(", word::tile, ")"));
    define("ALIGNED", text("(SW_LONG(", word::aligned, ") != 0)"));
    define("SIZE(axis)", text("SW_LONG(", word::sizes, " + (axis))"));
    define("REACH(axis)", text("SW_LONG(", word::reach, " + (axis))"));

    std::string parameters = "global uchar* results, sw_words words";
    std::string arguments = "results, words";
    for (std::size_t k = 0; k < program_.parameters.size(); ++k) {
      if (!program_.usages[k].any()) continue;
      parameters +=
          text(program_.usages[k].writes ? ", " : ", const ", "global uchar* restrict range", k);
      arguments += text(", range", k);
    }
    define("PARAMETERS", parameters);
    define("ARGUMENTS", arguments);
    return lines;
  }

  static std::string math(const char* width, const char* any) {
    return text("#define SW_N ", width, "\n#define SW_ANY_N ", any, "\n", skeleton::math,
                "#undef SW_N\n#undef SW_ANY_N\n");
  }

  /// The leaves of a reduction's value, for the X-macros in the skeletons.
  std::string field_list() {
    std::string list;
    for (const node_id id : program_.code.functions[0]) {
      const node& n = program_.code[id];
      if (n.op != operation::result) continue;
      list += text(" X(", name_of(n.type), ", f", n.immediate, ", ", n.immediate, ", ",
                   leaf_helpers(n.type, n.immediate, program_.result_size, needed_), ")");
    }
    return text("#define SW_FIELDS(X)", list.empty() ? " X(int, unused, 0, int)" : list, "\n");
  }

  std::string function(const char* result_type, std::size_t number, int width) {
    return text(
        "  ", result_type, " result = {0};\n",
        function_writer(program_, program_.code.functions[number], device_, width, needed_).write(),
        "  return result;\n}\n\n");
  }

  std::string combiner(const char* type, int width) {
    return text("SW_FUNCTION ", type, " ", type, "_combine(SW_PARAMETERS, ", type, " left, ", type,
                " right) {\n", "  const SW_VECTOR(int) mask = sw_first_lanes(SW_WIDTH);\n",
                function(type, 1, width));
  }

  const analysis& program_;
  const target& device_;
  definitions needed_;
  generated_source out_;
};

}  // namespace spanwise::detail
