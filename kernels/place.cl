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

SW_FUNCTION sw_place sw_locate(SW_PARAMETERS, long index) {
  sw_place place;
  SW_UNROLL for (int k = SW_ROW_AXIS; k > 0; --k) {
    const bool narrow = ((index | SW_SIZE(k)) >> 32) == 0;
    const long outer = narrow ? (uint)index / (uint)SW_SIZE(k) : index / SW_SIZE(k);
    place.axis[k] = index - outer * SW_SIZE(k);
    index = outer;
  }
  place.axis[0] = index;
  return place;
}

// Whether a full pack stays in one row, with every window inside the extent.
SW_FUNCTION bool sw_is_interior(SW_PARAMETERS, sw_place place) {
  bool interior = true;
#if SW_WINDOWS
  SW_EACH_AXIS {
    interior &= place.axis[k] >= SW_REACH(k) &&
                place.axis[k] + (k == SW_ROW_AXIS ? SW_WIDTH : 1) + SW_REACH(k) <= SW_SIZE(k);
  }
#endif
  return interior;
}

// The coordinates of each lane.
SW_FUNCTION sw_places sw_spread(SW_PARAMETERS, sw_place place, bool plain) {
  sw_places at;
  SW_EACH_AXIS at.axis[k] = (SW_VECTOR(long))(place.axis[k]);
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

enum { sw_clamp, sw_wrap, sw_mirror };

SW_FUNCTION SW_VECTOR(int) sw_inside(SW_PARAMETERS, sw_places at, SW_OFFSETS) {
  SW_VECTOR(long) inside = SW_TRUE;
  SW_EACH_AXIS inside &= (SW_MOVED(k) >= 0) & (SW_MOVED(k) < SW_SIZE(k));
  return SW_CONVERT(SW_VECTOR(int), inside);
}

SW_FUNCTION SW_VECTOR(long) sw_apply_edge(int rule, SW_VECTOR(long) x, long size) {
  const SW_VECTOR(long) top = size - 1;
  if (rule == sw_clamp || size == 1) return x < 0 ? (SW_VECTOR(long))(0) : x > top ? top : x;
  const long period = rule == sw_wrap ? size : 2 * size - 2;
  if (sw_any((x < -period) | (x >= 2 * period))) x %= period;
  x = x < 0 ? x + period : x >= period ? x - period : x;
  return x > top ? period - x : x;
}

// The index at which a buffer that holds [held_first, held_last) has each lane's neighbour.
// Under the wrap rule that range may reach past either end of the extent.
SW_FUNCTION SW_VECTOR(long) sw_neighbour(SW_PARAMETERS, sw_places at, int rule, long held_first,
                                         long held_last, SW_OFFSETS) {
  SW_VECTOR(long) index = 0;
  long count = 1;
  SW_EACH_AXIS {
    index = index * SW_SIZE(k) + sw_apply_edge(rule, SW_MOVED(k), SW_SIZE(k));
    count *= SW_SIZE(k);
  }
  if (rule != sw_wrap) return index;
  return index < held_first ? index + count : index >= held_last ? index - count : index;
}
#endif

#ifdef __cplusplus
)CL"
#endif
