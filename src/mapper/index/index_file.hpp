#pragma once

#include <iosfwd>
#include <kernwell/error.hpp>

#include "mapper/index/index.hpp"

namespace kernwell::mapper {

// What tells one reference file from another.
struct Fingerprint {
  ulong bytes = 0;
  ulong crc = 0;

  static Fingerprint of(const std::string& path);
  bool operator==(const Fingerprint&) const = default;
};

// Kernwell's own index, but stale or damaged, so that it may be replaced.
class UnusableIndex : public Error {
 public:
  using Error::Error;
};

void write_index(std::ostream& out, const Index& index, const Fingerprint& reference);

// Maps the file. Throws FileError if it is unreadable, no index, or of a later version.
Index read_index(const std::string& path, const Fingerprint& reference);

}  // namespace kernwell::mapper
