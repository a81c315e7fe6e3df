#pragma once

#include <cstdint>
#include <kernwell/monitor.hpp>
#include <optional>
#include <string_view>

#include "io/streams/input_file.hpp"

namespace kernwell::graph {

struct XmlElement {
  std::string_view name;  // Without its namespace.
  const char** attributes;

  [[nodiscard]] std::optional<std::string_view> find(std::string_view attribute) const;
  // Throws Error if it is absent.
  std::string_view operator[](std::string_view attribute) const;
};

class XmlHandler {
 public:
  XmlHandler() = default;
  XmlHandler(const XmlHandler&) = delete;
  XmlHandler& operator=(const XmlHandler&) = delete;
  virtual ~XmlHandler() = default;

  // Returns false to skip the element's content, and its close().
  virtual bool open(const XmlElement& element) = 0;
  // `text` is what stood before the closing tag, since the last other tag.
  virtual void close(std::string_view name, std::string_view text) = 0;
};

// Streams a file through Expat, which opens no other file or address. Elements outside the root's
// namespace are skipped. Throws FileError, also for the handler's Error, with the line.
void parse_xml(io::InputFile& input, XmlHandler& handler, const Monitor& monitor);

}  // namespace kernwell::graph
