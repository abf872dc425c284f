// The example programs as plain kernels, under Spanwise's rules for floats. A group has GROUP
// work-items, and leaves its part of a reduction for the host to finish.

#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define EACH(i, n) for (int i = get_global_id(0); i < (n); i += get_global_size(0))
#define EACH_LOCAL(k, n) for (int k = get_local_id(0); k < (n); k += GROUP)
#define PLUS(a, b) ((a) + (b))

#define FOLD(op, value, parts)                                              \
  {                                                                         \
    const int item = get_local_id(0);                                       \
    shared[item] = value;                                                   \
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {                          \
      barrier(CLK_LOCAL_MEM_FENCE);                                         \
      if (item < gap) shared[item] = op(shared[item], shared[item + gap]);  \
    }                                                                       \
    if (item == 0) (parts)[get_group_id(0)] = shared[0];                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                           \
  }

void add_local(local double* total, double amount) {
  for (long seen = as_long(*total), expected = ~seen; seen != expected;) {
    expected = seen;
    seen = atom_cmpxchg((volatile local long*)total, expected, as_long(as_double(expected) + amount));
  }
}

kernel void stream_copy(global const double* a, global double* c, int n) { EACH(i, n) c[i] = a[i]; }
kernel void stream_scale(global const double* c, global double* b, double scalar, int n) {
  EACH(i, n) b[i] = scalar * c[i];
}
kernel void stream_add(global const double* a, global const double* b, global double* c, int n) {
  EACH(i, n) c[i] = a[i] + b[i];
}
kernel void triad(global const double* b, global const double* c, global double* a, double scalar, int n) {
  EACH(i, n) a[i] = b[i] + scalar * c[i];
}
kernel void dot_product(global double* parts, global const double* a, global const double* b, int n) {
  local double shared[GROUP];
  double sum = 0;
  EACH(i, n) sum += a[i] * b[i];
  FOLD(PLUS, sum, parts)
}

kernel void multiply(global double* parts, global const int* offsets, global const int* columns,
                     global const double* values, global const double* p, global double* q, int n) {
  local double shared[GROUP];
  double pq = 0;
  EACH(i, n) {
    double sum = 0;
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) sum += values[k] * p[columns[k]];
    pq += (q[i] = sum) * p[i];
  }
  FOLD(PLUS, pq, parts)
}
kernel void descend(global double* parts, global const double* p, global const double* q, global double* x,
                    global double* r, double step, int n) {
  local double shared[GROUP];
  double squares = 0;
  EACH(i, n) {
    x[i] += step * p[i];
    const double residual = r[i] -= step * q[i];
    squares += residual * residual;
  }
  FOLD(PLUS, squares, parts)
}

kernel void diffuse(global double* parts, global const float* now, global float* next, int side) {
  local float shared[GROUP];
  float change = 0;
  EACH(i, side * side) {
    const int row = i / side, column = i % side;
    const float around = now[row > 0 ? i - side : i] + now[row < side - 1 ? i + side : i] +
                         now[column > 0 ? i - 1 : i] + now[column < side - 1 ? i + 1 : i];
    const float flow = 0.2f * (around - 4 * now[i]);
    next[i] = now[i] + flow;
    change = fmax(change, fabs(flow));
  }
  FOLD(fmax, change, parts)
}

kernel void attract(global const float4* now, global float4* velocities, global float4* next, float time,
                    float softening, int n) {
  EACH(i, n) {
    const float4 own = now[i];
    float3 v = velocities[i].xyz;
    for (int j = 0; j < n; ++j) {
      const float4 other = now[j];
      const float3 d = other.xyz - own.xyz;
      const float squared = d.x * d.x + d.y * d.y + d.z * d.z + softening;
      v += time * other.w / (squared * sqrt(squared)) * d;
    }
    velocities[i] = (float4)(v, 0);
    next[i] = (float4)(own.xyz + time * v, own.w);
  }
}

kernel void assign_points(global double* parts, global const float* xs, global const float* ys,
                          constant float2* centres, int n) {
  local double sums[3 * CLUSTERS];
  EACH_LOCAL(k, 3 * CLUSTERS) sums[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(i, n) {
    const float2 point = (float2)(xs[i], ys[i]);
    int nearest = 0;
    float least = 1e30f;
    for (int k = 0; k < CLUSTERS; ++k) {
      const float2 d = point - centres[k];
      const float distance = d.x * d.x + d.y * d.y;
      nearest = distance < least ? k : nearest;
      least = fmin(least, distance);
    }
    add_local(sums + 3 * nearest, point.x);
    add_local(sums + 3 * nearest + 1, point.y);
    add_local(sums + 3 * nearest + 2, 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_LOCAL(k, 3 * CLUSTERS) parts[k * get_num_groups(0) + get_group_id(0)] = sums[k];
}

kernel void summarise(global double* parts, global const int* keys, global const float* values, int n) {
  local double shared[GROUP];
  local double totals[2 * KEYS];
  EACH_LOCAL(k, 2 * KEYS) totals[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  double sum = 0, squares = 0;
  float least = INFINITY, greatest = -INFINITY;
  EACH(i, n) {
    const float x = values[i];
    add_local(totals + 2 * keys[i], x);
    add_local(totals + 2 * keys[i] + 1, 1);
    sum += x;
    squares += (double)x * x;
    least = fmin(least, x);
    greatest = fmax(greatest, x);
  }
  const int groups = get_num_groups(0);
  FOLD(PLUS, sum, parts)
  FOLD(PLUS, squares, parts + groups)
  FOLD(fmin, least, parts + 2 * groups)
  FOLD(fmax, greatest, parts + 3 * groups)
  EACH_LOCAL(k, 2 * KEYS) parts[(4 + k) * groups + get_group_id(0)] = totals[k];
}

uint4 philox(uint4 words, uint2 key) {
  for (int round = 0; round < 10; ++round, key += (uint2)(0x9E3779B9, 0xBB67AE85)) {
    words = (uint4)(mul_hi(words.z, 0xCD9E8D57U) ^ words.y ^ key.x, words.z * 0xCD9E8D57U,
                    mul_hi(words.x, 0xD2511F53U) ^ words.w ^ key.y, words.x * 0xD2511F53U);
  }
  return words;
}

kernel void price_paths(global double* parts, float spot, float strike, float drift, float shock, int steps, int n) {
  local double shared[GROUP];
  double payoffs = 0;
  EACH(path, n) {
    float price = spot, sum = 0;
    for (int step = 0; step < steps; step += 2) {
      const float4 u = convert_float4(philox((uint4)(step / 2, 0, path, 0), (uint2)(1, 0)) >> 8) * 0x1p-24f;
      const float2 growth = exp(drift + shock * (sqrt(-2 * log(1 - u.even)) * cos(2 * M_PI_F * u.odd)));
      sum += price *= growth.x;
      sum += price *= growth.y;
    }
    payoffs += fmax(sum / steps - strike, 0);
  }
  FOLD(PLUS, payoffs, parts)
}

kernel void blur_and_count(global const uchar* in, global uchar* blurred, global int* counts, int rows, int columns) {
  local int own[256];
  EACH_LOCAL(k, 256) own[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(i, rows * columns) {
    const int row = i / columns, column = i % columns;
    int sum = 8;
    for (int down = -1; down <= 1; ++down) {
      global const uchar* line = in + clamp(row + down, 0, rows - 1) * columns;
      sum += (line[max(column - 1, 0)] + 2 * line[column] + line[min(column + 1, columns - 1)]) << (down == 0);
    }
    atomic_inc(own + (blurred[i] = sum >> 4));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_LOCAL(k, 256) atomic_add(counts + k, own[k]);
}
kernel void look_up(global uchar* levels, global const uchar* table, int n) { EACH(i, n) levels[i] = table[levels[i]]; }
