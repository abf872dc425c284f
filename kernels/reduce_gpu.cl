#ifdef __cplusplus
R"CL(
#endif
// Each group reduces one tile.

kernel void sw_main(SW_PARAMETERS) {
  local sw_value rows[SW_MAX_ROWS];
  const long tile = SW_FIRST + get_group_id(0) * SW_TILE;
  const int count = min(SW_TILE, SW_LAST - tile);
  sw_fold_tile(SW_ARGUMENTS, rows, tile, count, SW_ALIGNED);
  if (get_local_id(0) == 0 && count > 0) sw_publish(results, get_group_id(0), rows[0]);
  sw_signal(SW_ARGUMENTS);
}

#ifdef __cplusplus
)CL"
#endif
