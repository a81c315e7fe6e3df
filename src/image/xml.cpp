#include "image/xml.hpp"

#include <expat.h>

#include <algorithm>
#include <climits>
#include <memory>

namespace kernwell::image {
namespace {

std::string without_prefix(std::string_view name) {
  return std::string(name.substr(name.find(':') + 1));
}

struct XmlCollector {
  static XmlCollector& in(void* data) { return *static_cast<XmlCollector*>(data); }

  [[nodiscard]] std::size_t event_end() const {
    return static_cast<std::size_t>(XML_GetCurrentByteIndex(parser) +
                                    XML_GetCurrentByteCount(parser));
  }

  void start(std::string_view name, const char** attributes) {
    XmlElement element{without_prefix(name), "", open};
    element.prefix = name.substr(0, name.size() - element.name.size());
    for (; *attributes != nullptr; attributes += 2)
      element.attributes[without_prefix(attributes[0])] = attributes[1];
    element.begin = static_cast<std::size_t>(XML_GetCurrentByteIndex(parser));
    element.content = event_end();
    open = elements.size();
    elements.push_back(std::move(element));
  }

  void end() {
    elements[open].end = std::max(event_end(), elements[open].content);
    open = elements[open].parent;
  }

  XML_Parser parser;
  std::vector<XmlElement> elements{};
  std::size_t open = 0;
};

}  // namespace

std::vector<XmlElement> xml_elements(std::string_view document) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate("UTF-8"),
                                                                       XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  XmlCollector collector{parser.get()};
  XML_SetUserData(parser.get(), &collector);
  XML_SetElementHandler(
      parser.get(),
      [](void* data, const char* name, const char** attributes) {
        XmlCollector::in(data).start(name, attributes);
      },
      [](void* data, const char* /*name*/) { XmlCollector::in(data).end(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* data, const char* text, int size) {
    XmlCollector& self = XmlCollector::in(data);
    self.elements[self.open].text.append(text, static_cast<std::size_t>(size));
  });
  // Neither XMP nor OME has a DTD, and an entity's elements would have no offsets.
  XML_SetStartDoctypeDeclHandler(parser.get(),
                                 [](void* data, const char*, const char*, const char*, int) {
                                   XML_StopParser(XmlCollector::in(data).parser, XML_FALSE);
                                 });
  document = document.substr(0, std::min<std::size_t>(document.rfind('>') + 1, INT_MAX));
  if (XML_Parse(parser.get(), document.data(), static_cast<int>(document.size()), 1) !=
      XML_STATUS_OK)
    return {};
  return std::move(collector.elements);
}

}  // namespace kernwell::image
