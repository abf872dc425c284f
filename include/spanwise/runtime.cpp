// Compile this once for a program whose files all define SPANWISE_COMPILED.

#ifndef SPANWISE_COMPILED
#define SPANWISE_COMPILED
#endif

#include "runtime.hpp"
