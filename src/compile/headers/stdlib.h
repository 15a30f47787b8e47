// malloc, free and the abs functions are built in, on both back ends.
#pragma once

#include <sys/types.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

struct div_t {
  int quot, rem;
};
struct ldiv_t {
  long quot, rem;
};
struct lldiv_t {
  long long quot, rem;
};

// These are templates so that a source's own function of the same name wins.
template <class = void>
div_t div(int __x, int __y) {
  return {__x / __y, __x % __y};
}
template <class = void>
ldiv_t ldiv(long __x, long __y) {
  return {__x / __y, __x % __y};
}
template <class = void>
lldiv_t lldiv(long long __x, long long __y) {
  return {__x / __y, __x % __y};
}

template <class = void>
void abort() {
  __trap();
}
