// What inline PTX becomes calls of. backend/host/ptx/instructions.cpp has the table that names these.
#pragma once

#include <cupola/host/ptx/floats.cuh>
#include <cupola/host/ptx/integers.cuh>
#include <cupola/host/ptx/lanes.cuh>
#include <cupola/host/ptx/matrices.cuh>
#include <cupola/host/ptx/mbarrier.cuh>
#include <cupola/host/ptx/memory.cuh>
