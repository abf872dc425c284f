#ifdef __cplusplus
R"CL(
#endif
// How a launch reports to the host.

// `results` starts with a header, which `counters` repeats for atomics: on some devices the first
// is host memory. The header holds the launch's first fault (its kind and two details) and a count.
#define SW_HEADER_BYTES 64
#define SW_COUNT(header) ((volatile global uint*)(header) + 6)

#if SW_PTX
#define SW_DEVICE_FENCE() asm volatile("membar.gl;" ::: "memory")
#else
#define SW_DEVICE_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// A CPU's work-items draw tiles from the count, so a core that starts late just does less.
#define SW_EACH_TILE(tile)                                           \
  for (long tile; tile = atomic_inc(SW_COUNT(counters)) - SW_TICKET, \
                  tile * SW_TILE < SW_LAST - SW_FIRST;)

// The last group to end tells a host that is watching the count. All work-items must call it.
SW_FUNCTION void sw_signal(SW_PARAMETERS) {
#if SW_PTX
  if (SW_SIGNAL == 0) return;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  if (SW_SIGNAL == 1) SW_DEVICE_FENCE();
  if (SW_SIGNAL == 2) asm volatile("membar.sys;" ::: "memory");
  const uint all = SW_TICKET + get_num_groups(0);
  if (atomic_inc(SW_COUNT(counters)) + 1 == all) *SW_COUNT(results) = all;
#endif
}

SW_FUNCTION void sw_fault(SW_PARAMETERS, int kind, long found, long bound) {
  if (atomic_cmpxchg((global int*)counters, 0, kind) != 0) return;
  if (results != counters) *(global int*)results = kind;
  ((global long*)results)[1] = found;
  ((global long*)results)[2] = bound;
#if SW_PTX
  asm volatile("membar.sys;" ::: "memory");
#endif
}

#define SW_REQUIRE(holds, kind, found, bound)   \
  if (!(holds)) {                               \
    sw_fault(SW_ARGUMENTS, kind, found, bound); \
    return result;                              \
  }

#define SW_REQUIRE_LANES(failed, kind, found, bound)          \
  if (sw_any(failed)) {                                       \
    SW_SPLIT(int, failures, failed);                          \
    SW_SPLIT(long, founds, found);                            \
    SW_SPLIT(long, bounds, bound);                            \
    int lane = 0;                                             \
    while (failures[lane] == 0) ++lane;                       \
    sw_fault(SW_ARGUMENTS, kind, founds[lane], bounds[lane]); \
    return result;                                            \
  }

#ifdef __cplusplus
)CL"
#endif
