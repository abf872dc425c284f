#ifdef __cplusplus
R"CL(
#endif
// Each group reduces one tile. A subgroup folds a row of adjacent packs at a time, and the rows'
// values meet in local memory.

#define SW_ROW (SW_SUBGROUP * SW_WIDTH)
#define SW_BATCH 4

// The tree over the first `count` members' values. It ends up in member 0.
SW_FUNCTION sw_value sw_fold_subgroup(SW_PARAMETERS, sw_value value, int member, int count) {
  SW_UNROLL for (int level = 0; 1 << level < SW_SUBGROUP; ++level) {
    const int gap = 1 << level;
    const sw_value right = sw_from_above(value, gap);
    if ((member & (2 * gap - 1)) == 0 && member + gap < count) value = SW_COMBINE(value, right);
  }
  return value;
}

kernel void sw_main(SW_PARAMETERS) {
  local sw_value rows[SW_MAX_ROWS];
  const int item = get_local_id(0);
  const int items = get_local_size(0);
  const int member = (uint)item % SW_SUBGROUP;
  const int subgroups = (uint)items / SW_SUBGROUP;
  const long tile = SW_FIRST + get_group_id(0) * SW_TILE;
  const long first = tile + member * SW_WIDTH;
  const int count = min(SW_TILE, SW_LAST - tile);
  const int row_count = (count + SW_ROW - 1) / SW_ROW;

  int row = (uint)item / SW_SUBGROUP;
#if SW_LIGHT
  // Several loads in flight for each work-item keep the memory busy.
  const int full_rows = SW_ALIGNED ? count / SW_ROW : 0;
  for (; row + (SW_BATCH - 1) * subgroups < full_rows; row += SW_BATCH * subgroups) {
    sw_values packs[SW_BATCH];
    SW_UNROLL for (int k = 0; k < SW_BATCH; ++k) {
      packs[k] = sw_pack(SW_ARGUMENTS, first + (row + k * subgroups) * SW_ROW, SW_WIDTH, true);
    }
    SW_UNROLL for (int k = 0; k < SW_BATCH; ++k) {
      sw_value value = sw_fold_lanes(SW_ARGUMENTS, packs[k], SW_WIDTH);
      value = sw_fold_subgroup(SW_ARGUMENTS, value, member, SW_SUBGROUP);
      if (member == 0) rows[row + k * subgroups] = value;
    }
  }
#endif
  for (; row < row_count; row += subgroups) {
    const int remaining = count - row * SW_ROW;
    const int size = min(remaining - member * SW_WIDTH, SW_WIDTH);
    sw_value value = {0};
    if (size > 0) {
      const sw_values pack = sw_pack(SW_ARGUMENTS, first + row * SW_ROW, size, SW_ALIGNED);
      value = sw_fold_lanes(SW_ARGUMENTS, pack, size);
    }
    value = sw_fold_subgroup(SW_ARGUMENTS, value, member, (remaining + SW_WIDTH - 1) / SW_WIDTH);
    if (member == 0) rows[row] = value;
  }

  for (int gap = 1; gap < row_count; gap *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 2 * gap * item; k + gap < row_count; k += 2 * gap * items) {
      rows[k] = SW_COMBINE(rows[k], rows[k + gap]);
    }
  }
  if (item == 0 && count > 0) sw_publish(results, get_group_id(0), rows[0]);
}

#ifdef __cplusplus
)CL"
#endif
