#include "report/symbolize/variables.hpp"

#include <dwarf.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "report/symbolize/declared_types.hpp"

namespace mpireq::symbolize {
namespace {

constexpr int max_scope_depth = 200;

using Expression = std::span<const Dwarf_Op>;

// Empty if it has none, or one that changes with the instruction.
Expression fixed_location(Dwarf_Attribute* attribute) {
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(attribute, &operations, &count) != 0) return {};
  return {operations, count};
}

// Nothing unless all that follows the first step is the addition of a constant.
std::optional<std::int64_t> constant_added(Expression steps) {
  if (steps.size() == 1) return 0;
  const bool adds =
      (steps.size() == 2 && steps[1].atom == DW_OP_plus_uconst) ||
      (steps.size() == 3 && steps[1].atom == DW_OP_consts && steps[2].atom == DW_OP_plus);
  return adds ? std::optional<std::int64_t>(steps[1].number) : std::nullopt;
}

bool is_from_clang(Dwarf_Die function) {
  Dwarf_Die unit;
  Dwarf_Attribute attribute;
  const char* producer = dwarf_formstring(
      dwarf_attr(dwarf_diecu(&function, &unit, nullptr, nullptr), DW_AT_producer, &attribute));
  return producer != nullptr && std::string_view(producer).find("clang") != std::string_view::npos;
}

std::optional<Dwarf_Addr> fixed_address(Dwarf_Die variable) {
  Dwarf_Attribute location;
  const Expression steps = fixed_location(dwarf_attr(&variable, DW_AT_location, &location));
  const auto added = constant_added(steps);
  if (!added) return std::nullopt;
  Dwarf_Addr address = steps[0].number;
  if (steps[0].atom == DW_OP_addrx || steps[0].atom == DW_OP_GNU_addr_index) {
    Dwarf_Attribute entry;
    if (dwarf_getlocation_attr(&location, steps.data(), &entry) != 0 ||
        dwarf_formaddr(&entry, &address) != 0) {
      return std::nullopt;
    }
  } else if (steps[0].atom != DW_OP_addr) {
    return std::nullopt;
  }
  return address + *added;
}

// Gives `variable` the scalar that each declaration has there, or none at all.
class Scalars {
 public:
  explicit Scalars(Variable& variable) : all_(variable.scalars) {}

  void add(Dwarf_Die declaration, std::uint64_t offset) {
    const auto scalar = scalar_at(declaration, offset);
    in_doubt_ = in_doubt_ || !scalar;
    if (in_doubt_) return all_.clear();
    const auto same = [&](const Scalar& other) {
      return other.is_real == scalar->is_real && other.bytes == scalar->bytes &&
             other.run == scalar->run;
    };
    if (std::ranges::none_of(all_, same)) all_.push_back(*scalar);
  }

 private:
  std::vector<Scalar>& all_;
  bool in_doubt_ = false;
};

// Positions count from the first byte of the buffer.
struct Local {
  Dwarf_Die die;
  std::int64_t start, end;
  bool is_own_slot;  // otherwise its value is only said to be there for a while
  bool in_scope;

  bool holds_buffer() const { return start <= 0 && end > 0; }
};

class FrameLayout {
 public:
  explicit FrameLayout(StackPlace& place) : place_(place), stack_pointer_(find_stack_pointer()) {
    Dwarf_Attribute attribute;
    const Expression base =
        fixed_location(dwarf_attr(&place.function, DW_AT_frame_base, &attribute));
    if (const auto added = constant_added(base); added && base[0].atom == DW_OP_call_frame_cfa) {
      base_ = *added - place.offset;
    } else if (base.size() == 1) {
      base_ = value_of(base[0].atom - DW_OP_reg0);
    }
    add_from(place.function, true, 0);
  }

  std::vector<Local> locals;

 private:
  // Clang counts from the stack pointer as the prologue leaves it, also while it pushes arguments.
  std::optional<std::int64_t> find_stack_pointer() const {
    constexpr std::int64_t most_pushed = 256;
    Dwarf_Addr* bodies = nullptr;
    if (dwarf_entry_breakpoints(&place_.function, &bodies) <= 0) return std::nullopt;
    const auto in_body = place_.frame_size_at(bodies[0]);
    std::free(bodies);  // NOLINT(cppcoreguidelines-no-malloc)
    const auto at_call = place_.frame_size_at(place_.call);
    // With only the return address on the stack, the prologue comes later.
    if (!in_body || !at_call || *in_body <= 8 || *at_call < *in_body ||
        *at_call - *in_body > most_pushed) {
      return std::nullopt;
    }
    return -place_.offset - *in_body;
  }

  std::optional<std::int64_t> value_of(int dwarf_register) const {
    if (is_frame_pointer(dwarf_register)) return -place_.frame_pointer_offset;
    return is_stack_pointer(dwarf_register) ? stack_pointer_ : std::nullopt;
  }

  void add(Dwarf_Die variable, bool in_scope) {
    Dwarf_Attribute location;
    if (dwarf_attr(&variable, DW_AT_location, &location) == nullptr) return;
    const bool is_fixed = !fixed_location(&location).empty();
    const auto size = static_cast<std::int64_t>(declared_size(variable));
    Dwarf_Addr base = 0;
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    for (std::ptrdiff_t next = 0;
         (next = dwarf_getlocations(&location, next, &base, &low, &high, &steps, &count)) > 0;) {
      const auto added = constant_added({steps, count});
      if (!added || size <= 0) continue;
      const auto from = steps->atom == DW_OP_fbreg ? base_ : value_of(steps->atom - DW_OP_breg0);
      if (!from) continue;
      const std::int64_t start = *from + *added + static_cast<std::int64_t>(steps->number);
      // Clang lists a variable's own slot, once it has one. GCC lists any place with its value.
      const bool is_own =
          is_fixed || (low <= place_.call && place_.call < high && is_from_clang(place_.function));
      locals.push_back({variable, start, start + size, is_own, in_scope});
    }
  }

  void add_from(Dwarf_Die scope, bool in_scope, int depth) {
    each_child(scope, [&](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) add(child, in_scope);
      if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
          depth < max_scope_depth) {
        add_from(child, dwarf_haspc(&child, place_.call) > 0, depth + 1);
      }
    });
  }

  StackPlace& place_;
  std::optional<std::int64_t> stack_pointer_, base_;
};

}  // namespace

Globals::Globals(Dwarf* dwarf) {
  Dwarf_Die die;
  Dwarf_Die split{};
  std::uint8_t type = 0;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, &type, &die, &split) == 0;) {
    add_from(type == DW_UT_skeleton && split.addr != nullptr ? split : die, 0);
  }
  std::ranges::stable_sort(globals_, {}, &Global::start);
}

void Globals::add_from(Dwarf_Die scope, int depth) {
  each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_common_block) common_blocks_.insert(declared_name(child));
    if (tag == DW_TAG_variable) {
      if (const auto start = fixed_address(child)) globals_.push_back({*start, child});
    } else if (depth < max_scope_depth &&
               (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
                tag == DW_TAG_namespace || tag == DW_TAG_common_block)) {
      add_from(child, depth + 1);
    }
  });
}

void Globals::describe(Variable& variable, Dwarf_Addr address) const {
  const Dwarf_Addr start = address - variable.offset;
  // When it optimises, gfortran may give a block's members no address.
  variable.is_common_block = common_blocks_.contains(variable.name);
  Scalars scalars(variable);
  for (auto each = std::ranges::lower_bound(globals_, start, {}, &Global::start);
       each != globals_.end() && each->start <= address; ++each) {
    const std::uint64_t size = declared_size(each->die);
    if (!variable.is_common_block && each->start == start && size == variable.size &&
        variable.type.empty()) {
      variable.name = declared_name(each->die);
      variable.type = declared_type(each->die);
    }
    if (address - each->start < size) scalars.add(each->die, address - each->start);
  }
}

Variable local_variable(StackPlace place) {
  std::vector<Local> locals = FrameLayout(place).locals;
  std::ranges::stable_sort(locals, {}, &Local::start);
  const auto own = std::ranges::find_if(locals, [](const Local& local) {
    return local.holds_buffer() && local.is_own_slot && local.in_scope;
  });
  if (own == locals.end()) return {};
  Variable variable{.name = declared_name(own->die),
                    .type = declared_type(own->die),
                    .size = static_cast<std::uint64_t>(own->end - own->start),
                    .offset = static_cast<std::uint64_t>(-own->start)};
  if (variable.name.empty()) return {};

  // Variables of other scopes that share the slot count too: a compiler may merge the like calls
  // of two branches. Those that overlap it are a Fortran equivalence.
  Scalars scalars(variable);
  scalars.add(own->die, variable.offset);
  std::int64_t end = own->end;
  for (const Local& other : locals) {
    if (other.start < end) end = std::max(end, other.end);
    if (other.holds_buffer()) scalars.add(other.die, -other.start);
  }
  // Until its first use, a temporary that DWARF does not list may have the slot. Such a one still
  // ends before the next variable.
  if (!place.call_mentions(variable.name)) {
    const auto next = std::ranges::find_if(
        locals, [&](const Local& other) { return other.is_own_slot && other.start >= end; });
    end = std::max(end, next != locals.end() ? next->start : -place.offset);
    variable.scalars.clear();
  }
  variable.room = end;
  return variable;
}

}  // namespace mpireq::symbolize
