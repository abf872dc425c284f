#ifdef __cplusplus
R"CL(
#endif
// Vectors of SW_WIDTH lanes, and the table of scalars. A width of 1 means plain scalars.

#define SW_PASTE(a, b) a##b
#define SW_JOIN(a, b) SW_PASTE(a, b)
#define SW_UNROLL _Pragma("unroll")

#if SW_CPU
#define SW_UNROLL_ON_GPU
#else
#define SW_UNROLL_ON_GPU SW_UNROLL
#endif

typedef struct {
  ulong at[SW_WORDS];
} sw_table;

#if SW_SPILLED
#define sw_words const global sw_table*
#define SW_WORD(k) (words->at[k])
#else
#define sw_words const sw_table
#define SW_WORD(k) (words.at[k])
#endif
#define SW_LONG(k) ((long)SW_WORD(k))
#define SW_HIDDEN_ZERO ((int)(SW_LAST >> 63))

// Whether Clang compiles this straight to the host's instructions, as in PoCL. Such a driver's
// library functions may split a vector in halves; Clang's own forms do not.
#if defined(__has_builtin) && (defined(__x86_64__) || defined(__aarch64__))
#define SW_CLANG_VECTORS 1
#define SW_HAS_BUILTIN(name) __has_builtin(name)
#else
#define SW_CLANG_VECTORS 0
#define SW_HAS_BUILTIN(name) 0
#endif

// A function that math.cl has too.
#if SW_CLANG_VECTORS
#define SW_MATH(name, T) sw_##name##_##T
#else
#define SW_MATH(name, T) name
#endif

// PoCL 3.1's rint makes an undefined value of a large constant.
#if SW_HAS_BUILTIN(__builtin_elementwise_roundeven) && (defined(__SSE4_1__) || defined(__aarch64__))
#undef rint
#define rint __builtin_elementwise_roundeven
#endif

// Intel's compiler would vectorise across work-items too, which may take it minutes.
#if SW_CPU
#define kernel __kernel __attribute__((vec_type_hint(float16)))
#endif

#if SW_WIDTH == 1
#define SW_VECTOR(T) T
#define SW_TRUE 1
#define SW_LANE_NUMBERS 0
#define SW_CONVERT(T, x) ((T)(x))
#define SW_FROM_ARRAY(array) ((array)[0])
#define SW_TO_ARRAY(x, array) ((array)[0] = (x))
#define sw_any(mask) (mask)
#else
#define SW_VECTOR(T) SW_JOIN(T, SW_WIDTH)
#define SW_TRUE (-1)
#define SW_COUNT_TO_2 0, 1
#define SW_COUNT_TO_4 SW_COUNT_TO_2, 2, 3
#define SW_COUNT_TO_8 SW_COUNT_TO_4, 4, 5, 6, 7
#define SW_COUNT_TO_16 SW_COUNT_TO_8, 8, 9, 10, 11, 12, 13, 14, 15
#define SW_COUNT_TO_32 SW_32_FROM(0)
#define SW_COUNT_TO_64 SW_32_FROM(0), SW_32_FROM(32)
#define SW_COUNT_TO_128 SW_COUNT_TO_64, SW_32_FROM(64), SW_32_FROM(96)
#define SW_32_FROM(n) SW_8_FROM(n), SW_8_FROM(n + 8), SW_8_FROM(n + 16), SW_8_FROM(n + 24)
#define SW_8_FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
#define SW_LANE_NUMBERS SW_JOIN(SW_COUNT_TO_, SW_WIDTH)
#define SW_FROM_ARRAY(array) SW_VECTOR(vload)(0, array)
#define SW_TO_ARRAY(x, array) SW_VECTOR(vstore)(x, 0, array)

#if SW_HAS_BUILTIN(__builtin_convertvector)
#define SW_CONVERT(T, x) __builtin_convertvector(x, T)
#else
#define SW_CONVERT(T, x) SW_JOIN(convert_, T)(x)
#endif

#if SW_HAS_BUILTIN(__builtin_reduce_or)
#define sw_any(mask) (__builtin_reduce_or(mask) < 0)
#else
#define sw_any(mask) any(mask)
#endif
#endif

#define SW_INDEX (first + (SW_VECTOR(long))(SW_LANE_NUMBERS))
#if SW_WIDTH <= 16
#define SW_EACH_LANE SW_UNROLL for (int lane = 0; lane < SW_WIDTH; ++lane)
#else
#define SW_EACH_LANE _Pragma("unroll 1") for (int lane = 0; lane < SW_WIDTH; ++lane)
#endif

// Declares `name` as an array of the lanes of `x`.
#define SW_SPLIT(T, name, x) \
  T name[SW_WIDTH];          \
  SW_TO_ARRAY(x, name)

#define sw_first_lanes(count) ((SW_VECTOR(int))(SW_LANE_NUMBERS) < (count))

#ifdef __cplusplus
)CL"
#endif
