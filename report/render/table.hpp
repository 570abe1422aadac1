// A table of figures, aligned right, whose last column is a name.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "report/render/page.hpp"

namespace mpireq::render {

class Table {
 public:
  // Gives the last column, for the room that the figures leave. A longer one is wrapped.
  using Name = std::function<std::string(std::size_t width)>;

  Table(std::string title, std::vector<std::string> headings, std::string last_heading);

  void add(std::vector<std::string> figures, Name name);
  void add(std::vector<std::string> figures, std::string name);

  // A part of the last row, or more of its name. It may have no figures.
  void add_beneath(std::vector<std::string> figures, Name name);

  // Says below the table what some headings mean.
  void explain(std::string text) { keys_.push_back(std::move(text)); }

  // Writes nothing if it has no row. Says so if there are `total` rows, and it has fewer.
  void write(Page& page, std::size_t total) const;

 private:
  struct Row {
    std::vector<std::string> figures;
    Name name;
    bool is_beneath = false;
  };

  std::string title_;
  std::vector<Row> rows_;  // the headings first
  std::vector<std::string> keys_;
};

}  // namespace mpireq::render
