#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernwell::detail {

bool is_identifier(std::string_view name);

// C source with blanks in place of its comments, literal text and names of included files.
std::string code_only(std::string_view source);

// A name, a number, or one character of punctuation.
struct Token {
  std::string_view text;      // Points into the source.
  std::size_t directive = 0;  // Counts preprocessor directives from 1; 0 in ordinary code.
  std::string_view directive_name{};
};

// Without comments and literal text.
std::vector<Token> tokens_of(std::string_view source);

// For "float4" or "as_uchar16", "float" or "as_uchar". Unchanged without a vector's width.
std::string_view without_vector_width(std::string_view name);
bool is_scalar_type(std::string_view name);
bool is_vector_type(std::string_view name);

}  // namespace kernwell::detail
