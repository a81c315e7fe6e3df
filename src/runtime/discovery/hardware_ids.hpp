#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

// Canonical text for UUIDs and PCI addresses, so that different drivers' answers can be compared.
namespace kernwell::detail {

constexpr std::size_t uuid_bytes = 16;

inline std::string uuid_text(std::string_view bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const bool starts_group = bytes.size() == uuid_bytes ? i >= 4 && i <= 10 && i % 2 == 0 : i == 2;
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(bytes[i]));
  }
  return text;
}

inline std::string pci_text(unsigned bus, unsigned device) {
  return fmt::format("{:02x}:{:02x}", bus, device);
}

inline std::string pci_text(unsigned domain, unsigned bus, unsigned device) {
  return fmt::format("{:04x}:{}", domain, pci_text(bus, device));
}

// An address without a domain matches that bus and device in any domain.
inline bool is_same_pci_address(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && (a.ends_with(b) || b.ends_with(a));
}

}  // namespace kernwell::detail
