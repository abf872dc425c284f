#ifdef __cplusplus
R"CL(
#endif
// A scan in one pass. Each group posts its tile's total, and adds up those of the tiles before it,
// back to one that has posted its whole prefix. That waits for earlier groups, which is safe on
// NVIDIA: it starts groups in order, and runs each to its end.

typedef union {
  uint words[SW_VALUE_WORDS];
  sw_value value;
} sw_bits;

// Each word travels with a tag in one access, so that posts need no fence and no clearing.
#define SW_TAG(is_prefix) (2 * SW_EPOCH + (is_prefix))

SW_FUNCTION void sw_post(volatile global ulong* posts, int tile, sw_value value, uint tag) {
  sw_bits bits = {{0}};
  bits.value = value;
  SW_UNROLL for (int k = 0; k < SW_VALUE_WORDS; ++k) {
    posts[tile * SW_POST_WORDS + k] = (ulong)tag << 32 | bits.words[k];
  }
}

// Waits for a tile's post, and returns whether it is a whole prefix.
SW_FUNCTION bool sw_await(SW_PARAMETERS, volatile global ulong* posts, int tile, sw_value* value) {
  for (;;) {
    ulong seen[SW_VALUE_WORDS];
    SW_UNROLL for (int k = 0; k < SW_VALUE_WORDS; ++k) seen[k] = posts[tile * SW_POST_WORDS + k];
    const uint tag = seen[0] >> 32;
    bool is_whole = tag >> 1 == SW_EPOCH;
    sw_bits bits;
    SW_UNROLL for (int k = 0; k < SW_VALUE_WORDS; ++k) {
      is_whole &= (uint)(seen[k] >> 32) == tag;
      bits.words[k] = (uint)seen[k];
    }
    *value = bits.value;
    if (is_whole) return tag & 1;
  }
}

// The prefix of a tile after the first, in member 0. The whole subgroup must call it.
SW_FUNCTION sw_prefix sw_look_back(SW_PARAMETERS, volatile global ulong* posts, int tile) {
  // Earlier tiles need a while to post, and polling would slow them.
  if (get_num_groups(0) > 512) sw_pause(2000);
  sw_prefix behind = {0};
  for (int seen = tile - 1 - SW_MEMBER;; seen -= SW_SUBGROUP) {
    sw_value value = {0};
    bool is_prefix = false;
    if (seen >= 0) is_prefix = sw_await(SW_ARGUMENTS, posts, seen, &value);
    const uint prefixes = sw_ballot(is_prefix);
    const int members = popcount(prefixes ^ (prefixes - 1));  // Up to the nearest prefix.
    SW_EACH_LEVEL {
      const sw_value earlier = sw_from_above(value, 1 << level, ~0U);
      if (SW_MEMBER + (1 << level) < members) value = SW_COMBINE(earlier, value);
    }
    if (SW_MEMBER == 0) {
      behind = sw_join(SW_ARGUMENTS, (sw_prefix){value, 1}, behind.value, behind.known);
    }
    if (prefixes != 0) return behind;
  }
}

typedef struct {
  sw_value totals[SW_SUBGROUPS];
  sw_prefix before;
#if SW_PARKS
  // What is kept for later waits here, so that registers hold more groups' values.
#define SW_DECLARE_PARKED(T, name, offset, helpers) SW_VECTOR(T) name[SW_ROWS][SW_GROUP];
#define SW_PARK(T, name, offset, helpers) shared->name[row][get_local_id(0)] = run.packs[row].name;
#define SW_FETCH(T, name, offset, helpers) run.packs[row].name = shared->name[row][get_local_id(0)];
  SW_KEPT(SW_DECLARE_PARKED)
#else
#define SW_PARK(T, name, offset, helpers)
#define SW_FETCH(T, name, offset, helpers)
#endif
} sw_shared;

SW_FUNCTION void sw_scan_tile(SW_PARAMETERS, volatile global ulong* posts, local sw_shared* shared,
                              long first, int count, bool full) {
  local sw_value* totals = shared->totals;
  const int tile = get_group_id(0);
  sw_run run;
  sw_place_run(&run, first, count);
  const sw_value own = sw_load_run(SW_ARGUMENTS, &run, full);
  SW_EACH_ROW { SW_KEPT(SW_PARK) }
  if (SW_MEMBER == 0) totals[SW_OWN_SUBGROUP] = own;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (SW_OWN_SUBGROUP == 0) {
    const sw_prefix nothing = {0};
    const sw_value total = sw_join_totals(SW_ARGUMENTS, nothing, totals, SW_SUBGROUPS, count).value;
    // Later tiles overwrite this one's input once they have seen its post.
    if (SW_COMPACTS) SW_DEVICE_FENCE();
    if (tile > 0 && SW_MEMBER == 0) sw_post(posts, tile, total, SW_TAG(0));
    const sw_prefix before =
        tile > 0 ? sw_look_back(SW_ARGUMENTS, posts, tile) : sw_seed(SW_ARGUMENTS);
    if (SW_MEMBER == 0) {
      const sw_value through = sw_join(SW_ARGUMENTS, before, total, true).value;
      sw_post(posts, tile, through, SW_TAG(1));
      shared->before = before;
      if (first + count == SW_LAST) {
        sw_publish(results, 0, through);
        asm volatile("membar.sys;" ::: "memory");
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sw_prefix before = sw_join_totals(SW_ARGUMENTS, shared->before, totals, SW_OWN_SUBGROUP, count);
  before.known |= SW_COUNTS;  // Counts have a seed, which spares each row a test.
  SW_EACH_ROW { SW_KEPT(SW_FETCH) }
  sw_emit_run(SW_ARGUMENTS, &run, full, before);
}

kernel void sw_main(SW_PARAMETERS, volatile global ulong* posts) {
  local sw_shared shared;
  const long first = SW_FIRST + (long)get_group_id(0) * SW_GROUP_TILE;
  if (SW_LAST - first >= SW_GROUP_TILE && SW_ALIGNED_ROWS) {
    sw_scan_tile(SW_ARGUMENTS, posts, &shared, first, SW_GROUP_TILE, true);
  } else {
    const int count = min(SW_LAST - first, (long)SW_GROUP_TILE);
    sw_scan_tile(SW_ARGUMENTS, posts, &shared, first, count, false);
  }
  sw_signal(SW_ARGUMENTS);
}

#ifdef __cplusplus
)CL"
#endif
