#ifdef __cplusplus
R"CL(
#endif
// A stable radix sort, eight bits a pass. A group ranks a tile of keys by their digit, puts them in
// that order in local memory, and writes each digit's run to its place.
//
// With SW_PTX a pass is one launch: sw_count counts all passes at the start, and each group looks
// back for the counts of the tiles before its own, as in scan_look_back.cl. Otherwise no group
// waits for another: sw_count runs before each pass, and each group takes `run` adjacent keys.

#define SW_DIGITS 256
#define SW_PASSES ((int)sizeof(SW_KEY))
#define SW_TEAM (SW_GROUP < 32 ? SW_GROUP : 32)  // Work-items that rank adjacent keys together.
#define SW_TEAMS (SW_GROUP / SW_TEAM)
#define SW_TILE (SW_GROUP * SW_ITEMS)
#define SW_ITEM ((uint)get_local_id(0))
#define SW_MEMBER (SW_ITEM % SW_TEAM)
#define SW_EACH_DIGIT for (uint digit = SW_ITEM; digit < SW_DIGITS; digit += SW_GROUP)
#define SW_AT(T, buffer) ((global T*)(buffer + buffer##_at))

#if SW_PTX
#define SW_KERNEL kernel
#define SW_UNROLL _Pragma("unroll")
#define SW_TEAM_MEETS() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define SW_KERNEL __attribute__((reqd_work_group_size(SW_GROUP, 1, 1))) kernel
#define SW_UNROLL
#define SW_TEAM_MEETS() SW_GROUP_MEETS()
#endif
#define SW_EACH_ITEM SW_UNROLL for (int k = 0; k < SW_ITEMS; ++k)

#if SW_GROUP > 1
#define SW_GROUP_MEETS() barrier(CLK_LOCAL_MEM_FENCE)
#define SW_INCREMENT(counter) atomic_inc(&(counter))
#else
#define SW_GROUP_MEETS()
#define SW_INCREMENT(counter) ((counter)++)
#endif

// Keys become unsigned numbers that ascend in the wanted order, and turn back when stored.
#define SW_SIGN ((SW_KEY)((SW_KEY)1 << (8 * SW_PASSES - 1)))
#define SW_ONES ((SW_KEY)~(SW_KEY)0)
#define SW_REVERSAL (SW_DESCENDING ? SW_ONES : (SW_KEY)0)

SW_FUNCTION SW_KEY sw_encode(SW_KEY key) {
  return key ^ (SW_FLOATING && key >= SW_SIGN ? SW_ONES : SW_SIGNED ? SW_SIGN : 0) ^ SW_REVERSAL;
}

SW_FUNCTION SW_KEY sw_decode(SW_KEY key) {
  key ^= SW_REVERSAL;
  return key ^ (SW_FLOATING && key < SW_SIGN ? SW_ONES : SW_SIGNED ? SW_SIGN : 0);
}

// The two zeros are equal, so they keep their order.
SW_FUNCTION uint sw_digit(SW_KEY key, int pass) {
  if (SW_FLOATING && key == sw_encode(SW_SIGN)) key = sw_encode(0);
  return (uint)(key >> 8 * pass) % SW_DIGITS;
}

#define SW_COUNTED (SW_PTX ? SW_PASSES : 1)

SW_KERNEL void sw_count(global uchar* keys, long keys_at, global uint* table, long size, long run,
                        int pass) {
  local uint counts[SW_COUNTED][SW_DIGITS];
  for (int p = 0; p < SW_COUNTED; ++p) SW_EACH_DIGIT counts[p][digit] = 0;
  SW_GROUP_MEETS();
  const global SW_KEY* own = SW_AT(SW_KEY, keys) + get_group_id(0) * run;
  const long count = min(run, size - (long)get_group_id(0) * run);
  for (long first = SW_ITEM; first < count; first += 8 * SW_GROUP) {
    const int rest = min(count - first, 8L * SW_GROUP);
    SW_KEY batch[8];
    SW_UNROLL for (int k = 0; k < 8; ++k) {
      batch[k] = k * SW_GROUP < rest ? own[first + k * SW_GROUP] : 0;
    }
    SW_UNROLL for (int k = 0; k < 8; ++k) {
      if (k * SW_GROUP >= rest) continue;
      SW_UNROLL for (int p = 0; p < SW_COUNTED; ++p) {
        SW_INCREMENT(counts[p][sw_digit(sw_encode(batch[k]), SW_PTX ? p : pass)]);
      }
    }
  }
  SW_GROUP_MEETS();
  for (int p = 0; p < SW_COUNTED; ++p) SW_EACH_DIGIT {
    const uint counted = counts[p][digit];
    if (!SW_PTX) table[get_group_id(0) * SW_DIGITS + digit] = counted;
    if (SW_PTX && counted != 0) atomic_add(table + p * SW_DIGITS + digit, counted);
  }
}

// Replaces each of SW_DIGITS counts by the sum of those before it. A digit's own work-item writes
// the count and reads the sum, so the caller needs no barrier.
SW_FUNCTION void sw_sum_up(local uint* counts, local uint* sums) {
#if SW_PTX
  uint through = SW_ITEM < SW_DIGITS ? counts[SW_ITEM] : 0;
  const uint own = through;
  SW_UNROLL for (uint gap = 1; gap < 32; gap *= 2) {
    const uint below = sw_word_from_member(through, SW_MEMBER - gap);
    if (SW_MEMBER >= gap) through += below;
  }
  if (SW_MEMBER == 31 && SW_ITEM < SW_DIGITS) sums[SW_ITEM / 32] = through;
  SW_GROUP_MEETS();
  SW_UNROLL for (uint k = 0; k < SW_DIGITS / 32 - 1; ++k) through += k < SW_ITEM / 32 ? sums[k] : 0;
  if (SW_ITEM < SW_DIGITS) counts[SW_ITEM] = through - own;
#else
  SW_GROUP_MEETS();
  for (uint digit = 0, sum = 0; SW_ITEM == 0 && digit < SW_DIGITS; ++digit) {
    const uint count = counts[digit];
    counts[digit] = sum;
    sum += count;
  }
  SW_GROUP_MEETS();
#endif
}

// Takes the next place for `digit`, after those of the team's earlier members.
SW_FUNCTION uint sw_rank(local uint* next, local uint* claims, uint digit, bool votes) {
  if (SW_GROUP == 1) return next[digit]++;
  const uint own = 1U << SW_MEMBER;
#if SW_PTX
  if (votes) {
    uint peers = ~0U;
    SW_UNROLL for (int bit = 0; bit < 8; ++bit) peers &= sw_agreeing(digit, 1 << bit);
    const uint last = 31 - clz(peers), rank = popcount(peers & (own - 1));
    uint first = 0;
    if (SW_MEMBER == last) first = atomic_add(next + digit, rank + 1);
    return sw_word_from_member(first, last) + rank;
  }
#endif
  atomic_or(claims + digit, own);
  SW_TEAM_MEETS();
  const uint peers = claims[digit];
  const uint place = next[digit] + popcount(peers & (own - 1));
  SW_TEAM_MEETS();
  if (peers >> SW_MEMBER == 1) {
    next[digit] = place + 1;
    claims[digit] = 0;
  }
  SW_TEAM_MEETS();
  return place;
}

#if SW_PTX
// A post is a count, under a tag of two bits that turns with each pass.
#define SW_TAG_ONE ((SW_POST)1 << (8 * sizeof(SW_POST) - 2))
#define SW_TAG(is_prefix) ((SW_POST)(2 * pass + 1 + (is_prefix)) * SW_TAG_ONE)
#define SW_LOOK 4  // Posts that are read at once.

// Where the tile's first key with this digit goes. `posts` is this digit's, in the first tile.
SW_FUNCTION uint sw_look_back(volatile global SW_POST* posts, int tile, int pass) {
  for (uint sum = 0;; tile -= SW_LOOK) {
    SW_POST seen[SW_LOOK];
    SW_UNROLL for (int k = 0; k < SW_LOOK; ++k) seen[k] = posts[max(tile - 1 - k, 0) * SW_DIGITS];
    SW_UNROLL for (int k = 0; k < SW_LOOK; ++k) {
      while (seen[k] - SW_TAG(0) >= 2 * SW_TAG_ONE) seen[k] = posts[(tile - 1 - k) * SW_DIGITS];
      sum += seen[k] % SW_TAG_ONE;
      if (seen[k] - SW_TAG(1) < SW_TAG_ONE) return sum;
    }
  }
}
#endif

typedef struct {
  union {
    SW_KEY keys[SW_TILE];
    SW_WORD words[SW_TILE];
    uint claims[SW_TEAMS][SW_DIGITS];
  } staged;
  uint next[SW_TEAMS][SW_DIGITS];  // Counts, and then the next place in the tile.
  uint starts[SW_DIGITS];
  uint places[SW_DIGITS];  // In the output: of this tile's first key, less its start.
  uint sums[2][SW_DIGITS / 32];
} sw_shared;

#define SW_BUFFERS(X) X(keys), X(sorted_keys), X(values), X(sorted_values)
#define SW_BUFFER_PARAMETER(name) global uchar* name, long name##_at
#define SW_BUFFER_ARGUMENT(name) name, name##_at

// Keys past `count` are the largest, so they stay at the end.
SW_FUNCTION void sw_sort_tile(SW_BUFFERS(SW_BUFFER_PARAMETER), local sw_shared* shared,
                              volatile global SW_POST* posts, long first, uint count, int pass) {
  const uint team = SW_ITEM / SW_TEAM;
  const uint own = team * SW_TEAM * SW_ITEMS + SW_MEMBER;
  const global SW_KEY* from = SW_AT(SW_KEY, keys) + first + own;
  SW_KEY held[SW_ITEMS];
  SW_EACH_ITEM held[k] = own + k * SW_TEAM < count ? sw_encode(from[k * SW_TEAM]) : SW_ONES;
  SW_UNROLL for (uint digit = SW_MEMBER; digit < SW_MEMBER + SW_DIGITS; digit += SW_TEAM) {
    shared->next[team][digit] = 0;
    if (SW_GROUP > 1) shared->staged.claims[team][digit] = 0;
  }
  SW_TEAM_MEETS();
  SW_EACH_ITEM SW_INCREMENT(shared->next[team][sw_digit(held[k], pass)]);
  SW_GROUP_MEETS();

  uint total = 0;  // With SW_PTX a work-item has at most one digit.
  SW_EACH_DIGIT {
    total = 0;
    SW_UNROLL for (int t = 0; t < SW_TEAMS; ++t) total += shared->next[t][digit];
    shared->starts[digit] = total;
#if SW_PTX
    if (first > 0) posts[get_group_id(0) * SW_DIGITS + digit] = SW_TAG(0) | total;
#endif
  }
  sw_sum_up(shared->starts, shared->sums[0]);
  SW_EACH_DIGIT {
    uint start = shared->starts[digit];
    SW_UNROLL for (int t = 0; t < SW_TEAMS; ++t) {
      const uint counted = shared->next[t][digit];
      shared->next[t][digit] = start;
      start += counted;
    }
  }
  SW_GROUP_MEETS();

  uint ranks[SW_ITEMS];
  SW_EACH_ITEM {
    // Votes and claims load different units, so they take turns.
    ranks[k] = sw_rank(shared->next[team], shared->staged.claims[team], sw_digit(held[k], pass),
                       k % 2 == 0);
  }
  SW_GROUP_MEETS();
  SW_EACH_ITEM shared->staged.keys[ranks[k]] = held[k];
  SW_EACH_DIGIT {
    uint place = shared->places[digit];
#if SW_PTX
    if (first > 0) place = sw_look_back(posts + digit, get_group_id(0), pass);
    posts[get_group_id(0) * SW_DIGITS + digit] = SW_TAG(1) | (place + total) % SW_TAG_ONE;
#endif
    shared->places[digit] = place - shared->starts[digit];
  }
  SW_GROUP_MEETS();

  uint targets[SW_ITEMS];
  SW_EACH_ITEM {
    const uint at = SW_ITEM + k * SW_GROUP;
    const SW_KEY key = shared->staged.keys[at];
    targets[k] = shared->places[sw_digit(key, pass)] + at;
    if (at < count) SW_AT(SW_KEY, sorted_keys)[targets[k]] = sw_decode(key);
  }
  for (int word = 0; word < SW_WORDS; ++word) {
    const global SW_WORD* words = SW_AT(SW_WORD, values) + (first + own) * SW_WORDS + word;
    SW_WORD loaded[SW_ITEMS];
    SW_EACH_ITEM loaded[k] = own + k * SW_TEAM < count ? words[k * SW_TEAM * SW_WORDS] : 0;
    SW_GROUP_MEETS();
    SW_EACH_ITEM shared->staged.words[ranks[k]] = loaded[k];
    SW_GROUP_MEETS();
    SW_EACH_ITEM {
      const uint at = SW_ITEM + k * SW_GROUP;
      const ulong target = (ulong)targets[k] * SW_WORDS + word;
      if (at < count) SW_AT(SW_WORD, sorted_values)[target] = shared->staged.words[at];
    }
  }
}

SW_KERNEL void sw_pass(SW_BUFFERS(SW_BUFFER_PARAMETER), global uint* table, long size, long run,
                       int pass) {
  local sw_shared shared;
  const long start = get_group_id(0) * run;
#if SW_PTX
  if (start == 0) {
    SW_EACH_DIGIT shared.places[digit] = table[pass * SW_DIGITS + digit];
    sw_sum_up(shared.places, shared.sums[1]);
  }
  global SW_POST* posts = (global SW_POST*)(table + SW_PASSES * SW_DIGITS);
  if (size - start >= SW_TILE) {
    sw_sort_tile(SW_BUFFERS(SW_BUFFER_ARGUMENT), &shared, posts, start, SW_TILE, pass);
  } else {
    sw_sort_tile(SW_BUFFERS(SW_BUFFER_ARGUMENT), &shared, posts, start, size - start, pass);
  }
#else
  SW_EACH_DIGIT {
    uint all = 0;
    for (uint group = 0; group < get_num_groups(0); ++group) {
      if (group == get_group_id(0)) shared.starts[digit] = all;
      all += table[group * SW_DIGITS + digit];
    }
    shared.places[digit] = all;
  }
  sw_sum_up(shared.places, 0);
  SW_EACH_DIGIT shared.places[digit] += shared.starts[digit];
  for (long first = start; first < min(start + run, size); first += SW_TILE) {
    const uint count = min(size - first, (long)SW_TILE);
    sw_sort_tile(SW_BUFFERS(SW_BUFFER_ARGUMENT), &shared, 0, first, count, pass);
    SW_GROUP_MEETS();
    SW_EACH_DIGIT shared.places[digit] += shared.next[SW_TEAMS - 1][digit];
    SW_GROUP_MEETS();
  }
#endif
}

#ifdef __cplusplus
)CL"
#endif
