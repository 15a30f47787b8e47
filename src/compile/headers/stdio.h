// printf is built in, on both back ends, and is all that a device has of this header.
#pragma once

#include <stddef.h>

#define EOF (-1)
