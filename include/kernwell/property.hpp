#pragma once

#include <string>

namespace kernwell {

/// One answer of a driver, under the name that its API gives the query.
struct Property {
  std::string name;        ///< As in "CL_DEVICE_LOCAL_MEM_SIZE" or "CU_DEVICE_ATTRIBUTE_WARP_SIZE".
  std::string value;       ///< Written as `clinfo --raw` does, with bit fields spelt out.
  bool is_number = false;  ///< Whether `value` is one decimal integer.
};

}  // namespace kernwell
