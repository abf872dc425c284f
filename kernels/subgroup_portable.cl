#ifdef __cplusplus
R"CL(
#endif
// OpenCL 1.2 has no subgroups, so each work-item is one, and values meet only in local memory.

#define SW_SUBGROUP 1

SW_FUNCTION sw_value sw_from_above(sw_value value, int gap) { return value; }

#ifdef __cplusplus
)CL"
#endif
