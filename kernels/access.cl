#ifdef __cplusplus
R"CL(
#endif
// Reads and writes of one leaf in each of a pack's elements, which lie `stride` bytes apart.
// A plain pack is full and, on a GPU, starts on a vector boundary.

#define SW_CELL(name, address) (((global SW_JOIN(sw_cell_, name)*)(address))->leaf)

// The sum comes first, since `shift` alone may point outside the buffer.
#define sw_address(range, shift, stride, index) ((range) + ((shift) + (index) * (stride)))

#if SW_CPU
// Host memory has no alignment beyond its element's.
#define SW_LOAD_WIDE(T, address) SW_FROM_ARRAY((const global T*)(address))
#define SW_STORE_WIDE(T, address, x) SW_TO_ARRAY(x, (global T*)(address))
#else
#define SW_LOAD_WIDE(T, address) (*(const global SW_VECTOR(T)*)(address))
#define SW_STORE_WIDE(T, address, x) (*(global SW_VECTOR(T)*)(address) = (x))
#endif

#define SW_DEFINE_ACCESS(name, T, attributes)                                                     \
  typedef struct attributes {                                                                     \
    T leaf;                                                                                       \
  } sw_cell_##name;                                                                               \
                                                                                                  \
  SW_FUNCTION SW_VECTOR(T)                                                                        \
      sw_load_##name(const global uchar* from, int stride, int count, bool plain) {               \
    if (SW_WIDTH > 1 && plain && stride == sizeof(T)) return SW_LOAD_WIDE(T, from);               \
    T lanes[SW_WIDTH];                                                                            \
    SW_EACH_LANE lanes[lane] = SW_CELL(name, from + min(lane, count - 1) * stride);               \
    return SW_FROM_ARRAY(lanes);                                                                  \
  }                                                                                               \
                                                                                                  \
  SW_FUNCTION void sw_store_##name(global uchar* to, int stride, int count, bool plain,           \
                                   SW_VECTOR(T) x) {                                              \
    if (SW_WIDTH > 1 && plain && stride == sizeof(T)) {                                           \
      SW_STORE_WIDE(T, to, x);                                                                    \
      return;                                                                                     \
    }                                                                                             \
    SW_SPLIT(T, lanes, x);                                                                        \
    SW_EACH_LANE if (lane < count) SW_CELL(name, to + lane * stride) = lanes[lane];               \
  }                                                                                               \
                                                                                                  \
  /* A full pack that starts `steps` elements past a likely vector boundary. */                   \
  SW_FUNCTION SW_VECTOR(T) sw_load_beside_##name(const global uchar* from, int stride,            \
                                                 long steps) {                                    \
    const global uchar* boundary = from - steps * stride;                                         \
    if (SW_CPU || SW_WIDTH == 1 || abs(steps) >= SW_WIDTH ||                                      \
        (size_t)boundary % sizeof(SW_VECTOR(T)) != 0) {                                           \
      return sw_load_##name(from, stride, SW_WIDTH, SW_CPU);                                      \
    }                                                                                             \
    SW_SPLIT(T, wide, SW_LOAD_WIDE(T, boundary));                                                 \
    T lanes[SW_WIDTH];                                                                            \
    SW_EACH_LANE lanes[lane] = (ulong)(lane + steps) < SW_WIDTH                                   \
                                   ? wide[(lane + steps) & (SW_WIDTH - 1)]                        \
                                   : SW_CELL(name, from + lane * stride);                         \
    return SW_FROM_ARRAY(lanes);                                                                  \
  }                                                                                               \
                                                                                                  \
  /* Lanes that do not run read the buffer's start, unless another index may be writing it. */    \
  SW_FUNCTION SW_VECTOR(T)                                                                        \
      sw_gather_##name(const global uchar* range, long shift, int stride, SW_VECTOR(long) index,  \
                       SW_VECTOR(int) mask, bool written) {                                       \
    SW_SPLIT(long, offsets, (shift + index * stride) & SW_CONVERT(SW_VECTOR(long), mask));        \
    if (SW_CPU && sw_adjacent(index, mask)) {                                                     \
      return sw_load_##name(range + offsets[0], stride, SW_WIDTH, true);                          \
    }                                                                                             \
    SW_SPLIT(int, runs, mask);                                                                    \
    T lanes[SW_WIDTH];                                                                            \
    SW_EACH_LANE lanes[lane] = !written || runs[lane] ? SW_CELL(name, range + offsets[lane]) : 0; \
    return SW_FROM_ARRAY(lanes);                                                                  \
  }                                                                                               \
                                                                                                  \
  SW_FUNCTION void sw_scatter_##name(global uchar* range, long shift, int stride,                 \
                                     SW_VECTOR(long) index, SW_VECTOR(int) mask, SW_VECTOR(T) x) { \
    SW_SPLIT(long, offsets, shift + index * stride);                                              \
    if (SW_CPU && sw_adjacent(index, mask)) {                                                     \
      sw_store_##name(range + offsets[0], stride, SW_WIDTH, true, x);                             \
      return;                                                                                     \
    }                                                                                             \
    SW_SPLIT(int, runs, mask);                                                                    \
    SW_SPLIT(T, lanes, x);                                                                        \
    SW_EACH_LANE if (runs[lane]) SW_CELL(name, range + offsets[lane]) = lanes[lane];              \
  }

// Whether all lanes run, on consecutive elements.
SW_FUNCTION bool sw_adjacent(SW_VECTOR(long) index, SW_VECTOR(int) mask) {
#if SW_WIDTH > 1
  const long first = index.s0;
  return !sw_any(SW_CONVERT(SW_VECTOR(int), index != SW_INDEX) | ~mask);
#else
  return false;
#endif
}

#ifdef __cplusplus
)CL"
#endif
