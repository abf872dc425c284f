#ifdef __cplusplus
R"CL(
#endif
// Runs the body once for each index of [SW_FIRST, SW_LAST).

kernel void sw_main(SW_PARAMETERS) {
#if SW_CPU
  // A launch with fewer work-items than tiles leaves cores to other work.
  const long step = get_global_size(0) * SW_TILE;
  for (long tile = SW_FIRST + get_global_id(0) * SW_TILE; tile < SW_LAST; tile += step) {
    const long last = min(tile + SW_TILE, SW_LAST);
    for (long first = tile; first < last; first += SW_WIDTH) {
      sw_pack(SW_ARGUMENTS, first, SW_PACK_SIZE(last - first), true);
    }
  }
#else
  const long first = SW_FIRST + get_global_id(0) * SW_WIDTH;
  if (first < SW_LAST) sw_pack(SW_ARGUMENTS, first, SW_PACK_SIZE(SW_LAST - first), SW_ALIGNED);
#endif
}

#ifdef __cplusplus
)CL"
#endif
