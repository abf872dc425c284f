#ifdef __cplusplus
R"CL(
#endif
// Reduces each segment along the tree that it would have as a range of its own.
//
// A team of work-items from one subgroup takes a short segment. A segment longer than SW_PART is
// cut into parts of that length, which other teams find by position, so that one long segment fills
// the device. Whichever team delivers the last part joins them; nobody waits for anybody.

#define SW_ARRIVALS ((volatile global uint*)(counters + SW_ARRIVALS_AT))
#define SW_SLOT(k) ((volatile global uint*)(counters + SW_HEADER_BYTES) + (k) * SW_VALUE_WORDS)

#if SW_PTX
#define SW_FRESH(word) (*(word))
#else
#define SW_FRESH(word) atomic_or(word, 0)
#endif

typedef union {
  sw_value value;
  uint words[SW_VALUE_WORDS];
} sw_shared_value;

typedef struct {
  int members;
  int member;
  uint mask;  // Its work-items within the subgroup.
} sw_team;

// Each stretch of SW_PART values has two slots: for a part of the segment that covers the stretch's
// start, and for the first part of a segment that begins later in it.
SW_FUNCTION long sw_slot(SW_PARAMETERS, long begin, long part) {
  const long position = begin - SW_HELD_FIRST;
  return 2 * ((position >> SW_PART_BITS) + part) + (part == 0 && (position & (SW_PART - 1)) != 0);
}

// The tree over up to SW_BATCH rows, in member 0. Leaves are values from `first`, or, if `begin` is
// not negative, the delivered parts of the segment that begins there.
SW_FUNCTION sw_value sw_fold_rows(SW_PARAMETERS, sw_team team, long begin, long first, int count,
                                  bool full, bool aligned) {
  const int width = begin < 0 ? SW_WIDTH : 1;
  const int row = team.members * width;
  sw_values packs[SW_BATCH] = {{0}};
  sw_value rows[SW_BATCH] = {{0}};
#define SW_OWN_SIZE (full ? width : min(count - k * row - team.member * width, width))
  SW_EACH_IN_BATCH if (SW_OWN_SIZE > 0) {
    const long index = first + k * row + team.member * width;
    if (begin < 0) {
      packs[k] = sw_body(SW_ARGUMENTS, index, (sw_place){{index}}, SW_OWN_SIZE, aligned, false);
    } else {
      sw_shared_value part;
      volatile global uint* slot = SW_SLOT(sw_slot(SW_ARGUMENTS, begin, index));
      for (int w = 0; w < SW_VALUE_WORDS; ++w) part.words[w] = SW_FRESH(slot + w);
      rows[k] = part.value;
    }
  }
  SW_EACH_IN_BATCH if (begin < 0 && SW_OWN_SIZE > 0) {
    rows[k] = sw_fold_lanes(SW_ARGUMENTS, packs[k], SW_OWN_SIZE);
  }
  SW_EACH_LEVEL if (1 << level < team.members) {
    SW_EACH_IN_BATCH {
      const int holders = full ? SW_SUBGROUP : (count - k * row + width - 1) / width;
      rows[k] = sw_fold_level(SW_ARGUMENTS, rows[k], level, team.member, holders, team.mask);
    }
  }
  if (team.member == 0) {
    if (full || row < count) rows[0] = SW_COMBINE(rows[0], rows[1]);
    if (full || 3 * row < count) rows[2] = SW_COMBINE(rows[2], rows[3]);
    if (full || 2 * row < count) rows[0] = SW_COMBINE(rows[0], rows[2]);
  }
  return rows[0];
}

SW_FUNCTION sw_value sw_fold_run(SW_PARAMETERS, sw_team team, long begin, long first, long last) {
#if SW_CPU
  if (begin < 0) return sw_reduce_run(SW_ARGUMENTS, first, last);
#endif
  const int batch = SW_BATCH * team.members * (begin < 0 ? SW_WIDTH : 1);
  sw_value pending[SW_LEVELS];
  for (uint batches = 0;; ++batches, first += batch) {
    sw_value value;
    if (last - first < batch) {
      value = sw_fold_rows(SW_ARGUMENTS, team, begin, first, last - first, false, false);
    } else if (begin < 0 && (size_t)SW_VALUE_ADDRESS(first) % 16 == 0) {
      value = sw_fold_rows(SW_ARGUMENTS, team, begin, first, batch, true, true);
    } else {
      value = sw_fold_rows(SW_ARGUMENTS, team, begin, first, batch, true, false);
    }
    const bool is_last = last - first <= batch;
    // The last batch joins all that is pending; another, only its left siblings.
    uint joins = is_last ? batches : batches & ~(batches + 1);
    _Pragma("unroll 1") for (; team.member == 0 && joins != 0; joins &= joins - 1) {
      value = SW_COMBINE(pending[popcount(~joins & (joins - 1))], value);
    }
    if (is_last) return value;
    if (team.member == 0) pending[popcount(batches & ~(batches + 1))] = value;
  }
}

// The last segment that begins at or before `position`. The guess is right for even lengths.
SW_FUNCTION long sw_segment_at(SW_PARAMETERS, long position) {
  const float fraction = (float)(position - SW_HELD_FIRST) / (SW_HELD_LAST - SW_HELD_FIRST);
  long low = min(SW_FIRST + (long)(fraction * (SW_LAST - SW_FIRST)), SW_LAST - 1);
  long high = low + 1;
  for (long step = 1; low > SW_FIRST && SW_OFFSET(low) > position; step *= 8) {
    high = low;
    low = max(low - step, SW_FIRST);
  }
  for (long step = 1; high < SW_LAST && SW_OFFSET(high) <= position; step *= 8) {
    low = high;
    high = min(high + step, SW_LAST);
  }
  while (high - low > 1) {
    const long middle = (low + high) / 2;
    const bool is_before = SW_OFFSET(middle) <= position;
    low = is_before ? middle : low;
    high = is_before ? high : middle;
  }
  return low;
}

// Runs a short segment or, if `stretch` is not negative, its part that belongs in this slot.
SW_FUNCTION void sw_run_segment(SW_PARAMETERS, sw_team team, long segment, long stretch, int slot) {
  const long begin = SW_OFFSET(segment);
  const long end = SW_OFFSET(segment + 1);
  if (begin < SW_HELD_FIRST || end < begin || end > SW_HELD_LAST) {
    if (team.member == 0) sw_fault(SW_ARGUMENTS, SW_SEGMENT_FAULT, begin, end);
    return;
  }
  const long parts = (end - begin + SW_PART - 1) >> SW_PART_BITS;
  const long part = stretch < 0 ? 0 : stretch - ((begin - SW_HELD_FIRST) >> SW_PART_BITS);
  if ((parts > 1) != (stretch >= 0)) return;
  if (stretch >= 0) {
    if (part < 0 || part >= parts) return;
    if (sw_slot(SW_ARGUMENTS, begin, part) != 2 * stretch + slot) return;
  }

  const long first = begin + (part << SW_PART_BITS);
  sw_shared_value total = {{0}};
  const long last = min(first + SW_PART, end);
  if (end > begin) total.value = sw_fold_run(SW_ARGUMENTS, team, -1, first, last);
  if (stretch >= 0) {
    uint arrived = 0;
    if (team.member == 0) {
      volatile global uint* to = SW_SLOT(2 * stretch + slot);
      for (int w = 0; w < SW_VALUE_WORDS; ++w) atomic_xchg(to + w, total.words[w]);
      SW_DEVICE_FENCE();
      arrived = atomic_inc(SW_ARRIVALS + (stretch - part)) + 1;
    }
    if (sw_word_from_member(arrived, 0) != parts) return;
    SW_DEVICE_FENCE();
    if (team.member == 0) atomic_xchg(SW_ARRIVALS + (stretch - part), 0);
    total.value = sw_fold_run(SW_ARGUMENTS, team, begin, 0, parts);
  }
  if (team.member != 0) return;
  sw_value value = sw_step2(SW_ARGUMENTS, segment, total.value);  // The initial value.
  if (end > begin) value = SW_COMBINE(value, total.value);
  sw_step3(SW_ARGUMENTS, segment, value);  // Stores it.
}

// Runs segments [first, last), or else the two slots of a stretch.
SW_FUNCTION void sw_run(SW_PARAMETERS, sw_team team, long first, long last, long stretch) {
  const long start = SW_HELD_FIRST + (stretch << SW_PART_BITS);
  const long end = min(start + SW_PART, SW_HELD_LAST);
  _Pragma("unroll 1") for (long task = 0; task < (stretch < 0 ? last - first : 2); ++task) {
    const long segment =
        stretch < 0 ? first + task : sw_segment_at(SW_ARGUMENTS, task == 0 ? start : end - 1);
    sw_run_segment(SW_ARGUMENTS, team, segment, stretch, task & 1);
    if (stretch >= 0 && SW_OFFSET(segment + 1) >= end) return;
  }
}

kernel void sw_main(SW_PARAMETERS) {
#if SW_CPU
  // The stretches are drawn first, and then tiles of segments.
  for (long draw; draw = atomic_inc(SW_COUNT(counters)) - SW_TICKET,
                  (draw - SW_STRETCHES) * SW_TILE < SW_LAST - SW_FIRST;) {
    const long first = SW_FIRST + (draw - SW_STRETCHES) * SW_TILE;
    sw_run(SW_ARGUMENTS, (sw_team){1, 0, 1}, first, min(first + SW_TILE, SW_LAST),
           draw < SW_STRETCHES ? draw : -1);
  }
#else
  // Each stretch has a whole subgroup, and each segment SW_TILE work-items.
  const long item = get_global_id(0) - SW_STRETCHES * SW_SUBGROUP;
  const int members = SW_TILE;
  const int lane = get_local_id(0) % SW_SUBGROUP;
  const long segment = SW_FIRST + (item >> popcount(members - 1));
  if (item >= 0 && segment >= SW_LAST) return;
  if (SW_SUBGROUP == 1 || item < 0 || members == SW_SUBGROUP) {
    // Its own copy of the code, since shuffles are far cheaper with a constant mask.
    const long stretch = item < 0 ? (long)(get_global_id(0) / SW_SUBGROUP) : -1;
    sw_run(SW_ARGUMENTS, (sw_team){SW_SUBGROUP, lane, ~0U}, segment, segment + 1, stretch);
  } else {
    const uint mask = (~0U >> (32 - members)) << (lane & -members);
    sw_run_segment(SW_ARGUMENTS, (sw_team){members, lane & (members - 1), mask}, segment, -1, 0);
  }
#endif
}

#ifdef __cplusplus
)CL"
#endif
