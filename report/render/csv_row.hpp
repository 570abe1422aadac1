// One row of the CSV. All kinds of record share one set of columns.
#pragma once

#include <concepts>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/format/fields.hpp"

namespace mpireq::render {

class CsvRow {
 public:
  static void write_header(std::FILE* file);

  CsvRow(std::string_view record, std::string_view job);
  void write(std::FILE* file) const;

  // Sets a cell, if there is such a column. Lists and maps get records of their own.
  template <class T>
  CsvRow& operator()(std::string_view column, const T& value) {
    if constexpr (std::integral<T>) {
      set(column, std::to_string(value));
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      set(column, escape(value));
    } else if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(column, *value);
    }
    return *this;
  }

  template <class T>
  CsvRow& add(const T& value) {
    format::for_each_field<T>([this](auto field, auto& item) { (*this)(field.key, item); }, value);
    return *this;
  }

 private:
  static std::string escape(std::string_view text);
  void set(std::string_view column, std::string cell);

  std::vector<std::string> cells_;
};

}  // namespace mpireq::render
