// The compiler leaves each atomic operation to the library. All are done in the strongest order.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MPIREQ_ATOMIC_UPDATE(bits, Value, name, builtin)                        \
  Value __tsan_atomic##bits##_##name(volatile Value* place, Value value, int) { \
    return builtin(place, value, __ATOMIC_SEQ_CST);                             \
  }

#define MPIREQ_ATOMIC_COMPARE(bits, Value, name)                                            \
  int __tsan_atomic##bits##_compare_exchange_##name(volatile Value* place, Value* expected, \
                                                    Value value, int, int) {                \
    return __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST,     \
                                       __ATOMIC_SEQ_CST);                                   \
  }

#define MPIREQ_ATOMICS(bits, Value)                                                       \
  extern "C" {                                                                            \
  Value __tsan_atomic##bits##_load(const volatile Value* place, int) {                    \
    return __atomic_load_n(place, __ATOMIC_SEQ_CST);                                      \
  }                                                                                       \
  void __tsan_atomic##bits##_store(volatile Value* place, Value value, int) {             \
    __atomic_store_n(place, value, __ATOMIC_SEQ_CST);                                     \
  }                                                                                       \
  MPIREQ_ATOMIC_UPDATE(bits, Value, exchange, __atomic_exchange_n)                        \
  MPIREQ_ATOMIC_UPDATE(bits, Value, fetch_add, __atomic_fetch_add)                        \
  MPIREQ_ATOMIC_UPDATE(bits, Value, fetch_sub, __atomic_fetch_sub)                        \
  MPIREQ_ATOMIC_UPDATE(bits, Value, fetch_and, __atomic_fetch_and)                        \
  MPIREQ_ATOMIC_UPDATE(bits, Value, fetch_or, __atomic_fetch_or)                          \
  MPIREQ_ATOMIC_UPDATE(bits, Value, fetch_xor, __atomic_fetch_xor)                        \
  MPIREQ_ATOMIC_UPDATE(bits, Value, fetch_nand, __atomic_fetch_nand)                      \
  MPIREQ_ATOMIC_COMPARE(bits, Value, strong)                                              \
  MPIREQ_ATOMIC_COMPARE(bits, Value, weak)                                                \
  Value __tsan_atomic##bits##_compare_exchange_val(volatile Value* place, Value expected, \
                                                   Value value, int, int) {               \
    __tsan_atomic##bits##_compare_exchange_strong(place, &expected, value, 0, 0);         \
    return expected;                                                                      \
  }                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)
