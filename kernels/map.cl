#ifdef __cplusplus
R"CL(
#endif
// Runs the body once for each index of [SW_FIRST, SW_LAST).

kernel void sw_main(SW_PARAMETERS) {
#if SW_CPU
  SW_EACH_TILE(tile) {
    const long last = min(SW_FIRST + (tile + 1) * SW_TILE, SW_LAST);
    for (long first = SW_FIRST + tile * SW_TILE; first < last; first += SW_WIDTH) {
      sw_pack(SW_ARGUMENTS, first, SW_PACK_SIZE(last - first), true);
    }
  }
  SW_STREAM_FENCE();
#else
  // Each work-item runs one pack or two, a group's width apart.
  const long apart = get_local_size(0) * SW_WIDTH;
  // The slow packs at a window's first and last rows run in mid-launch, where others hide them.
  uint group = get_group_id(0) + (SW_WINDOWS ? get_num_groups(0) / 2 : 0);
  if (SW_WINDOWS && group >= get_num_groups(0)) group -= get_num_groups(0);
  const long start = SW_FIRST + group * get_local_size(0) * SW_TILE;
  long first = start + get_local_id(0) * SW_WIDTH;
  if (SW_WIDTH > 1 && !SW_WINDOWS && SW_TILE > SW_WIDTH && SW_ALIGNED &&
      start + 2 * apart <= SW_LAST) {
    sw_pack(SW_ARGUMENTS, first, SW_WIDTH, true);
    sw_pack(SW_ARGUMENTS, first + apart, SW_WIDTH, true);
  } else {
    const int packs = SW_WIDTH > 1 && !SW_WINDOWS && SW_TILE > SW_WIDTH ? 2 : 1;
    _Pragma("unroll 1") for (int k = 0; k < packs && first < SW_LAST; ++k, first += apart) {
      sw_pack(SW_ARGUMENTS, first, SW_PACK_SIZE(SW_LAST - first), SW_ALIGNED);
    }
  }
  sw_signal(SW_ARGUMENTS);
#endif
}

#ifdef __cplusplus
)CL"
#endif
