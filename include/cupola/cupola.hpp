// Cupola for C++17: header-only, over the C interface, whose headers have each call's contract.
//
// Objects release their handles, and a refused call throws cupola::Error. get() gives the C handle, for the
// calls that have no C++ form.
#ifndef CUPOLA_CUPOLA_HPP
#define CUPOLA_CUPOLA_HPP

#include <cupola/cpp/arguments.hpp>
#include <cupola/cpp/buffer.hpp>
#include <cupola/cpp/graph.hpp>
#include <cupola/cpp/module.hpp>

#endif
