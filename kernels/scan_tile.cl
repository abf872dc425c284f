#ifdef __cplusplus
R"CL(
#endif
// The scan of a tile by one group. Each subgroup holds SW_ROWS adjacent rows of packs in registers.
// It scans them, hears what comes before them, and emits.

#define SW_ROW (SW_SUBGROUP * SW_WIDTH)
#define SW_RUN (SW_ROW * SW_ROWS)
#define SW_SUBGROUPS (SW_GROUP / SW_SUBGROUP)
#define SW_GROUP_TILE (SW_RUN * SW_SUBGROUPS)
#define SW_MEMBER ((int)((uint)get_local_id(0) % SW_SUBGROUP))
#define SW_OWN_SUBGROUP ((int)((uint)get_local_id(0) / SW_SUBGROUP))
#define SW_VOTES (SW_COUNTS && SW_SUBGROUP > 1)

#define SW_IS_SEEDED ((int)SW_MODE & 1)
#define SW_ONLY_TOTALS (((int)SW_MODE & 2) != 0)
#define SW_COMPACTS (((int)SW_MODE & 4) != 0)
#define SW_EPOCH ((uint)(SW_MODE >> 32))

#if SW_SUBGROUP > 1
#define SW_EACH_ROW SW_UNROLL for (int row = 0; row < SW_ROWS; ++row)
#else
#define SW_EACH_ROW _Pragma("unroll 1") for (int row = 0; row < SW_ROWS; ++row)
#endif

// An operator has no identity, so the value of no elements is unknown.
typedef struct {
  sw_value value;
  int known;
} sw_prefix;

SW_FUNCTION sw_prefix sw_join(SW_PARAMETERS, sw_prefix left, sw_value right, bool joins) {
  if (!joins) return left;
  if (left.known) right = SW_COMBINE(left.value, right);
  return (sw_prefix){right, 1};
}

SW_FUNCTION sw_prefix sw_seed(SW_PARAMETERS) {
  const sw_value unused = {0};
  return (sw_prefix){sw_step2(SW_ARGUMENTS, 0, unused), SW_IS_SEEDED};
}

// What a subgroup knows of its run.
typedef struct {
  long first;  // Of this work-item's first pack.
  int count;
  sw_values packs[SW_ROWS];
  sw_value befores[SW_ROWS];  // The part of the run that comes before each pack.
  uint flags;                 // Where values are 0 or 1, one bit for each row.
} sw_run;

// The lanes of this work-item's pack in a row. `full` says that the tile is whole and aligned.
#define SW_PACK_FIRST (run->first + row * SW_ROW)
#define SW_PACK_LANES \
  (full ? SW_WIDTH : min(run->count - row * SW_ROW - SW_MEMBER * SW_WIDTH, SW_WIDTH))
#define SW_IS_PLAIN(lanes) \
  (full || (SW_SUBGROUP == 1 && (lanes) == SW_WIDTH && (SW_CPU || SW_ALIGNED_ROWS)))

// Notes what comes before this work-item's pack, and moves `carry` past the row.
SW_FUNCTION void sw_scan_row(SW_PARAMETERS, sw_run* run, int row, bool full, sw_prefix* carry) {
  const int lanes = SW_PACK_LANES;
  const int members =
      full ? SW_SUBGROUP : min((run->count - row * SW_ROW + SW_WIDTH - 1) / SW_WIDTH, SW_SUBGROUP);
  sw_value own = {0};
  if (lanes > 0) own = sw_fold_lanes(SW_ARGUMENTS, run->packs[row], lanes);
  const int below = lanes > 0 ? SW_MEMBER : 0;
  SW_EACH_LEVEL {
    const sw_value left = sw_from_member(own, SW_MEMBER - (1 << level));
    if (below >= 1 << level) own = SW_COMBINE(left, own);
  }
  if (SW_SUBGROUP > 1) {
    const sw_value left = sw_from_member(own, SW_MEMBER - 1);
    run->befores[row] = sw_join(SW_ARGUMENTS, *carry, left, below > 0).value;
  }
  *carry = sw_join(SW_ARGUMENTS, *carry, sw_from_member(own, members - 1), members > 0);
}

// Runs the body on the subgroup's run, and returns the total.
SW_FUNCTION sw_value sw_load_run(SW_PARAMETERS, sw_run* run, bool full) {
  SW_EACH_ROW {
    const long first = SW_PACK_FIRST;
    const int lanes = SW_PACK_LANES;
    sw_values pack = {0};
    if (lanes > 0) {
      pack = sw_body(SW_ARGUMENTS, first, (sw_place){{first}}, lanes, SW_IS_PLAIN(lanes), false);
    }
    run->packs[row] = pack;
  }
  sw_prefix total = {0};
#if SW_VOTES
  run->flags = 0;
  SW_EACH_ROW run->flags |= run->packs[row].f0 << row;
  run->flags = sw_opaque(run->flags);  // Or the compiler keeps a register for each flag.
  total.value.f0 = popcount(run->flags);
  SW_EACH_LEVEL total.value.f0 += sw_word_from_member(total.value.f0, SW_MEMBER ^ (1 << level));
#else
  SW_EACH_ROW sw_scan_row(SW_ARGUMENTS, run, row, full, &total);
#endif
  return total.value;
}

#define SW_JOIN_FIELD(T, name, offset, helpers)        \
  {                                                    \
    T befores[SW_WIDTH], throughs[SW_WIDTH];           \
    SW_EACH_LANE befores[lane] = sums[lane].name;      \
    SW_EACH_LANE throughs[lane] = sums[lane + 1].name; \
    left.name = SW_FROM_ARRAY(befores);                \
    values.name = SW_FROM_ARRAY(throughs);             \
  }

// Emits with the scan before each index, and through it.
SW_FUNCTION void sw_emit_run(SW_PARAMETERS, const sw_run* run, bool full, sw_prefix carry) {
  SW_EACH_ROW {
    const int count = SW_PACK_LANES;
    sw_prefix sum = carry;
    sw_values left = {0}, values = run->packs[row];
#if SW_VOTES
    values.f0 = run->flags >> row & 1;
    const uint votes = sw_ballot(values.f0);
    sum.value.f0 += popcount(votes & ((1U << SW_MEMBER) - 1));
    carry.value.f0 += popcount(votes);
#elif SW_SUBGROUP > 1
    sum = sw_join(SW_ARGUMENTS, sum, run->befores[row], count > 0 && (row > 0 || SW_MEMBER > 0));
#endif
    if (count <= 0) continue;
    sw_value lanes[SW_WIDTH], sums[SW_WIDTH + 1];
    SW_FIELDS(SW_SPLIT_FIELD)
    sums[0] = sum.value;
    SW_EACH_LANE {
      sum = sw_join(SW_ARGUMENTS, sum, lanes[lane], lane < count);
      sums[lane + 1] = sum.value;
    }
    if (SW_SUBGROUP == 1) carry = sum;
    SW_FIELDS(SW_JOIN_FIELD)
    sw_emit(SW_ARGUMENTS, SW_PACK_FIRST, count, SW_IS_PLAIN(count), left, values);
  }
}

// Places the subgroup's run in the tile that has `count` elements from `first`.
SW_FUNCTION void sw_place_run(sw_run* run, long first, int count) {
  run->first = first + (SW_OWN_SUBGROUP * SW_RUN + SW_MEMBER * SW_WIDTH);
  run->count = clamp(count - SW_OWN_SUBGROUP * SW_RUN, 0, SW_RUN);
}

// Joins to `prefix` the totals of the tile's first `subgroups`, as far as they have elements.
SW_FUNCTION sw_prefix sw_join_totals(SW_PARAMETERS, sw_prefix prefix, const local sw_value* totals,
                                     int subgroups, int count) {
  const int joined = min(subgroups, (count + SW_RUN - 1) / SW_RUN);
  _Pragma("unroll 1") for (int k = 0; k < joined; ++k) {
    prefix = sw_join(SW_ARGUMENTS, prefix, totals[k], true);
  }
  return prefix;
}

#ifdef __cplusplus
)CL"
#endif
