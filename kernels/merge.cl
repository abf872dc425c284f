#ifdef __cplusplus
R"CL(
#endif
// Stable merges under any comparator. A group holds the compared fields of a tile in local memory,
// works out the tile's order there, and then moves whole elements, and their values, once.
//
// A comparator that is no ordering can make the cuts through two runs cross. Such a merge is left
// out, so the result is always a permutation.

#define SW_GROUP_TILE (SW_GROUP * SW_ROWS)
#define SW_ITEM ((int)get_local_id(0))
#define SW_MEET() barrier(CLK_LOCAL_MEM_FENCE)

// Runs of `width` keys are merged in pairs, which start `span` apart. A pair's second run is read
// from `later`. Keys and values are moved as `words` units of `unit` bytes.
typedef struct {
  long size, width, span;
  long earlier_at, later_at, merged_at, values_at, merged_values_at;
  long key_unit, key_words, value_unit, value_words;
  long pass;
} sw_layout;

// `cuts` has a flag for each pass that says that its cuts cross, and then each tile's cut.
#define SW_MOST_PASSES 64
#define SW_MERGE_PARAMETERS                                                        \
  SW_PARAMETERS, global uchar *earlier, global uchar *later, global uchar *merged, \
      global uchar *values, global uchar *merged_values, global long *cuts, sw_layout at
#define SW_MERGE_ARGUMENTS SW_ARGUMENTS, earlier, later, merged, values, merged_values, cuts, at
#define SW_BEFORE(left, right) (sw_precedes(SW_ARGUMENTS, left, right).f0 != 0)

#define SW_LOAD_FIELD(T, name, offset, helpers) key.name = SW_CELL(helpers, from + offset);

SW_FUNCTION sw_value sw_key(const global uchar* keys, long keys_at, long index) {
  const global uchar* from = sw_address(keys, keys_at, SW_VALUE_SIZE, index);
  sw_value key;
  SW_FIELDS(SW_LOAD_FIELD)
  return key;
}

// Sets `low` to where the first run stands when the merge has reached `reached`.
#define SW_FIND_CUT(Index, low, first, middle, last, reached, EARLIER, LATER)           \
  Index low = max(first, reached - (last - middle));                                    \
  for (Index high = min(middle, reached); low < high;) {                                \
    const Index probe = (low + high) / 2;                                               \
    const bool passed = SW_BEFORE(LATER(middle + reached - 1 - probe), EARLIER(probe)); \
    high = passed ? probe : high;                                                       \
    low = passed ? low : probe + 1;                                                     \
  }

typedef struct {
  sw_value keys[SW_GROUP_TILE];
  int cuts[SW_GROUP];
  int crossed;
  ushort order[SW_GROUP_TILE];
} sw_shared;

#define SW_SHARED_KEY(position) shared->keys[shared->order[position]]

// Merges the runs [first, middle) and [middle, last) of the order, which hold this item's part.
SW_FUNCTION void sw_merge_runs(SW_PARAMETERS, local sw_shared* shared, int first, int middle,
                               int last) {
  const int reached = min(SW_ITEM * SW_ROWS, last);
  const int count = min(last - reached, SW_ROWS);
  SW_FIND_CUT(int, a, first, middle, last, reached, SW_SHARED_KEY, SW_SHARED_KEY)
  shared->cuts[SW_ITEM] = a;
  SW_MEET();
  const int a_end = reached + count == last ? middle : shared->cuts[SW_ITEM + 1];
  int b = middle + reached - a;
  const int b_end = middle + reached + count - a_end;
  const bool crosses = a_end < a || b_end < b;
  if (crosses) atomic_or(&shared->crossed, 1);

  ushort taken[SW_ROWS];
  SW_UNROLL_ON_GPU for (int k = 0; k < SW_ROWS; ++k) {
    if (k >= count || crosses) continue;
    bool takes_b = a == a_end;
    if (!takes_b && b < b_end) takes_b = SW_BEFORE(SW_SHARED_KEY(b), SW_SHARED_KEY(a));
    taken[k] = shared->order[takes_b ? b : a];
    a += !takes_b;
    b += takes_b;
  }
  SW_MEET();
  SW_UNROLL_ON_GPU for (int k = 0; k < SW_ROWS; ++k) {
    if (k < count && !shared->crossed) shared->order[reached + k] = taken[k];
  }
  SW_MEET();
}

// A tile: `from_a` keys from position `a` of the first run, and the rest from `b` of the second.
typedef struct {
  long a, b, target;
  int from_a, count;
} sw_tile;

SW_FUNCTION void sw_load_tile(SW_MERGE_PARAMETERS, local sw_shared* shared, sw_tile tile) {
  SW_UNROLL_ON_GPU for (int row = 0; row < SW_ROWS; ++row) {
    const int k = SW_ITEM + row * SW_GROUP;
    if (k >= tile.count) continue;
    const bool in_a = k < tile.from_a;
    shared->keys[k] = sw_key(in_a ? earlier : later, in_a ? at.earlier_at : at.later_at,
                             in_a ? tile.a + k : tile.b + k - tile.from_a);
    shared->order[k] = k;
  }
  if (SW_ITEM == 0) shared->crossed = 0;
  SW_MEET();
}

#define SW_MOVE_AS(T)                                                                             \
  if (unit == sizeof(T)) {                                                                        \
    for (uint word = SW_ITEM; word < tile.count * words; word += SW_GROUP) {                      \
      const uint k = words == 1 ? word : word / words;                                            \
      const int source = shared->order[k];                                                        \
      const bool in_a = source < tile.from_a;                                                     \
      const long index = in_a ? tile.a + source : tile.b + source - tile.from_a;                  \
      ((global T*)to)[word] = *(const global T*)sw_address(                                       \
          in_a ? a : b, in_a ? a_at : b_at, (long)sizeof(T), index * words + (word - k * words)); \
    }                                                                                             \
  }

SW_FUNCTION void sw_move(const local sw_shared* shared, sw_tile tile, const global uchar* a,
                         long a_at, const global uchar* b, long b_at, global uchar* to, long to_at,
                         int unit, uint words) {
  to = sw_address(to, to_at, (long)unit * words, tile.target);
  SW_MOVE_AS(uchar) SW_MOVE_AS(ushort) SW_MOVE_AS(uint) SW_MOVE_AS(ulong)
}

SW_FUNCTION void sw_store_tile(SW_MERGE_PARAMETERS, const local sw_shared* shared, sw_tile tile) {
  sw_move(shared, tile, earlier, at.earlier_at, later, at.later_at, merged, at.merged_at,
          at.key_unit, at.key_words);
  sw_move(shared, tile, values, at.values_at, values, at.values_at, merged_values,
          at.merged_values_at, at.value_unit, at.value_words);
}

// Sorts each tile.
__attribute__((reqd_work_group_size(SW_GROUP, 1, 1)))
kernel void sw_sort_tiles(SW_MERGE_PARAMETERS) {
  local sw_shared memory;
  local sw_shared* shared = &memory;
  const long start = (long)get_group_id(0) * SW_GROUP_TILE;
  const int count = min(at.size - start, (long)SW_GROUP_TILE);
  const sw_tile tile = {start, start, start, count, count};
  sw_load_tile(SW_MERGE_ARGUMENTS, shared, tile);

  const int own = SW_ITEM * SW_ROWS;
  for (int k = own + 1; k < min(own + SW_ROWS, count); ++k) {
    int place = k;
    for (; place > own && SW_BEFORE(shared->keys[k], SW_SHARED_KEY(place - 1)); --place) {
      shared->order[place] = shared->order[place - 1];
    }
    shared->order[place] = k;
  }
  SW_MEET();
  for (int items = 1; items < SW_GROUP; items *= 2) {
    const int first = min((SW_ITEM & -2 * items) * SW_ROWS, count);
    sw_merge_runs(SW_ARGUMENTS, shared, first, min(first + items * SW_ROWS, count),
                  min(first + 2 * items * SW_ROWS, count));
  }
  sw_store_tile(SW_MERGE_ARGUMENTS, shared, tile);
}

#define SW_PAIR_OF(start)                             \
  const long first = start / at.span * at.span;       \
  const long middle = min(first + at.width, at.size); \
  const long last = min(first + at.span, at.size);    \
  const long end = min(start + SW_GROUP_TILE, last)

#define SW_EARLIER_KEY(position) sw_key(earlier, at.earlier_at, position)
#define SW_LATER_KEY(position) sw_key(later, at.later_at, position)

// Finds the cuts at both ends of each tile, and keeps the first.
kernel void sw_cut(SW_MERGE_PARAMETERS) {
  const long start = (long)get_global_id(0) * SW_GROUP_TILE;
  if (start >= at.size) return;
  SW_PAIR_OF(start);
  SW_FIND_CUT(long, a, first, middle, last, start, SW_EARLIER_KEY, SW_LATER_KEY)
  SW_FIND_CUT(long, a_end, first, middle, last, end, SW_EARLIER_KEY, SW_LATER_KEY)
  cuts[SW_MOST_PASSES + get_global_id(0)] = a;
  if (a_end < a || a_end - a > end - start) atomic_or((global int*)(cuts + at.pass), 1);
}

// Merges each tile.
__attribute__((reqd_work_group_size(SW_GROUP, 1, 1)))
kernel void sw_main(SW_MERGE_PARAMETERS) {
  local sw_shared shared;
  const long start = (long)get_group_id(0) * SW_GROUP_TILE;
  SW_PAIR_OF(start);
  const global long* own = cuts + SW_MOST_PASSES + get_group_id(0);
  const bool crossed = cuts[at.pass] != 0;
  const long a = crossed ? min(start, middle) : own[0];
  const long a_end = end == last ? middle : crossed ? min(end, middle) : own[1];
  const sw_tile tile = {a, middle + start - a, start, a_end - a, end - start};
  sw_load_tile(SW_MERGE_ARGUMENTS, &shared, tile);
  sw_merge_runs(SW_ARGUMENTS, &shared, 0, tile.from_a, tile.count);
  sw_store_tile(SW_MERGE_ARGUMENTS, &shared, tile);
}

#ifdef __cplusplus
)CL"
#endif
