#include "report/render/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/words.hpp"

namespace mpireq::render {

Table::Table(std::string title, std::vector<std::string> headings, std::string last_heading)
    : title_(std::move(title)) {
  add(std::move(headings), std::move(last_heading));
}

void Table::add(std::vector<std::string> figures, Name name) {
  rows_.push_back({std::move(figures), std::move(name)});
}

void Table::add(std::vector<std::string> figures, std::string name) {
  add(std::move(figures), [text = std::move(name)](std::size_t) { return text; });
}

void Table::add_beneath(std::vector<std::string> figures, Name name) {
  figures.resize(rows_.front().figures.size());
  rows_.push_back({std::move(figures), std::move(name), true});
}

void Table::write(Page& page, std::size_t total) const {
  if (rows_.size() == 1) return;
  std::vector<std::size_t> widths(rows_.front().figures.size());
  for (const Row& row : rows_) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], row.figures[column].size());
    }
  }
  page.gap();
  page.line(title_, Style::bold);
  for (const Row& row : rows_) {
    std::string lead = "  ";
    for (std::size_t column = 0; column < widths.size(); ++column) {
      lead += fmt::format("{:>{}}  ", row.figures[column], widths[column]);
    }
    if (row.is_beneath) lead += "  ";
    page.row(lead, row.name(page_width - std::min(lead.size(), page_width)),
             row.is_beneath || &row == &rows_.front() ? Style::faint : Style::plain);
  }
  const std::size_t shown = std::ranges::count(rows_, false, &Row::is_beneath) - 1;
  if (shown < total) {
    page.line(fmt::format("  and {} more (--top N)", analyse::with_commas(total - shown)),
              Style::faint);
  }
  for (const std::string& key : keys_) page.line("  " + key, Style::faint);
  page.gap();
}

}  // namespace mpireq::render
