#ifdef __cplusplus
R"CL(
#endif
// Counts the bins that the body returns; a bin from SW_BINS on is left out. Each group counts in
// local memory and adds that to counters, which the last group hands to the host and clears.

#define SW_COUNTERS ((volatile global uint*)(counters + SW_ARRIVALS_AT))
#define SW_ARRIVED (SW_COUNT(counters) + 1)
#define SW_EACH_BIN for (int bin = get_local_id(0); bin < SW_BINS; bin += SW_GROUP)

SW_FUNCTION void sw_tally(local uint* bins, sw_values pack, int count) {
  SW_SPLIT(uint, chosen, pack.f0);
  SW_EACH_LANE {
    if (lane >= count || chosen[lane] >= SW_BINS) continue;
    if (SW_GROUP == 1) ++bins[chosen[lane]];
    if (SW_GROUP > 1) atomic_inc(bins + chosen[lane]);
  }
}

__attribute__((reqd_work_group_size(SW_GROUP, 1, 1)))
kernel void sw_main(SW_PARAMETERS) {
  local uint bins[SW_BINS];
  local int is_last;
  SW_EACH_BIN bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int apart = SW_GROUP * SW_WIDTH;
  const long start = SW_FIRST + get_group_id(0) * SW_TILE;
  const long last = min(start + SW_TILE, SW_LAST);
  long first = start + get_local_id(0) * SW_WIDTH;
#if SW_LIGHT && !SW_CPU
  // Several loads in flight for each work-item keep the memory busy.
  const long last_batch = last - (SW_BATCH - 1) * apart - SW_WIDTH;
  for (; SW_ALIGNED && first <= last_batch; first += SW_BATCH * apart) {
    sw_values packs[SW_BATCH];
    SW_EACH_IN_BATCH packs[k] = sw_pack(SW_ARGUMENTS, first + k * apart, SW_WIDTH, true);
    SW_EACH_IN_BATCH sw_tally(bins, packs[k], SW_WIDTH);
  }
#endif
  for (; first < last; first += apart) {
    const int count = SW_PACK_SIZE(last - first);
    sw_tally(bins, sw_pack(SW_ARGUMENTS, first, count, SW_CPU || SW_ALIGNED), count);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  SW_EACH_BIN if (bins[bin] != 0) atomic_add(SW_COUNTERS + bin, bins[bin]);
  SW_DEVICE_FENCE();
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) is_last = atomic_inc(SW_ARRIVED) == get_num_groups(0) - 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_last) {
    SW_DEVICE_FENCE();
    global uint* published = (global uint*)(results + SW_HEADER_BYTES);
    SW_EACH_BIN published[bin] = atomic_xchg(SW_COUNTERS + bin, 0);
    if (get_local_id(0) == 0) atomic_xchg(SW_ARRIVED, 0);
  }
  sw_signal(SW_ARGUMENTS);
}

#ifdef __cplusplus
)CL"
#endif
