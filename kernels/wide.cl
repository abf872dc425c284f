#ifdef __cplusplus
R"CL(
#endif
// Vectors of more than 16 lanes, for drivers that are built on Clang. Each operation becomes
// several independent instructions, which hides the latency of a long chain of arithmetic.

#define SW_WIDE_TYPE(T)                                                          \
  typedef T SW_VECTOR(T) __attribute__((ext_vector_type(SW_WIDTH)));             \
  typedef SW_VECTOR(T) sw_unaligned_##T __attribute__((aligned(1), may_alias));  \
  SW_OVERLOAD SW_VECTOR(T) SW_VECTOR(vload)(int unused, const T* from) {         \
    return *(const sw_unaligned_##T*)from;                                       \
  }                                                                              \
  SW_OVERLOAD SW_VECTOR(T) SW_VECTOR(vload)(int unused, const global T* from) {  \
    return *(const global sw_unaligned_##T*)from;                                \
  }                                                                              \
  SW_OVERLOAD void SW_VECTOR(vstore)(SW_VECTOR(T) x, int unused, T* to) {        \
    *(sw_unaligned_##T*)to = x;                                                  \
  }                                                                              \
  SW_OVERLOAD void SW_VECTOR(vstore)(SW_VECTOR(T) x, int unused, global T* to) { \
    *(global sw_unaligned_##T*)to = x;                                           \
  }

#define SW_OVERLOAD SW_FUNCTION __attribute__((overloadable))
SW_WIDE_TYPE(char)
SW_WIDE_TYPE(uchar)
SW_WIDE_TYPE(short)
SW_WIDE_TYPE(ushort)
SW_WIDE_TYPE(int)
SW_WIDE_TYPE(uint)
SW_WIDE_TYPE(long)
SW_WIDE_TYPE(ulong)
SW_WIDE_TYPE(float)
SW_WIDE_TYPE(double)

#ifdef __cplusplus
)CL"
#endif
