#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kernwell::image {

struct XmlElement {
  [[nodiscard]] std::string attribute(const std::string& key) const {
    return attributes.contains(key) ? attributes.at(key) : "";
  }

  std::string name;  // Without its prefix, as are the attributes' names.
  std::string prefix;
  std::size_t parent = 0;  // An index; the root is its own parent.
  std::map<std::string, std::string> attributes{};
  std::string text{};
  // Offsets into the document.
  std::size_t begin = 0;
  std::size_t content = 0;
  std::size_t end = 0;
};

// In the document's order. Empty if it is not well-formed.
std::vector<XmlElement> xml_elements(std::string_view document);

}  // namespace kernwell::image
