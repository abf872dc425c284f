#ifdef __cplusplus
R"CL(
#endif
// Where a pack lies in the extent, and where its neighbours lie under each edge rule.

typedef struct {
  long axis[SW_RANK];
} sw_place;

typedef struct {
  SW_VECTOR(long) axis[SW_RANK];
} sw_places;

#define SW_EACH_AXIS SW_UNROLL for (int k = 0; k < SW_RANK; ++k)
#define SW_ROW_AXIS (SW_RANK - 1)

enum { sw_clamp, sw_wrap, sw_mirror };

// Where a position that is less than `size` past an edge reads from.
#define SW_BELOW(L, rule, x, size) (rule == sw_clamp ? (L)(0) : rule == sw_wrap ? x + size : -x)
#define SW_ABOVE(L, rule, x, size) \
  (rule == sw_clamp ? (L)(size - 1) : rule == sw_wrap ? x - size : 2 * size - 2 - x)

SW_FUNCTION sw_place sw_locate(SW_PARAMETERS, long index) {
  sw_place place;
  SW_UNROLL for (int k = SW_ROW_AXIS; k > 0; --k) {
    // Below 2^32, the high half of a product with the host's reciprocal is the quotient.
    const ulong partial = (ulong)(uint)index * (uint)SW_RECIPROCAL(k) >> 32;
    long outer = ((ulong)(uint)index * (uint)(SW_RECIPROCAL(k) >> 32) + partial) >> 32;
    if (!SW_NARROW) outer = index / SW_SIZE(k);
    place.axis[k] = index - outer * SW_SIZE(k);
    index = outer;
  }
  place.axis[0] = SW_ROWS_BEFORE + index;
  return place;
}

// Whether a full pack stays in one row, and its windows cross no edge but the ends of that row.
SW_FUNCTION bool sw_is_interior(SW_PARAMETERS, sw_place place) {
  bool interior = true;
#if SW_WINDOWS
  SW_EACH_AXIS interior &= (ulong)(place.axis[k] - SW_INTERIOR_FIRST(k)) < SW_INTERIOR_SIZE(k);
#endif
  return interior;
}

// The coordinates of each lane.
SW_FUNCTION sw_places sw_spread(SW_PARAMETERS, sw_place place, int count, bool plain) {
  sw_places at;
  SW_EACH_AXIS at.axis[k] = (SW_VECTOR(long))(place.axis[k]);
  if (count == 1) return at;
  at.axis[SW_ROW_AXIS] += (SW_VECTOR(long))(SW_LANE_NUMBERS);
#if SW_WIDTH > 1
  if (SW_WINDOWS && plain) return at;
  SW_UNROLL for (int k = SW_ROW_AXIS; k > 0; --k) {
    // Lanes carry at most SW_WIDTH times. A fixed bound lets the compiler drop an unused loop.
    for (int round = 0; round < SW_WIDTH; ++round) {
      const SW_VECTOR(long) carries = at.axis[k] >= SW_SIZE(k);
      if (!sw_any(carries)) break;
      at.axis[k] -= carries & SW_SIZE(k);
      at.axis[k - 1] -= carries;
    }
  }
#endif
  return at;
}

#if SW_WINDOWS
#define SW_OFFSETS SW_VECTOR(long) offset0, SW_VECTOR(long) offset1, SW_VECTOR(long) offset2
#define SW_MOVED(k) (at.axis[k] + (k == 0 ? offset0 : k == 1 ? offset1 : offset2))

SW_FUNCTION SW_VECTOR(int) sw_inside(SW_PARAMETERS, sw_places at, bool plain, SW_OFFSETS) {
  SW_VECTOR(long) inside = SW_TRUE;
  SW_EACH_AXIS {
    if (!plain || k == SW_ROW_AXIS) inside &= (SW_MOVED(k) >= 0) & (SW_MOVED(k) < SW_SIZE(k));
  }
  return SW_CONVERT(SW_VECTOR(int), inside);
}

SW_FUNCTION SW_VECTOR(long) sw_apply_edge(int rule, SW_VECTOR(long) x, long size) {
  if (rule != sw_clamp && sw_any((x <= -size) | (x >= 2 * size - 1))) {
    x %= max(rule == sw_wrap ? size : 2 * size - 2, 1L);
    if (rule == sw_mirror) x = x < 0 ? -x : x;
  }
  const SW_VECTOR(long) above = x < size ? x : SW_ABOVE(SW_VECTOR(long), rule, x, size);
  return x < 0 ? SW_BELOW(SW_VECTOR(long), rule, x, size) : above;
}

// The index at which a buffer that holds [held_first, held_last) has each lane's neighbour.
// Under the wrap rule that range may reach past either end of the extent.
SW_FUNCTION SW_VECTOR(long) sw_neighbour(SW_PARAMETERS, sw_places at, int rule, long held_first,
                                         long held_last, SW_OFFSETS) {
  SW_VECTOR(long) index = 0;
  long count = 1;
  SW_EACH_AXIS {
    index = index * SW_SIZE(k) + sw_apply_edge(rule, SW_MOVED(k), SW_SIZE(k));
    if (k == 0) index -= SW_ROWS_BEFORE;
    count *= SW_SIZE(k);
  }
  if (rule != sw_wrap) return index;
  return index < held_first ? index + count : index >= held_last ? index - count : index;
}
#endif

#ifdef __cplusplus
)CL"
#endif
