#pragma once

#include "mpi/map.hpp"
#include "mpi/rebalance.hpp"
#include "mpi/reduce.hpp"
#include "spanwise.hpp"
