#ifdef __cplusplus
R"CL(
#endif
// The tree over a tile, by one group. A subgroup folds a row of adjacent packs at a time, and the
// rows' values meet in local memory. The root ends up in rows[0], where item 0 may read it.

#define SW_ROW (SW_SUBGROUP * SW_WIDTH)

// Segments start anywhere, so for them an unaligned pack is the common case.
#if SW_SEGMENTS
#define SW_RUN_PACK(first, count, aligned) \
  sw_body(SW_ARGUMENTS, first, (sw_place){{first}}, count, (aligned) && count == SW_WIDTH, false)
#else
#define SW_RUN_PACK(first, count, aligned) sw_pack(SW_ARGUMENTS, first, count, aligned)
#endif

SW_FUNCTION void sw_fold_tile(SW_PARAMETERS, local sw_value* rows, long tile, int count,
                              bool aligned) {
  const int item = get_local_id(0);
  const int items = get_local_size(0);
  const int member = (uint)item % SW_SUBGROUP;
  const int subgroups = (uint)items / SW_SUBGROUP;
  const long first = tile + member * SW_WIDTH;
  const int row_count = (count + SW_ROW - 1) / SW_ROW;

  int row = (uint)item / SW_SUBGROUP;
#if SW_LIGHT
  // Several loads in flight for each work-item keep the memory busy.
  const int full_rows = aligned || SW_SEGMENTS ? count / SW_ROW : 0;
  for (; row + (SW_BATCH - 1) * subgroups < full_rows; row += SW_BATCH * subgroups) {
    sw_values packs[SW_BATCH];
    sw_value values[SW_BATCH];
#define SW_BATCH_FIRST (first + (row + k * subgroups) * SW_ROW)
    if (aligned || !SW_SEGMENTS) {
      SW_EACH_IN_BATCH packs[k] = SW_RUN_PACK(SW_BATCH_FIRST, SW_WIDTH, true);
    } else {
      SW_EACH_IN_BATCH packs[k] = SW_RUN_PACK(SW_BATCH_FIRST, SW_WIDTH, false);
    }
    SW_EACH_IN_BATCH values[k] = sw_fold_lanes(SW_ARGUMENTS, packs[k], SW_WIDTH);
    SW_EACH_LEVEL SW_EACH_IN_BATCH {
      values[k] = sw_fold_level(SW_ARGUMENTS, values[k], level, member, SW_SUBGROUP, ~0U);
    }
    SW_EACH_IN_BATCH if (member == 0) rows[row + k * subgroups] = values[k];
  }
#endif
  for (; row < row_count; row += subgroups) {
    const int remaining = count - row * SW_ROW;
    const int size = min(remaining - member * SW_WIDTH, SW_WIDTH);
    sw_value value = {0};
    if (size > 0) {
      const sw_values pack = SW_RUN_PACK(first + row * SW_ROW, size, aligned);
      value = sw_fold_lanes(SW_ARGUMENTS, pack, size);
    }
    const int members = (remaining + SW_WIDTH - 1) / SW_WIDTH;
    SW_EACH_LEVEL value = sw_fold_level(SW_ARGUMENTS, value, level, member, members, ~0U);
    if (member == 0) rows[row] = value;
  }

  for (int gap = 1; gap < row_count; gap *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 2 * gap * item; k + gap < row_count; k += 2 * gap * items) {
      rows[k] = SW_COMBINE(rows[k], rows[k + gap]);
    }
  }
}

#ifdef __cplusplus
)CL"
#endif
