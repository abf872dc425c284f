#ifdef __cplusplus
R"CL(
#endif
// OpenCL 1.2 has no subgroups, so each work-item is one, and values meet only in local memory.

#define SW_SUBGROUP 1

SW_FUNCTION sw_value sw_from_above(sw_value value, int gap, uint team) { return value; }
SW_FUNCTION sw_value sw_from_member(sw_value value, int member) { return value; }
SW_FUNCTION uint sw_word_from_member(uint word, int member) { return word; }

#ifdef __cplusplus
)CL"
#endif
