#ifdef __cplusplus
R"CL(
#endif
// Starts each helper function. A build option may have defined it already.

#ifndef SW_FUNCTION
#define SW_FUNCTION static inline __attribute__((always_inline))
#endif

#ifdef __cplusplus
)CL"
#endif
