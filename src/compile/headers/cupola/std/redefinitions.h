// Under NVRTC, libcu++ defines INT_MAX and its kin whether or not they exist, with the same values in other
// words. It may be included at any later point, so the warning about that stays off from here on.
#pragma once

#ifndef __CUPOLA_HOST__
#pragma nv_diag_suppress 47
#endif
