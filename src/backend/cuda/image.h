#pragma once

#include <string>
#include <string_view>

namespace cupola::cuda {

// The driver takes an image with no size, and trusts it. This returns a copy that is safe to hand over:
// a cubin or fatbin whose parts lie within it, or PTX that ends with a zero.
std::string checked_image(std::string_view image);

}  // namespace cupola::cuda
