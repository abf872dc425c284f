#ifdef __cplusplus
R"CL(
#endif
// A scan in two launches, in which no group waits for another. Each group has SW_TILE adjacent
// indices. The first launch finds their totals, and the second scans.

#if SW_GROUP > 1
#define SW_MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SW_MEET()
#endif

__attribute__((reqd_work_group_size(SW_GROUP, 1, 1)))
kernel void sw_main(SW_PARAMETERS, global sw_value* group_totals) {
  local sw_value totals[SW_SUBGROUPS];
  const int group = get_group_id(0);
  const long start = SW_FIRST + group * SW_TILE;
  const long last = min(start + SW_TILE, SW_LAST);
  sw_prefix carry = sw_seed(SW_ARGUMENTS);
  carry.known &= !SW_ONLY_TOTALS;
  for (int k = 0; k < (SW_ONLY_TOTALS ? 0 : group); ++k) {
    carry = sw_join(SW_ARGUMENTS, carry, group_totals[k], true);
  }

  for (long first = start; first < last; first += SW_GROUP_TILE) {
    const int count = min(last - first, (long)SW_GROUP_TILE);
    sw_run run;
    sw_place_run(&run, first, count);
    totals[SW_OWN_SUBGROUP] = sw_load_run(SW_ARGUMENTS, &run, false);
    SW_MEET();
    if (!SW_ONLY_TOTALS) {
      sw_emit_run(SW_ARGUMENTS, &run, false,
                  sw_join_totals(SW_ARGUMENTS, carry, totals, SW_OWN_SUBGROUP, count));
    }
    carry = sw_join_totals(SW_ARGUMENTS, carry, totals, SW_SUBGROUPS, count);
    SW_MEET();
  }

  if (get_local_id(0) != 0) return;
  if (SW_ONLY_TOTALS) {
    group_totals[group] = carry.value;
  } else if (last == SW_LAST) {
    sw_publish(results, 0, carry.value);
  }
}

#ifdef __cplusplus
)CL"
#endif
