#pragma once

#include "mpi/map.hpp"
#include "mpi/rebalance.hpp"
#include "mpi/reduce.hpp"
#include "mpi/scan.hpp"
#include "mpi/sort.hpp"
#include "spanwise.hpp"
