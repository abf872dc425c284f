#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "../core/interval.hpp"
#include "function.hpp"
#include "layout.hpp"
#include "skeletons.hpp"

namespace spanwise::detail {

/// Puts a recording into the skeletons for one kind of device.
class source_writer {
 public:
  source_writer(const analysis& program, const target& device)
      : program_(program), device_(device), out_(lay_out(program, device)) {}

  generated_source write() && {
    const std::string functions =
        program_.kind == skeleton_kind::merge ? comparator() : body_and_steps();
    const std::string fields =
        field_lists() + (program_.kind == skeleton_kind::segments ? segment_settings() : "");

    std::string& all = out_.text;
    all =
        text(settings(), skeleton::function, skeleton::lanes, out_.width > 16 ? skeleton::wide : "",
             skeleton::faults, skeleton::place, skeleton::access);
    if (program_.has(argument_kind::accumulate)) {
      all += skeleton::accumulate;
    }
    for (const std::string& definition : needed_.macro_calls) all += definition + "\n";
    if (needed_.scalar_math) all += math("", "");
    if (needed_.vector_math) all += math("SW_WIDTH", "sw_any");
    all += text(fields, skeleton::value, functions);
    all += main_skeleton();
    return std::move(out_);
  }

 private:
  std::string body_and_steps() {
    std::string functions = text(
        "SW_FUNCTION sw_values sw_body(SW_PARAMETERS, long first, sw_place place, int count, bool "
        "plain, bool wide_rows) {\n"
        "  const SW_VECTOR(int) mask = sw_first_lanes(count);\n"
        "  const sw_places at = sw_spread(SW_ARGUMENTS, place, count, plain);\n",
        function("sw_values", 0, out_.width));
    const bool scans = program_.kind == skeleton_kind::scan;
    if (program_.code.functions.size() > 1) functions += combiner("sw_value", 1);
    if (program_.code.functions.size() > 1 && device_.is_cpu && !scans)
      functions += combiner("sw_values", out_.width);
    for (std::size_t k = 2; k < program_.code.functions.size() - (scans ? 1 : 0); ++k) {
      functions +=
          text("SW_FUNCTION sw_value sw_step", k, "(SW_PARAMETERS, long first, sw_value right) {\n",
               function("sw_value", k, 1));
    }
    if (scans) {
      functions += text(
          "SW_FUNCTION int sw_emit(SW_PARAMETERS, long first, int count, bool plain, sw_values "
          "left, "
          "sw_values right) {\n  const SW_VECTOR(int) mask = sw_first_lanes(count);\n",
          function("int", 3, out_.width));
    }
    return text(functions, skeleton::pack);
  }

  std::string comparator() {
    return text(
        "typedef struct {\n  int f0;\n} sw_answer;\n\n"
        "SW_FUNCTION sw_answer sw_precedes(SW_PARAMETERS, sw_value left, sw_value right) {\n  "
        "const int mask = 1;\n",
        function("sw_answer", 0, 1));
  }

  [[nodiscard]] std::string main_skeleton() const {
    if (program_.kind == skeleton_kind::map) return text(skeleton::map);
    if (program_.kind == skeleton_kind::histogram) return text(skeleton::histogram);
    if (program_.kind == skeleton_kind::merge) return text(skeleton::merge);
    const std::string fold =
        text(out_.subgroup > 1 ? text(skeleton::warp_ptx, skeleton::subgroup_ptx)
                               : text(skeleton::subgroup_portable),
             skeleton::fold);
    if (program_.kind == skeleton_kind::scan)
      return text(fold, skeleton::scan_tile,
                  out_.looks_back ? skeleton::scan_look_back : skeleton::scan_portable);
    const std::string common =
        text(fold, device_.is_cpu ? skeleton::fold_simd : skeleton::fold_group);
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
        word_macro("HELD_FIRST", word::held_first(1)), word_macro("HELD_LAST", word::held_last(1)),
        macro("PART", "(1L << SW_PART_BITS)"),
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
    define("GROUP", out_.group);
    define("ROWS", out_.rows);
    define("BINS", program_.bins);
    define("COUNTS", program_.counts);
    define("PARKS", out_.parks);
    define("POST_WORDS", out_.post_words);
    lines += word_macro("MODE", word::mode);
    lines += word_macro("ARRIVALS_AT", word::arrivals);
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
          text(program_.usages[k].writes ? ", " : ", const ",
               // A selection may write into its input.
               program_.counts ? "global uchar* range" : "global uchar* restrict range", k);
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

  /// The X-macros of the leaves of a value, and of what a scan keeps beside it.
  std::string field_lists() {
    std::string fields;
    std::string kept;
    for (const node& n : fields_of(program_)) {
      const bool is_kept = n.immediate >= program_.result_size;
      (is_kept ? kept : fields) += text(
          " X(", name_of(n.type), ", f", n.immediate, ", ", n.immediate, ", ",
          is_kept ? "" : leaf_helpers(n.type, n.immediate, program_.result_size, needed_), ")");
    }
    if (fields.empty())
      fields = text(" X(uchar, unused, 0, ", leaf_helpers(scalar_type::u8, 0, 1, needed_), ")");
    return text("#define SW_FIELDS(X)", fields, "\n#define SW_KEPT(X)", kept, "\n");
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
  generated_source out_;
  definitions needed_;
};

}  // namespace spanwise::detail
