// For the manual's example of an existing kernel: each cell gains its mirror image in the tile.

kernel void hotspot(global const float* power, global float* grid, local float* tile, float step) {
  const int cell = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const int own = get_local_id(1) * BLOCK + get_local_id(0);
  tile[own] = power[cell];
  barrier(CLK_LOCAL_MEM_FENCE);
  grid[cell] += step * tile[BLOCK * BLOCK - 1 - own];
}
