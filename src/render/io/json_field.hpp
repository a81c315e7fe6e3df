#pragma once

#include <cfloat>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace kernwell::render {

// A value of a JSON document, or the place where one could be. What is not as asked throws an Error
// that names the place, as in "meshes[2].primitives".
class Field {
 public:
  explicit Field(const nlohmann::json& root) : value_(&root) {}

  [[nodiscard]] bool exists() const { return value_ != nullptr; }
  [[nodiscard]] const std::string& place() const { return place_; }
  [[noreturn]] void fail(std::string_view problem) const;

  // Of a value that does not exist, no part does.
  Field operator[](const std::string& key) const;
  [[nodiscard]] Field at(std::size_t index) const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<Field> elements() const;

  // This value, as an index into `list`.
  [[nodiscard]] std::size_t index_into(const Field& list) const;
  [[nodiscard]] Field element_of(const Field& list) const { return list.at(index_into(list)); }

  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t count_or(std::size_t otherwise) const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] std::string_view text_or(std::string_view otherwise) const;
  // Clamped, since exporters often overstep a little.
  [[nodiscard]] float number_or(float otherwise, float least = -FLT_MAX,
                                float most = FLT_MAX) const;
  // As many as there are otherwise.
  [[nodiscard]] std::vector<double> numbers_or(std::vector<double> otherwise) const;

 private:
  Field(const nlohmann::json* value, std::string place) : value_(value), place_(std::move(place)) {}

  const nlohmann::json* value_;
  std::string place_;
};

}  // namespace kernwell::render
