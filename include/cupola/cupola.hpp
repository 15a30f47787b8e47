// Cupola for C++17: header-only, over the C interface, whose headers have each call's contract.
//
// Objects release their handles, and a refused call throws cupola::Error. get() gives the C handle, and a
// constructor adopts one. Names are the C functions', without the prefix, the noun and "get". Nothing in
// cupola::internal is part of the interface.
#ifndef CUPOLA_CUPOLA_HPP
#define CUPOLA_CUPOLA_HPP

#include <cupola/cpp/arguments.hpp>
#include <cupola/cpp/array.hpp>
#include <cupola/cpp/array_create.hpp>
#include <cupola/cpp/array_functions.hpp>
#include <cupola/cpp/array_math.hpp>
#include <cupola/cpp/array_move.hpp>
#include <cupola/cpp/array_view.hpp>
#include <cupola/cpp/binary.hpp>
#include <cupola/cpp/buffer.hpp>
#include <cupola/cpp/communicator.hpp>
#include <cupola/cpp/graph.hpp>
#include <cupola/cpp/jit.hpp>
#include <cupola/cpp/library.hpp>
#include <cupola/cpp/module.hpp>
#include <cupola/cpp/tensor_map.hpp>
#include <cupola/cpp/tune.hpp>

#endif
