#include "report/symbolize/saved.hpp"

#include "report/json/reader.hpp"
#include "report/json/writer.hpp"

namespace mpireq::symbolize {
namespace {

constexpr std::int64_t symbols_format = 1;

struct Entry {
  Address address;
  std::vector<Location> locations;

  static void fields(auto& self, auto& field) {
    field.always("in", self.address.first);
    field.always("at", self.address.second);
    field.always("frames", self.locations);
  }
};

struct File {
  std::int64_t format = symbols_format;
  std::vector<Entry> entries;

  static void fields(auto& self, auto& field) {
    field.always("format", self.format);
    field.always("symbols", self.entries);
  }
};

}  // namespace

SavedSymbols read_symbols(const std::string& path) {
  auto file = json::read<File>(json::parse_file(path));
  if (file.format > symbols_format) throw std::runtime_error("it has a newer format");
  SavedSymbols symbols;
  for (auto& entry : file.entries) {
    if (!entry.locations.empty()) symbols.emplace(entry.address, std::move(entry.locations));
  }
  return symbols;
}

std::string to_json(const SavedSymbols& symbols) {
  File file;
  for (const auto& [address, locations] : symbols) file.entries.push_back({address, locations});
  json::Writer writer;
  writer.value(file);
  return writer.take();
}

}  // namespace mpireq::symbolize
