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

// Hardware prefetchers stop at each page's end.
#if SW_CPU && SW_LIGHT && SW_HAS_BUILTIN(__builtin_prefetch)
#define SW_PREFETCH(address, bytes)                      \
  for (int line = 0; line < min(bytes, 512); line += 64) \
  __builtin_prefetch((const void*)((size_t)(address) + 4096 + line))
#else
#define SW_PREFETCH(address, bytes)
#endif

// Stores that bypass the cache do not fetch their lines first. They need 16-byte alignment.
#if SW_CPU && SW_HAS_BUILTIN(__builtin_ia32_sfence)
#define SW_STREAM_FENCE() __builtin_ia32_sfence()
#define SW_STREAM_WIDE(T, address, x)                                         \
  union {                                                                     \
    SW_VECTOR(T) whole;                                                       \
    uint4 parts[sizeof(T) * SW_WIDTH / 16];                                   \
  } bits = {x};                                                               \
  SW_UNROLL for (int k = 0; k < sizeof(T) * SW_WIDTH / 16; ++k) {             \
    __builtin_nontemporal_store(bits.parts[k], (global uint4*)(address) + k); \
  }
#else
#define SW_STREAM_FENCE()
#define SW_STREAM_WIDE(T, address, x) SW_STORE_WIDE(T, address, x)
#endif

#define SW_DEFINE_ACCESS(name, T, attributes)                                                     \
  typedef struct attributes {                                                                     \
    T leaf;                                                                                       \
  } sw_cell_##name;                                                                               \
                                                                                                  \
  SW_FUNCTION SW_VECTOR(T)                                                                        \
      sw_load_##name(const global uchar* from, int stride, int count, bool plain) {               \
    SW_PREFETCH(from, stride * SW_WIDTH);                                                         \
    if (SW_WIDTH > 1 && plain && stride == sizeof(T)) return SW_LOAD_WIDE(T, from);               \
    T lanes[SW_WIDTH];                                                                            \
    SW_EACH_LANE lanes[lane] = lane < count ? SW_CELL(name, from + lane * stride) : 0;            \
    return SW_FROM_ARRAY(lanes);                                                                  \
  }                                                                                               \
                                                                                                  \
  /* The elements before those of the pack at index `first`. Element 0 stands in for its own. */  \
  SW_FUNCTION SW_VECTOR(T)                                                                        \
      sw_load_before_##name(const global uchar* from, int stride, int count, bool plain,          \
                            long first) {                                                         \
    SW_SPLIT(T, own, sw_load_##name(from, stride, count, plain));                                 \
    T lanes[SW_WIDTH] = {SW_CELL(name, from - (first > 0 ? stride : 0))};                         \
    /* NVIDIA runs a guarded lane 0 too, if it is the only one. */                                \
    SW_UNROLL for (int lane = 1; lane < SW_WIDTH; ++lane) lanes[lane] = own[lane - 1];            \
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
  /* For an output that is never read. `streams` says that it is too large for the cache. */      \
  SW_FUNCTION void sw_overwrite_##name(global uchar* to, int stride, int count, bool plain,       \
                                       SW_VECTOR(T) x, bool streams) {                            \
    if (SW_CPU && streams && plain && stride == sizeof(T) && (size_t)to % 16 == 0) {              \
      SW_STREAM_WIDE(T, to, x);                                                                   \
    } else {                                                                                      \
      sw_store_##name(to, stride, count, plain, x);                                               \
    }                                                                                             \
  }                                                                                               \
                                                                                                  \
  /* A full pack that starts `steps` elements after `own`, which is at `column` of its row. */    \
  /* With `wide`, a GPU takes what it can from one aligned load. */                               \
  SW_FUNCTION SW_VECTOR(T) sw_load_beside_##name(const global uchar* own, int stride, int steps,  \
                                                 bool wide, int rule, int column, int size) {     \
    const int start = column + steps;                                                             \
    const bool inside = SW_RANK == 1 || (start >= 0 && start + SW_WIDTH <= size);                 \
    if (SW_CPU && inside) {                                                                       \
      return sw_load_##name(own + (long)steps * stride, stride, SW_WIDTH, true);                  \
    }                                                                                             \
    T centre[SW_WIDTH], lanes[SW_WIDTH];                                                          \
    if (wide) SW_TO_ARRAY(SW_LOAD_WIDE(T, own), centre);                                          \
    SW_EACH_LANE {                                                                                \
      int moved = lane + steps;                                                                   \
      const int x = column + moved;                                                               \
      if (SW_RANK > 1 && moved < 0) {                                                             \
        moved = x < 0 ? SW_BELOW(int, rule, x, size) - column : moved;                            \
      } else if (SW_RANK > 1 && moved >= SW_WIDTH) {                                              \
        moved = x >= size ? SW_ABOVE(int, rule, x, size) - column : moved;                        \
      }                                                                                           \
      lanes[lane] = wide && (uint)(lane + steps) < SW_WIDTH                                       \
                        ? centre[(lane + steps) & (SW_WIDTH - 1)]                                 \
                        : SW_CELL(name, own + (long)moved * stride);                              \
    }                                                                                             \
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
                                     SW_VECTOR(long) index, SW_VECTOR(int) mask,                  \
                                     SW_VECTOR(T) x) {                                            \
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
