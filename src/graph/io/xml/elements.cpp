#include "graph/io/xml/elements.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <exception>
#include <memory>

#include "base/reporting.hpp"

namespace kernwell::graph {
namespace {

constexpr char namespace_end = '\n';

class XmlParser {
 public:
  explicit XmlParser(XmlHandler& handler) : handler_(handler) {
    if (!expat_) throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), relay<&XmlParser::open>, relay<&XmlParser::close>);
    XML_SetCharacterDataHandler(expat_.get(), relay<&XmlParser::add_text>);
  }

  void parse(std::string_view bytes, bool is_last) {
    if (XML_Parse(expat_.get(), bytes.data(), static_cast<int>(bytes.size()), is_last ? 1 : 0) ==
        XML_STATUS_OK)
      return;
    if (failure_) std::rethrow_exception(failure_);
    throw Error(fmt::format("the XML is damaged or cut off: {}",
                            XML_ErrorString(XML_GetErrorCode(expat_.get()))));
  }

  [[nodiscard]] std::uint64_t line() const { return XML_GetCurrentLineNumber(expat_.get()); }

 private:
  // An exception must not pass through Expat's C code.
  template <auto Method, class... Arguments>
  static void relay(void* self, Arguments... arguments) {
    XmlParser& parser = *static_cast<XmlParser*>(self);
    try {
      if (!parser.failure_) (parser.*Method)(arguments...);
    } catch (...) {
      parser.failure_ = std::current_exception();
      XML_StopParser(parser.expat_.get(), XML_FALSE);
    }
  }

  static std::size_t local_start(std::string_view name) { return name.rfind(namespace_end) + 1; }

  void open(const char* whole_name, const char** attributes) {
    const std::string_view name = whole_name;
    const std::string_view space = name.substr(0, local_start(name));
    if (!root_space_) root_space_ = space;
    text_.clear();
    if (skipped_depth_ != 0 || space != *root_space_ ||
        !handler_.open({name.substr(space.size()), attributes}))
      ++skipped_depth_;
  }

  void close(const char* whole_name) {
    const std::string_view name = whole_name;
    if (skipped_depth_ != 0) return void(--skipped_depth_);
    handler_.close(name.substr(local_start(name)), text_);
    text_.clear();
  }

  void add_text(const char* text, int length) {
    if (skipped_depth_ == 0) text_.append(text, static_cast<std::size_t>(length));
  }

  XmlHandler& handler_;
  std::shared_ptr<XML_ParserStruct> expat_{XML_ParserCreateNS(nullptr, namespace_end),
                                           XML_ParserFree};
  std::optional<std::string> root_space_;
  std::size_t skipped_depth_ = 0;
  std::string text_;
  std::exception_ptr failure_;
};

}  // namespace

std::optional<std::string_view> XmlElement::find(std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (pair[0] == attribute) return pair[1];
  }
  return std::nullopt;
}

std::string_view XmlElement::operator[](std::string_view attribute) const {
  if (const auto value = find(attribute)) return *value;
  throw Error(fmt::format("this <{}> has no {}", name, attribute));
}

void parse_xml(io::InputFile& input, XmlHandler& handler, const Monitor& monitor) {
  XmlParser parser(handler);
  std::string block(std::size_t{1} << 20, '\0');
  for (bool is_last = false; !is_last;) {
    detail::checkpoint(monitor, "reading", input.fraction_read());
    try {
      const std::size_t size = input.read(block);
      is_last = size < block.size();
      parser.parse({block.data(), size}, is_last);
    } catch (const Error& error) {
      throw FileError(fmt::format("{}:{}: {}", input.name(), parser.line(), error.what()));
    }
  }
}

}  // namespace kernwell::graph
