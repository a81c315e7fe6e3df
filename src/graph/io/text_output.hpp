// What the writers of tables, XML and SVG share.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace kernwell::graph {

// Writes append(text, i) for each i below `count`, in order, formatting on all threads. The caller
// checks the stream. A piece is the most that one thread takes at a time.
void write_in_pieces(std::ostream& out, std::size_t count,
                     const std::function<void(std::string&, std::size_t)>& append,
                     std::size_t piece_size = 16384);

void append_number(std::string& text, std::uint64_t number);
// With the fewest digits that read back as the same double.
void append_real(std::string& text, double number);

// Quotes a name as in CSV if it would otherwise split the row, or be read back as something else.
void append_field(std::string& text, std::string_view name, char separator);

// The length of the first character, or 0 if XML cannot hold it: a control, or a byte that is no
// UTF-8.
std::size_t xml_character_length(std::string_view text);

// Escapes text for an element or a quoted attribute. What XML cannot hold becomes U+FFFD.
void append_xml(std::string& text, std::string_view raw);

}  // namespace kernwell::graph
