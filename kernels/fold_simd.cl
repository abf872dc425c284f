#ifdef __cplusplus
R"CL(
#endif
// The tree over a run, on one CPU core. Two vectors of subtrees become one vector of their parents,
// so all but the top four levels of the tree are computed with full vectors.

#define SW_UNZIP_FIELD(T, name, offset, helpers)                \
  evens.name = (SW_VECTOR(T))(left.name.even, right.name.even); \
  odds.name = (SW_VECTOR(T))(left.name.odd, right.name.odd);

SW_FUNCTION sw_values sw_parents(SW_PARAMETERS, sw_values left, sw_values right) {
  sw_values evens, odds;
  SW_FIELDS(SW_UNZIP_FIELD)
  return sw_values_combine(SW_ARGUMENTS, evens, odds);
}

SW_FUNCTION sw_values sw_two_packs(SW_PARAMETERS, long first) {
  const sw_values left = sw_pack(SW_ARGUMENTS, first, SW_WIDTH, true);
  return sw_parents(SW_ARGUMENTS, left, sw_pack(SW_ARGUMENTS, first + SW_WIDTH, SW_WIDTH, true));
}

// pending[level] awaits its right sibling exactly when bit `level` of `packs` is set.
SW_FUNCTION void sw_push(SW_PARAMETERS, sw_values* pending, uint packs, int level, sw_values next) {
  for (; (packs >> level) & 1; ++level) next = sw_parents(SW_ARGUMENTS, pending[level], next);
  pending[level] = next;
}

SW_FUNCTION sw_value sw_reduce_run(SW_PARAMETERS, long first, long last) {
  sw_values pending[SW_LEVELS];
  uint packs = 0;
#if SW_LIGHT && !SW_WINDOWS
  for (; last - first >= 4 * SW_WIDTH; first += 4 * SW_WIDTH, packs += 4) {
    const sw_values left = sw_two_packs(SW_ARGUMENTS, first);
    const sw_values right = sw_two_packs(SW_ARGUMENTS, first + 2 * SW_WIDTH);
    sw_push(SW_ARGUMENTS, pending, packs, 2, sw_parents(SW_ARGUMENTS, left, right));
  }
#endif
  sw_values rest = {0};
  int count = 0;
  for (; first < last; first += SW_WIDTH) {
    rest = sw_pack(SW_ARGUMENTS, first, SW_PACK_SIZE(last - first), true);
    if (last - first <= SW_WIDTH) {
      count = last - first;
    } else {
      sw_push(SW_ARGUMENTS, pending, packs++, 0, rest);
    }
  }

  // What still lacks a sibling joins from right to left.
  sw_value value = {0};
  for (bool started = false; count > 0 || packs != 0; started = true, count = 0) {
    if (count == 0) {
      rest = pending[popcount(~packs & (packs - 1))];
      packs &= packs - 1;
      count = SW_WIDTH;
    }
    const sw_value left = sw_fold_lanes(SW_ARGUMENTS, rest, count);
    value = started ? SW_COMBINE(left, value) : left;
  }
  return value;
}

#ifdef __cplusplus
)CL"
#endif
