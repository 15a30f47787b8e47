#pragma once

#include <cupola/std/host_only.h>
