#pragma once

#include <string_view>

// The files in kernels/. Each is valid OpenCL C, and a raw string when C++ includes it.

namespace spanwise::detail::skeleton {

/// The text between the file's two raw-string markers.
constexpr std::string_view unwrap(std::string_view file) {
  constexpr std::string_view before = "#endif\n";
  file.remove_prefix(file.find(before) + before.size());
  return file.substr(0, file.rfind("#ifdef __cplusplus"));
}

inline constexpr std::string_view function = unwrap(
#include "../../../kernels/function.cl"
);

inline constexpr std::string_view lanes = unwrap(
#include "../../../kernels/lanes.cl"
);

inline constexpr std::string_view math = unwrap(
#include "../../../kernels/math.cl"
);

inline constexpr std::string_view access = unwrap(
#include "../../../kernels/access.cl"
);

inline constexpr std::string_view place = unwrap(
#include "../../../kernels/place.cl"
);

inline constexpr std::string_view accumulate = unwrap(
#include "../../../kernels/accumulate.cl"
);

inline constexpr std::string_view pack = unwrap(
#include "../../../kernels/pack.cl"
);

inline constexpr std::string_view map = unwrap(
#include "../../../kernels/map.cl"
);

inline constexpr std::string_view value = unwrap(
#include "../../../kernels/value.cl"
);

inline constexpr std::string_view fold = unwrap(
#include "../../../kernels/fold.cl"
);

inline constexpr std::string_view subgroup_ptx = unwrap(
#include "../../../kernels/subgroup_ptx.cl"
);

inline constexpr std::string_view subgroup_portable = unwrap(
#include "../../../kernels/subgroup_portable.cl"
);

inline constexpr std::string_view reduce_cpu = unwrap(
#include "../../../kernels/reduce_cpu.cl"
);

inline constexpr std::string_view reduce_gpu = unwrap(
#include "../../../kernels/reduce_gpu.cl"
);

inline constexpr std::string_view fold_simd = unwrap(
#include "../../../kernels/fold_simd.cl"
);

inline constexpr std::string_view reduce_segments = unwrap(
#include "../../../kernels/reduce_segments.cl"
);

inline constexpr std::string_view whole_range = unwrap(
#include "../../../kernels/whole_range.cl"
);

inline constexpr std::string_view wide = unwrap(
#include "../../../kernels/wide.cl"
);

inline constexpr std::string_view faults = unwrap(
#include "../../../kernels/faults.cl"
);

inline constexpr std::string_view fold_group = unwrap(
#include "../../../kernels/fold_group.cl"
);

inline constexpr std::string_view reduce_even_segments = unwrap(
#include "../../../kernels/reduce_even_segments.cl"
);

inline constexpr std::string_view warp_ptx = unwrap(
#include "../../../kernels/warp_ptx.cl"
);

inline constexpr std::string_view histogram = unwrap(
#include "../../../kernels/histogram.cl"
);

inline constexpr std::string_view scan_tile = unwrap(
#include "../../../kernels/scan_tile.cl"
);

inline constexpr std::string_view scan_look_back = unwrap(
#include "../../../kernels/scan_look_back.cl"
);

inline constexpr std::string_view scan_portable = unwrap(
#include "../../../kernels/scan_portable.cl"
);

inline constexpr std::string_view radix = unwrap(
#include "../../../kernels/radix.cl"
);

inline constexpr std::string_view merge = unwrap(
#include "../../../kernels/merge.cl"
);

}  // namespace spanwise::detail::skeleton
