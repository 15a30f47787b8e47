// Infinities and NaNs as constant expressions. NVRTC has no __builtin_inf or __builtin_nan.
#pragma once

#define _CUPOLA_INFINITY_F __builtin_bit_cast(float, 0x7f800000U)
#define _CUPOLA_QUIET_NAN_F __builtin_bit_cast(float, 0x7fc00000U)
#define _CUPOLA_SIGNALING_NAN_F __builtin_bit_cast(float, 0x7fa00000U)

#define _CUPOLA_INFINITY __builtin_bit_cast(double, 0x7ff0000000000000ULL)
#define _CUPOLA_QUIET_NAN __builtin_bit_cast(double, 0x7ff8000000000000ULL)
#define _CUPOLA_SIGNALING_NAN __builtin_bit_cast(double, 0x7ff4000000000000ULL)
