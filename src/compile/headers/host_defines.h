// What device code uses of this header is built in, on both back ends.
#pragma once
