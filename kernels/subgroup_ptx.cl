#ifdef __cplusplus
R"CL(
#endif
// A subgroup is an NVIDIA warp, whose work-items pass values through shuffles.

#define SW_SUBGROUP 32

SW_FUNCTION uint sw_word_from_above(uint word, int gap, uint team) {
  uint received;
  asm volatile("shfl.sync.down.b32 %0, %1, %2, 31, %3;"
               : "=r"(received)
               : "r"(word), "r"(gap), "r"(team));
  return received;
}

// Passes a field through SW_EXCHANGE(word).
#define SW_SHUFFLE_FIELD(T, name, offset, helpers)                  \
  {                                                                 \
    union {                                                         \
      uint words[2];                                                \
      T field;                                                      \
    } bits = {{0, 0}};                                              \
    bits.field = value.name;                                        \
    bits.words[0] = SW_EXCHANGE(bits.words[0]);                     \
    if (sizeof(T) == 8) bits.words[1] = SW_EXCHANGE(bits.words[1]); \
    value.name = bits.field;                                        \
  }

// The value of the work-item `gap` places up. All in the mask `team` must call it.
SW_FUNCTION sw_value sw_from_above(sw_value value, int gap, uint team) {
#define SW_EXCHANGE(word) sw_word_from_above(word, gap, team)
  SW_FIELDS(SW_SHUFFLE_FIELD)
#undef SW_EXCHANGE
  return value;
}

// The whole subgroup must call it.
SW_FUNCTION sw_value sw_from_member(sw_value value, int member) {
#define SW_EXCHANGE(word) sw_word_from_member(word, member)
  SW_FIELDS(SW_SHUFFLE_FIELD)
  return value;
}

#ifdef __cplusplus
)CL"
#endif
