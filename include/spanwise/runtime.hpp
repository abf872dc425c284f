#pragma once

// All that does not depend on users' types. The other folders only declare it.

#include "runtime/calls.hpp"
#include "runtime/devices.hpp"
#include "runtime/gather.hpp"
#include "runtime/kernels.hpp"
#include "runtime/prefetch.hpp"
#include "runtime/recording.hpp"
#include "runtime/steps.hpp"
