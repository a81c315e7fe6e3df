#include "graph/io/text_output.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <ostream>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "graph/io/table/fields.hpp"

namespace kernwell::graph {

void write_in_pieces(std::ostream& out, std::size_t count,
                     const std::function<void(std::string&, std::size_t)>& append,
                     std::size_t piece_size) {
  std::vector<std::string> pieces(64);
  for (std::size_t first = 0; first < count && out; first += pieces.size() * piece_size) {
    const std::size_t used = std::min(pieces.size(), detail::divide_up(count - first, piece_size));
    detail::parallel_each(used, 1, [&](std::size_t piece) {
      std::string text = std::move(pieces[piece]);  // A local, to avoid false sharing.
      text.clear();
      const std::size_t start = first + piece * piece_size;
      for (std::size_t i = start; i < std::min(start + piece_size, count); ++i) append(text, i);
      pieces[piece] = std::move(text);
    });
    for (std::size_t piece = 0; piece < used; ++piece) out << pieces[piece];
  }
}

void append_number(std::string& text, std::uint64_t number) {
  const fmt::format_int digits(number);
  text.append(digits.data(), digits.size());
}

void append_real(std::string& text, double number) {
  std::array<char, 32> digits;
  text.append(digits.data(), fmt::format_to(digits.data(), "{}", number));
}

void append_field(std::string& text, std::string_view name, char separator) {
  const auto is_special = [&](char c) { return c == separator || c == '\t' || c == '"'; };
  if (std::ranges::none_of(name, is_special) && !is_comment(name) &&
      detail::trimmed(name) == name) {
    text += name;
    return;
  }
  text += '"';
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

std::size_t xml_character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' || lead == '\t' ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > std::min<std::size_t>(text.size(), 4)) return 0;
  std::uint32_t code = lead & 0x7FU >> length;
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (static_cast<unsigned char>(next) & 0x3FU);
  }
  const bool is_shortest = code >= (length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000);
  const bool is_allowed =
      code < 0xD800 || (code >= 0xE000 && code <= 0xFFFD) || (code >= 0x10000 && code <= 0x10FFFF);
  return is_shortest && is_allowed ? length : 0;
}

void append_xml(std::string& text, std::string_view raw) {
  while (!raw.empty()) {
    const std::size_t length = xml_character_length(raw);
    switch (raw.front()) {
      case '&': text += "&amp;"; break;
      case '<': text += "&lt;"; break;
      case '>': text += "&gt;"; break;
      case '"': text += "&quot;"; break;
      case '\t': text += "&#9;"; break;  // An attribute would read it as a space.
      default: text += length != 0 ? raw.substr(0, length) : "\xEF\xBF\xBD";
    }
    raw.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

}  // namespace kernwell::graph
