// One row of the CSV. All kinds of record share one set of columns.
#pragma once

#include <concepts>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpireq::render {

class CsvRow {
 public:
  static void write_header(std::FILE* file);

  CsvRow(std::string_view record, std::string_view job);
  void write(std::FILE* file) const;

  // Sets a cell, in the manner of fields(). Lists and maps get records of their own, not cells.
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
  void always(std::string_view column, const auto& value) { (*this)(column, value); }

  template <class T>
  CsvRow& add(const T& value) {
    T::fields(value, *this);
    return *this;
  }

 private:
  static std::string escape(std::string_view text);
  void set(std::string_view column, std::string cell);

  std::vector<std::string> cells_;
};

}  // namespace mpireq::render
