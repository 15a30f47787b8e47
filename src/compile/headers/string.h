// memcpy and memset are built in, on both back ends. nvcc has none of the others in device code, so sources
// often bring their own: these are templates so that those win.
#pragma once

#include <stddef.h>

template <class = void>
void* memmove(void* __to, const void* __from, size_t __count) {
  char* __out = static_cast<char*>(__to);
  const char* __in = static_cast<const char*>(__from);
  if (__out < __in) {
    for (size_t __i = 0; __i < __count; ++__i) __out[__i] = __in[__i];
  } else {
    while (__count-- > 0) __out[__count] = __in[__count];
  }
  return __to;
}

template <class = void>
int memcmp(const void* __left, const void* __right, size_t __count) {
  const unsigned char* __a = static_cast<const unsigned char*>(__left);
  const unsigned char* __b = static_cast<const unsigned char*>(__right);
  for (size_t __i = 0; __i < __count; ++__i) {
    if (__a[__i] != __b[__i]) return __a[__i] - __b[__i];
  }
  return 0;
}

template <class = void>
void* memchr(const void* __bytes, int __wanted, size_t __count) {
  for (char* __at = static_cast<char*>(const_cast<void*>(__bytes)); __count-- > 0; ++__at) {
    if (*__at == static_cast<char>(__wanted)) return __at;
  }
  return nullptr;
}

template <class = void>
size_t strlen(const char* __text) {
  size_t __length = 0;
  while (__text[__length] != 0) ++__length;
  return __length;
}

template <class = void>
char* strchr(const char* __text, int __wanted) {
  return static_cast<char*>(memchr(__text, __wanted, strlen(__text) + 1));
}

template <class = void>
int strncmp(const char* __a, const char* __b, size_t __count) {
  for (; __count-- > 0; ++__a, ++__b) {
    if (*__a != *__b || *__a == 0) return memcmp(__a, __b, 1);
  }
  return 0;
}

template <class = void>
int strcmp(const char* __a, const char* __b) {
  return strncmp(__a, __b, ~size_t(0));
}

template <class = void>
char* strncpy(char* __to, const char* __from, size_t __count) {
  for (size_t __i = 0; __i < __count; ++__i) __to[__i] = *__from != 0 ? *__from++ : 0;
  return __to;
}

template <class = void>
char* strcpy(char* __to, const char* __from) {
  return strncpy(__to, __from, strlen(__from) + 1);
}

template <class = void>
char* strcat(char* __to, const char* __from) {
  strcpy(__to + strlen(__to), __from);
  return __to;
}
