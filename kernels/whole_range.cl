#ifdef __cplusplus
R"CL(
#endif
// Goes before a user's kernel, so that a launch of part of a range sees the ids of all of it.
// The range is cut along SW_AXIS. Every launch has three axes, and the offsets of those that the
// kernel does not use carry what it must know, since they can be read from any function.

static inline size_t sw_user_offset(uint axis) {
  return axis == SW_AXIS ? SW_AXIS_OFFSET : axis < SW_RANK ? get_global_offset(axis) : 0;
}

static inline size_t sw_user_groups(uint axis) {
  return axis == SW_AXIS ? SW_AXIS_GROUPS : get_num_groups(axis);
}

static inline size_t sw_user_size(uint axis) { return sw_user_groups(axis) * get_local_size(axis); }

static inline size_t sw_user_id(uint axis) { return axis < SW_RANK ? get_global_id(axis) : 0; }

static inline size_t sw_user_group(uint axis) {
  const size_t skipped = axis == SW_AXIS ? get_global_offset(axis) - sw_user_offset(axis) : 0;
  return skipped / get_local_size(axis) + get_group_id(axis);
}

static inline uint sw_user_rank(void) { return SW_RANK; }

static inline size_t sw_user_linear_id(void) {
  size_t linear = 0;
  for (int axis = 2; axis >= 0; --axis) {
    linear = linear * sw_user_size(axis) + sw_user_id(axis) - sw_user_offset(axis);
  }
  return linear;
}

#undef get_global_offset
#undef get_num_groups
#undef get_global_size
#undef get_global_id
#undef get_group_id
#undef get_work_dim
#undef get_global_linear_id
#define get_global_offset sw_user_offset
#define get_num_groups sw_user_groups
#define get_global_size sw_user_size
#define get_global_id sw_user_id
#define get_group_id sw_user_group
#define get_work_dim sw_user_rank
#define get_global_linear_id sw_user_linear_id

#ifdef __cplusplus
)CL"
#endif
