#include "runtime/probe/protocol.hpp"

#include <nlohmann/json.hpp>

namespace kernwell {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Property, name, value, is_number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Features, fp64, int64_atomics, sub_groups)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Partition, kind, units)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, id, backend, type, name, platform, driver,
                                   pci_address, uuid, cuda_architecture, memory_bytes,
                                   max_buffer_bytes, local_memory_bytes, compute_units,
                                   max_group_size, features, is_integrated)

namespace detail {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListingDetail, properties, partitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, kind, message, code, is_lasting)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FoundDevice, info, library, library_path, platform_index, index,
                                   fault, version, compiler, available, little_endian, has_watchdog,
                                   needs_own_libraries, properties, sub_device_units,
                                   partition_error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FoundPlatform, name, vendor, version, fault, properties)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DriverSource, backend, library, icd_file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DriverReport, source, path, fault, platforms, devices)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SelfTest, fault, rejected_options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildJob, source, precision, allows_inexact_division, is_eager,
                                   is_trial, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildResult, built, log, code, binary, ptx)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeRequest, drivers, detail, devices, environment, seconds,
                                   builds, serves, parent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeReply, fault, drivers, tests, builds)

namespace {

// MessagePack, because drivers' names and paths need not be UTF-8.
std::string pack(const json& message) {
  std::string bytes;
  json::to_msgpack(message, bytes);
  return bytes;
}

template <class Message>
std::optional<Message> unpack(std::string_view bytes) {
  try {
    return json::from_msgpack(bytes).get<Message>();
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string encode(const ProbeRequest& request) { return pack(request); }
std::string encode(const ProbeReply& reply) { return pack(reply); }

std::optional<ProbeRequest> decode_request(std::string_view bytes) {
  return unpack<ProbeRequest>(bytes);
}
std::optional<ProbeReply> decode_reply(std::string_view bytes) { return unpack<ProbeReply>(bytes); }

}  // namespace detail
}  // namespace kernwell
