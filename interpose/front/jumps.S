// Exports MPI_X and PMPI_X for every routine, each as one jump through a table. A jump keeps the
// arguments and the return address as they are, so the front needs no signature and no mpi.h.
// Until the first call, each entry leads to first_call, with its own address in a scratch register.
// PMPI_X also notes its return address, by which MPI's calls to itself are known.

  .section .tbss, "awT", %nobits
  .p2align 3
  .globl mpireq_profiling_caller
  .hidden mpireq_profiling_caller
  .type mpireq_profiling_caller, %object
mpireq_profiling_caller:
  .zero 8

  .macro jump name, profiling
  .text
  .globl \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
#if defined(__x86_64__)
  .if \profiling
  movq mpireq_profiling_caller@gottpoff(%rip), %r10
  movq (%rsp), %r11
  movq %r11, %fs:(%r10)
  .endif
  leaq .Lentry_\name(%rip), %r11
  jmp *(%r11)
#elif defined(__aarch64__)
  .if \profiling
  adrp x16, :gottprel:mpireq_profiling_caller
  ldr x16, [x16, :gottprel_lo12:mpireq_profiling_caller]
  mrs x17, tpidr_el0
  str x30, [x17, x16]
  .endif
  adrp x16, .Lentry_\name
  add x16, x16, :lo12:.Lentry_\name
  ldr x17, [x16]
  br x17
#else
#error "mpireq needs x86-64 or AArch64"
#endif
  .cfi_endproc
  .size \name, . - \name
  .data
.Lentry_\name:
  .quad mpireq_first_call
  .endm

  .data
  .p2align 3
  .globl mpireq_jumps
  .hidden mpireq_jumps
mpireq_jumps:
#define ROUTINE(name, essential) jump name, 0; jump P##name, 1
#include "exported_routines.inc"

// Keeps the argument registers while mpireq_resolve(entry) runs, then goes where that says.
  .text
  .globl mpireq_first_call
  .hidden mpireq_first_call
  .type mpireq_first_call, %function
mpireq_first_call:
  .cfi_startproc
#if defined(__x86_64__)
  .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
  pushq %\register
  .cfi_adjust_cfa_offset 8
  .endr
  movq %r11, %rdi
  call mpireq_resolve
  movq %rax, %r11
  .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
  popq %\register
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
#else
  stp x29, x30, [sp, -80]!
  .cfi_def_cfa_offset 80
  .cfi_offset x29, -80
  .cfi_offset x30, -72
  stp x0, x1, [sp, 16]
  stp x2, x3, [sp, 32]
  stp x4, x5, [sp, 48]
  stp x6, x7, [sp, 64]
  mov x0, x16
  bl mpireq_resolve
  mov x17, x0
  ldp x0, x1, [sp, 16]
  ldp x2, x3, [sp, 32]
  ldp x4, x5, [sp, 48]
  ldp x6, x7, [sp, 64]
  ldp x29, x30, [sp], 80
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  br x17
#endif
  .cfi_endproc
  .size mpireq_first_call, . - mpireq_first_call

  .section .note.GNU-stack, "", %progbits
