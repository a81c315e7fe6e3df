#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernwell::graph {

// As a separator, stands for any run of spaces and tabs.
constexpr char blanks = ' ';

bool is_comment(std::string_view line);

// Splits lines into trimmed fields, with CSV's double quotes. Empty fields at the end are dropped.
class FieldSplitter {
 public:
  explicit FieldSplitter(char separator) : separator_(separator) {}

  // The result lasts until the next call. Throws Error for a quote that is not closed.
  const std::vector<std::string_view>& split(std::string_view line);
  [[nodiscard]] bool was_quoted(std::string_view field) const;

 private:
  std::string_view take_field(std::string_view& rest, bool by_blanks);
  std::string_view take_quoted(std::string_view& rest);

  char separator_;
  std::vector<std::string_view> fields_;
  std::string unquoted_;
};

// Unset unless the whole field is a number. NaN and infinity count.
std::optional<double> parse_number(std::string_view field);

std::string without_digits(std::string text);

// Parses a 1-based index of at most `count`, and returns it 0-based. Throws Error.
std::uint32_t parse_index(std::string_view field, std::uint32_t count);

// Accepts a decimal comma too. Throws Error unless the weight is finite and not negative.
double parse_weight(std::string_view field, char separator,
                    const char* advice = "mend it, or ignore weights with --unweighted");

// NetworkX's write_edgelist ends each row with the edge's attributes, as in {'weight': 3}.
bool is_dictionary(std::string_view field);
// Unset if it lacks the key. Throws Error if it is no dictionary.
std::optional<std::string_view> value_in_dictionary(std::string_view field, std::string_view key);

}  // namespace kernwell::graph
