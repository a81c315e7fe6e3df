#pragma once

#include <iosfwd>
#include <kernwell/device.hpp>

#include "mapper/io/read_source.hpp"
#include "mapper/io/records.hpp"

namespace kernwell::mapper {

struct MapSummary {
  MapCounts counts{};
  Library library{};
  DeviceInfo device{};
};

// Writes a whole SAM or BAM file, in the order of the reads, on the threads of the calling arena.
// Stops early once `out` has failed.
MapSummary map_reads(ReadSource& source, const Index& index, const MapOptions& options,
                     DeviceRequest request, std::ostream& out);

}  // namespace kernwell::mapper
