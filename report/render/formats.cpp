#include "report/render/formats.hpp"

#include <array>

namespace mpireq::render {

std::span<const Format> formats() {
  static constexpr std::array table{
      Format{"text", write_text},
      Format{"json", write_json},
      Format{"csv", write_csv},
      Format{"html", write_html},
  };
  return table;
}

}  // namespace mpireq::render
