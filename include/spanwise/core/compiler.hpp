#pragma once

// Compiler extensions. Each one only adds speed, apart from SPANWISE_HOST_LOOP's contraction rule.

#ifdef __GNUC__
#define SPANWISE_INLINE [[gnu::always_inline]] inline
#define SPANWISE_NOINLINE [[gnu::noinline]]
#define SPANWISE_IS_LITERAL(x) __builtin_constant_p(x)
// GCC drops a call of a function that only prefetches.
#define SPANWISE_PREFETCH(address) \
  (__builtin_prefetch(address), __extension__({ asm volatile(""); }))
#define SPANWISE_PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#define SPANWISE_ASSUME(condition) ((condition) ? void() : __builtin_unreachable())
#else
#define SPANWISE_INLINE inline
#define SPANWISE_NOINLINE
#define SPANWISE_IS_LITERAL(x) false
#define SPANWISE_PREFETCH(address) void(address)
#define SPANWISE_PREFETCH_TO_WRITE(address) void(address)
#define SPANWISE_ASSUME(condition) void()
#endif

// The rounds of the next loop touch separate memory.
#if defined(__GNUC__) && !defined(__clang__)
#define SPANWISE_INDEPENDENT _Pragma("GCC ivdep")
#else
#define SPANWISE_INDEPENDENT
#endif

#ifdef __GNUC__
#define SPANWISE_PRAGMA(words) _Pragma(#words)
#define SPANWISE_UNROLL(count) SPANWISE_PRAGMA(GCC unroll count)
#else
#define SPANWISE_UNROLL(count)
#endif

// A loop around a user's body. GCC contracts after inlining, so this overrides the user's flags.
// Distribution would pass over structs once for each field, and a short loop across two cache lines
// takes up to twice as long.
#if defined(__clang__)
#define SPANWISE_HOST_LOOP [[gnu::flatten, gnu::noinline]]
#elif defined(__GNUC__) && defined(__OPTIMIZE__)
#define SPANWISE_HOST_LOOP                                                     \
  [[gnu::flatten, gnu::noinline,                                               \
    gnu::optimize("O3", "fp-contract=off", "no-tree-loop-distribute-patterns", \
                  "no-tree-loop-distribution", "align-loops=64")]]
#else
#define SPANWISE_HOST_LOOP
#endif

// A function between such a loop and the user's code. GCC's `flatten` may stop below an
// `always_inline`, and what it leaves out of the loop would be contracted.
#ifdef __clang__
#define SPANWISE_LOOP_PART SPANWISE_INLINE
#else
#define SPANWISE_LOOP_PART inline
#endif

// Starts each definition in runtime/, which may be compiled once instead of in every file.
#ifdef SPANWISE_COMPILED
#define SPANWISE_RUNTIME
#else
#define SPANWISE_RUNTIME inline
#endif

namespace spanwise::detail {

#if defined(__AVX512F__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16;
#endif

/// The widest vectors whose lanes can be moved about cheaply.
inline constexpr int vector_bytes = register_bytes == 32 ? 16 : register_bytes;

template <class...>
inline constexpr bool never = false;

/// The one T of this process. It is never destroyed: drivers crash when called during exit.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace spanwise::detail
