#ifdef __cplusplus
R"CL(
#endif
// Each group reduces one segment. The host has seen that they are valid, and that each fits a tile.

kernel void sw_main(SW_PARAMETERS) {
  local sw_value rows[SW_MAX_ROWS];
  const long segment = SW_FIRST + get_group_id(0);
  const bool exists = segment < SW_LAST;
  const long begin = exists ? SW_OFFSET(segment) : 0;
  const int count = exists ? SW_OFFSET(segment + 1) - begin : 0;
  sw_fold_tile(SW_ARGUMENTS, rows, begin, count, (size_t)SW_VALUE_ADDRESS(begin) % 16 == 0);
  if (get_local_id(0) == 0 && exists) {
    const sw_value initial = sw_step2(SW_ARGUMENTS, segment, (sw_value){0});
    sw_step3(SW_ARGUMENTS, segment, count > 0 ? SW_COMBINE(initial, rows[0]) : initial);
  }
  sw_signal(SW_ARGUMENTS);
}

#ifdef __cplusplus
)CL"
#endif
