#ifdef __cplusplus
R"CL(
#endif
// Each work-item reduces whole tiles.

kernel void sw_main(SW_PARAMETERS) {
  SW_EACH_TILE(tile) {
    const long first = SW_FIRST + tile * SW_TILE;
    sw_publish(results, tile, sw_reduce_run(SW_ARGUMENTS, first, min(first + SW_TILE, SW_LAST)));
  }
  SW_STREAM_FENCE();
}

#ifdef __cplusplus
)CL"
#endif
