#ifdef __cplusplus
R"CL(
#endif
// Combines values into one of several private copies of a range, which the host folds afterwards.
// A CPU work-item that has a copy to itself needs no atomics.

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define sw_rule_add(a, b) ((a) + (b))
#define sw_rule_min(a, b) ((b) < (a) ? (b) : (a))
#define sw_rule_max(a, b) ((a) < (b) ? (b) : (a))
#define sw_rule_and(a, b) ((a) & (b))
#define sw_rule_or(a, b) ((a) | (b))
#define sw_rule_xor(a, b) ((a) ^ (b))

#if SW_PTX
#define sw_ptx_add_float(to, x) asm volatile("red.global.add.f32 [%0], %1;" ::"l"(to), "f"(x))
#define sw_ptx_add_double(to, x) asm volatile("red.global.add.f64 [%0], %1;" ::"l"(to), "d"(x))
#endif

#define SW_DEFINE_ACCUMULATE(name, T, rule, Word, compare_exchange, atomic)            \
  /* Works on the word that holds the element, since no narrower atomics exist. */     \
  SW_FUNCTION void sw_swap_in_##name(global T* to, T x) {                              \
    const size_t part = (size_t)to % sizeof(Word) / sizeof(T);                         \
    volatile global Word* word = (volatile global Word*)(to - part);                   \
    union {                                                                            \
      Word whole;                                                                      \
      T parts[sizeof(Word) / sizeof(T)];                                               \
    } next;                                                                            \
    Word expected = 0;                                                                 \
    for (Word seen = compare_exchange(word, 0, 0);; seen = expected) {                 \
      next.whole = seen;                                                               \
      next.parts[part] = rule(next.parts[part], x);                                    \
      if (next.whole == seen) return;                                                  \
      expected = compare_exchange(word, seen, next.whole);                             \
      if (expected == seen) return;                                                    \
    }                                                                                  \
  }                                                                                    \
                                                                                       \
  SW_FUNCTION void sw_accumulate_##name(global uchar* range, long copies, long size,   \
                                        SW_VECTOR(long) index, SW_VECTOR(int) mask,    \
                                        SW_VECTOR(T) x) {                              \
    const uint owner = SW_CPU ? get_global_id(0) : get_group_id(0);                    \
    const bool alone = SW_CPU && copies >= get_global_size(0);                         \
    global T* copy = (global T*)range + (alone ? owner : owner % (uint)copies) * size; \
    SW_SPLIT(long, indices, index);                                                    \
    SW_SPLIT(int, runs, mask);                                                         \
    SW_SPLIT(T, amounts, x);                                                           \
    if (alone && !sw_any(~mask)) {                                                     \
      SW_EACH_LANE copy[indices[lane]] = rule(copy[indices[lane]], amounts[lane]);     \
      return;                                                                          \
    }                                                                                  \
    for (int lane = 0; lane < SW_WIDTH; ++lane) {                                      \
      global T* to = copy + indices[lane];                                             \
      if (!runs[lane]) continue;                                                       \
      if (alone) {                                                                     \
        *to = rule(*to, amounts[lane]);                                                \
      } else {                                                                         \
        atomic(to, amounts[lane]);                                                     \
      }                                                                                \
    }                                                                                  \
  }

#ifdef __cplusplus
)CL"
#endif
