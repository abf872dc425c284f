#ifdef __cplusplus
R"CL(
#endif

// Runs the body for `count` indices from `first`, where 1 <= count <= SW_WIDTH.
SW_FUNCTION sw_values sw_pack(SW_PARAMETERS, long first, int count, bool aligned) {
  const sw_place place = sw_locate(SW_ARGUMENTS, first);
  const bool plain = aligned && count == SW_WIDTH && sw_is_interior(SW_ARGUMENTS, place);
#if SW_LIGHT && (SW_WIDTH > 1 || SW_WINDOWS)
  // A second copy of a short body is worth the tests that it saves.
  if (plain) return sw_body(SW_ARGUMENTS, first, place, SW_WIDTH, true);
  return sw_body(SW_ARGUMENTS, first, place, count, false);
#else
  return sw_body(SW_ARGUMENTS, first, place, SW_WIDTH == 1 ? 1 : count, plain);
#endif
}

#define SW_PACK_SIZE(remaining) ((int)min((long)(remaining), (long)SW_WIDTH))

#ifdef __cplusplus
)CL"
#endif
