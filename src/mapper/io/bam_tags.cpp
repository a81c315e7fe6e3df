#include <fmt/format.h>

#include <array>
#include <cmath>
#include <kernwell/error.hpp>

#include "mapper/io/bam_format.hpp"

namespace kernwell::mapper {
namespace {

constexpr std::size_t tag_head = 3;
constexpr std::size_t array_head = tag_head + 1 + sizeof(uint);

// The size of a value of a BAM tag type, or 0 if the type is not numeric.
std::size_t number_bytes(char type) {
  if (type == 'c' || type == 'C') return 1;
  if (type == 's' || type == 'S') return 2;
  return type == 'i' || type == 'I' || type == 'f' ? 4 : 0;
}

// The size of the first tag, or 0 if it is damaged.
std::size_t tag_bytes(std::string_view tags) {
  if (tags.size() <= tag_head) return 0;
  const char type = tags[2];
  if (type == 'Z' || type == 'H') return tags.find('\0', tag_head) + 1;
  if (type == 'A') return tag_head + 1;
  if (type != 'B') return number_bytes(type) != 0 ? tag_head + number_bytes(type) : 0;
  if (tags.size() < array_head || number_bytes(tags[tag_head]) == 0) return 0;
  return array_head + number_bytes(tags[tag_head]) * value_at<uint>(tags.substr(tag_head + 1));
}

// As printf's %g. Most have few decimals, as XI does, and those need no general conversion.
void append_float(ByteBuffer& line, float value) {
  constexpr uint scale = 10'000;
  const uint scaled =
      value > 0 && value < 99 ? static_cast<uint>(std::lround(double{value} * scale)) : 0;
  if (scaled == 0 || static_cast<float>(scaled / double{scale}) != value) {
    line.append(fmt::format("{:g}", value));
    return;
  }
  line.append_decimal(scaled / scale);
  if (scaled % scale != 0) line.append('.');
  for (uint rest = scaled % scale; rest != 0; rest = rest * 10 % scale)
    line.append(static_cast<char>('0' + rest * 10 / scale));
}

std::int64_t integer_at(char type, std::string_view bytes) {
  switch (type) {
    case 'c': return value_at<std::int8_t>(bytes);
    case 'C': return value_at<uchar>(bytes);
    case 's': return value_at<short>(bytes);
    case 'S': return value_at<ushort>(bytes);
    case 'i': return value_at<int>(bytes);
    default: return value_at<uint>(bytes);
  }
}

void append_tag_number(ByteBuffer& line, char type, std::string_view bytes) {
  if (type == 'f') return append_float(line, value_at<float>(bytes));
  line.append_decimal(integer_at(type, bytes));
}

// A tab or a line break in a kept tag must not end it.
char printable_in_sam(char letter) { return static_cast<uchar>(letter) < ' ' ? ' ' : letter; }

}  // namespace

std::string_view take_tag(std::string_view& tags) {
  const std::size_t bytes = tag_bytes(tags);
  if (bytes == 0 || bytes > tags.size()) throw Error("its tags are damaged");
  const std::string_view tag = tags.substr(0, bytes);
  tags.remove_prefix(bytes);
  return tag;
}

void append_tag_as_text(ByteBuffer& line, std::string_view tag) {
  const char type = tag[2];
  const bool is_number = number_bytes(type) != 0;
  line.append_value(std::array{printable_in_sam(tag[0]), printable_in_sam(tag[1]), ':',
                               is_number && type != 'f' ? 'i' : type, ':'});
  if (is_number) return append_tag_number(line, type, tag.substr(tag_head));
  if (type == 'B') {
    const char each = tag[tag_head];
    line.append(each);
    for (std::size_t at = array_head; at < tag.size(); at += number_bytes(each))
      append_tag_number(line.append(','), each, tag.substr(at));
    return;
  }
  const std::string_view text = tag.substr(tag_head, type == 'A' ? 1 : tag.size() - tag_head - 1);
  std::ranges::transform(text, line.extend(text.size()), printable_in_sam);
}

}  // namespace kernwell::mapper
