#ifdef __cplusplus
R"CL(
#endif

#define SW_TAKE_LANE(T, name, offset, helpers)                                                  \
  {                                                                                             \
    SW_SPLIT(T, lanes, all.name);                                                               \
    SW_UNROLL for (int k = 0; k < SW_WIDTH; ++k) lanes[k] = k == lane ? one.name.s0 : lanes[k]; \
    all.name = SW_FROM_ARRAY(lanes);                                                            \
  }

// Runs the body for `count` indices from `first`, where 1 <= count <= SW_WIDTH.
SW_FUNCTION sw_values sw_pack(SW_PARAMETERS, long first, int count, bool aligned) {
  const sw_place place = sw_locate(SW_ARGUMENTS, first);
  const bool plain = aligned && count == SW_WIDTH && sw_is_interior(SW_ARGUMENTS, place);
#if SW_LIGHT && (SW_WIDTH > 1 || SW_WINDOWS)
  // More copies of a short body are worth the tests that they save.
  if (!SW_CPU && SW_WINDOWS && SW_WIDTH > 1 && plain && SW_ALIGNED_ROWS) {
    return sw_body(SW_ARGUMENTS, first, place, SW_WIDTH, true, true);
  }
  if (plain) return sw_body(SW_ARGUMENTS, first, place, SW_WIDTH, true, false);
#if SW_CPU || SW_WIDTH == 1
  return sw_body(SW_ARGUMENTS, first, place, count, false, false);
#else
  // One lane at a time: the rare pack must not set the kernel's count of registers.
  sw_values all = {0};
  _Pragma("unroll 1") for (int lane = 0; lane < count; ++lane) {
    const long index = first + lane;
    const sw_place at = sw_locate(SW_ARGUMENTS, index);
    const sw_values one = sw_body(SW_ARGUMENTS, index, at, 1, false, false);
    SW_FIELDS(SW_TAKE_LANE)
  }
  return all;
#endif
#else
  return sw_body(SW_ARGUMENTS, first, place, SW_WIDTH == 1 ? 1 : count, plain, false);
#endif
}

#define SW_BATCH 4  // Packs that a GPU loads before it uses them.
#define SW_EACH_IN_BATCH SW_UNROLL for (int k = 0; k < SW_BATCH; ++k)
#define SW_PACK_SIZE(remaining) ((int)min((long)(remaining), (long)SW_WIDTH))

#ifdef __cplusplus
)CL"
#endif
