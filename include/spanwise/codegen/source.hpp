#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "../core/interval.hpp"
#include "function.hpp"
#include "skeletons.hpp"
#include "width.hpp"

namespace spanwise::detail {

/// A whole program, and what a launch of it must know.
struct generated_source {
  std::string text;
  int width = 1;                 // Indices in a pack, which one call of the body runs.
  std::int64_t subgroup = 1;     // Work-items that exchange values without local memory.
  std::int64_t value_bytes = 8;  // At most, for a reduction's value in the device's own layout.
  std::int64_t max_rows = 1;     // Rows whose values fit in local memory.
  std::size_t words = 0;         // In the table of scalars.
  bool is_coalesced = true;      // Neighbouring indices touch neighbouring scalars.
  bool spills_words = false;     // The table is too large for an argument, and is a buffer.

  /// The most indices that one group of a GPU can reduce.
  [[nodiscard]] std::int64_t widest_tile() const { return subgroup * width * max_rows; }
};

/// Puts a recording into the skeletons for one kind of device.
class source_writer {
 public:
  source_writer(const analysis& program, const target& device)
      : program_(program), device_(device) {
    out_.is_coalesced = widest_element(program) >= 0;
    out_.width = pack_width(program, device);
    out_.words = word::uniforms(program.parameters.size()) + program.uniforms.size();
    // The table goes beside one pointer for each range and two for the results.
    out_.spills_words = 8 * (out_.words + program.parameters.size() + 2) > device.parameter_bytes;
    out_.subgroup = device.has_shuffles ? 32 : 1;
    out_.value_bytes = 8 * std::max<std::int64_t>(leaf_count(), 1);
    out_.max_rows = std::min<std::int64_t>(
        1024,
        floor_power_of_two(static_cast<std::int64_t>(device.local_memory) / 2 / out_.value_bytes));
  }

  generated_source write() && {
    const bool reduces = program_.result_size != 0;
    std::string functions = text(
        "SW_FUNCTION sw_values sw_body(SW_PARAMETERS, long first, sw_place place, int count, bool "
        "plain, bool wide_rows) {\n"
        "  const SW_VECTOR(int) mask = sw_first_lanes(count);\n"
        "  const sw_places at = sw_spread(SW_ARGUMENTS, place, count, plain);\n",
        function("sw_values", 0, out_.width));
    if (reduces) functions += combiner("sw_value", 1);
    if (reduces && device_.is_cpu) functions += combiner("sw_values", out_.width);
    for (std::size_t k = 2; k < program_.code.functions.size(); ++k) {
      functions +=
          text("SW_FUNCTION sw_value sw_step", k, "(SW_PARAMETERS, long first, sw_value right) {\n",
               function("sw_value", k, 1));
    }
    const std::string fields =
        field_list() + (program_.kind == skeleton_kind::segments ? segment_settings() : "");

    std::string& all = out_.text;
    all = text(settings(), skeleton::lanes, out_.width > 16 ? skeleton::wide : "", skeleton::faults,
               skeleton::place, skeleton::access);
    if (program_.has(argument_kind::accumulate)) {
      all += skeleton::accumulate;
    }
    for (const std::string& definition : needed_.macro_calls) all += definition + "\n";
    if (needed_.scalar_math) all += math("", "");
    if (needed_.vector_math) all += math("SW_WIDTH", "sw_any");
    all += text(fields, skeleton::value, functions, skeleton::pack);
    all += main_skeleton();
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::int64_t leaf_count() const {
    return std::ranges::count(program_.code.functions[0], operation::result,
                              [&](node_id id) { return program_.code[id].op; });
  }

  [[nodiscard]] std::string main_skeleton() const {
    if (program_.kind == skeleton_kind::map) return text(skeleton::map);
    const std::string common =
        text(device_.has_shuffles ? skeleton::subgroup_ptx : skeleton::subgroup_portable,
             skeleton::fold, device_.is_cpu ? skeleton::fold_simd : skeleton::fold_group);
    if (program_.kind == skeleton_kind::reduce)
      return text(common, device_.is_cpu ? skeleton::reduce_cpu : skeleton::reduce_gpu);
    return text(common, device_.group_per_segment ? skeleton::reduce_even_segments
                                                  : skeleton::reduce_segments);
  }

  /// Range 0 holds the offsets, and range 1 the values.
  std::string segment_settings() {
    const parameter& offsets = program_.parameters[0];
    return text(
        word_macro("PART_BITS", word::part_bits), word_macro("STRETCHES", word::stretches),
        word_macro("ARRIVALS_AT", word::arrivals), word_macro("HELD_FIRST", word::held_first(1)),
        word_macro("HELD_LAST", word::held_last(1)), macro("PART", "(1L << SW_PART_BITS)"),
        macro("VALUE_ADDRESS(k)", text("sw_address(range1, SW_LONG(", word::shift(1), "), ",
                                       program_.parameters[1].element_size, ", k)")),
        macro("SEGMENT_FAULT", static_cast<int>(fault::segment_bounds)),
        macro("OFFSET(k)", text("((long)SW_CELL(",
                                leaf_helpers(offsets.offset_type, 0, offsets.element_size, needed_),
                                ", sw_address(range0, SW_LONG(", word::shift(0), "), ",
                                offsets.element_size, ", k)))")));
  }

  template <class Setting>
  static std::string macro(const char* name, const Setting& setting) {
    return text("#define SW_", name, " ", setting, "\n");
  }

  static std::string word_macro(const char* name, std::size_t word) {
    return macro(name, text("SW_LONG(", word, ")"));
  }

  [[nodiscard]] std::string settings() const {
    std::string lines = text("#pragma OPENCL FP_CONTRACT ", device_.fast_math ? "ON\n" : "OFF\n");
    if (device_.has_double) lines += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    const auto define = [&](const char* name, const auto& setting) {
      lines += macro(name, setting);
    };
    define("CPU", device_.is_cpu);
    define("PTX", device_.has_ptx);
    define("WIDTH", out_.width);
    define("LIGHT", is_light(program_));
    define("RANK", program_.rank);
    define("WINDOWS", program_.has(argument_kind::window));
    define("SEGMENTS", program_.kind == skeleton_kind::segments);
    define("MAX_ROWS", out_.max_rows);
    define("VALUE_SIZE", program_.result_size);
    define("WORDS", out_.words);
    define("SPILLED", out_.spills_words);
    lines += word_macro("FIRST", word::first);
    lines += word_macro("LAST", word::last);
    lines += word_macro("TILE", word::tile);
    lines += word_macro("ROWS_BEFORE", word::rows_before);
    define("ALIGNED", text("(SW_LONG(", word::aligned, ") != 0)"));
    define("ALIGNED_ROWS", text("(SW_LONG(", word::aligned, ") == 2)"));
    define("STREAMS", text("(SW_LIGHT && SW_LONG(", word::streams, ") != 0)"));
    lines += word_macro("SIGNAL", word::signal);
    define("TICKET", text("(uint)SW_WORD(", word::ticket, ")"));
    define("SIZE(axis)", text("SW_LONG(", word::sizes, " + (axis))"));
    define("RECIPROCAL(axis)", text("SW_WORD(", word::reciprocals, " + (axis))"));
    define("NARROW", "(SW_RECIPROCAL(1) != 0)");
    define("INTERIOR_FIRST(axis)", text("SW_LONG(", word::interior_first, " + (axis))"));
    define("INTERIOR_SIZE(axis)", text("SW_WORD(", word::interior_size, " + (axis))"));

    std::string parameters = "global uchar* counters, global uchar* results, sw_words words";
    std::string arguments = "counters, results, words";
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
