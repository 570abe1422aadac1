#include "report/symbolize/saved.hpp"

#include "report/format/json_writer.hpp"
#include "report/json/reader.hpp"

namespace mpireq::symbolize {
namespace {

constexpr std::int64_t symbols_format = 1;

struct Entry {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, in, required);  // these two are an Address
  MPIREQ_FIELD(std::uint64_t, at, required) = 0;
  MPIREQ_FIELD(std::vector<Location>, frames, required);
};

struct VariableEntry {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, in, required);
  MPIREQ_FIELD(std::uint64_t, at, required) = 0;
  MPIREQ_FIELD(Variable, variable, required);
};

struct File {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::int64_t, format, required) = symbols_format;
  MPIREQ_FIELD(std::vector<Entry>, symbols, required);
  MPIREQ_FIELD(std::vector<VariableEntry>, variables);
};

}  // namespace

SavedSymbols read_symbols(const std::string& path) {
  auto file = json::read<File>(json::parse_file(path));
  if (file.format > symbols_format) throw std::runtime_error("it has a newer format");
  SavedSymbols symbols;
  for (auto& entry : file.symbols) {
    if (!entry.frames.empty())
      symbols.frames.emplace(Address(entry.in, entry.at), std::move(entry.frames));
  }
  for (auto& entry : file.variables) {
    symbols.variables.emplace(Address(entry.in, entry.at), std::move(entry.variable));
  }
  return symbols;
}

std::string to_json(const SavedSymbols& symbols) {
  File file;
  for (const auto& [key, frames] : symbols.frames)
    file.symbols.push_back({key.first, key.second, frames});
  for (const auto& [key, variable] : symbols.variables) {
    file.variables.push_back({key.first, key.second, variable});
  }
  json::Writer writer;
  writer.value(file);
  return writer.take();
}

}  // namespace mpireq::symbolize
