// An ordinary kernel that knows nothing of Spanwise: a three-point filter through local memory.

kernel void smooth(global const float* in, global float* out, local float* tile) {
  const int i = get_global_id(0), k = get_local_id(0) + 1, last = get_global_size(0) - 1;
  tile[k] = in[i];
  if (k == 1) tile[0] = in[max(i - 1, 0)];
  if (k == GROUP) tile[GROUP + 1] = in[min(i + 1, last)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = (tile[k - 1] + tile[k] + tile[k + 1]) * 0.25f;
}
