// The handler of fatal signals. It asks mpireq_on_signal for the program's handler, and for the
// distance by which the kernel's signal frame was moved. Then it jumps there, and so leaves no frame
// in a backtrace or a core dump. With no handler, it returns.

  .text
  .globl mpireq_signal_entries
  .hidden mpireq_signal_entries
  .type mpireq_signal_entries, %function
  .p2align 4
mpireq_signal_entries:
  .cfi_startproc
// Each entry passes its number on. signal_actions.cpp knows their count and size.
  .set .Lnumber, 0
  .rept 128
#if defined(__x86_64__)
  movl $.Lnumber, %r8d
  jmp 2f
#else
  mov x4, .Lnumber
  b 2f
#endif
  .p2align 4
  .set .Lnumber, .Lnumber + 1
  .endr
2:
#if defined(__x86_64__)
  movq %rsp, %rcx
  .irp register, rdi, rsi, rdx
  pushq %\register
  .cfi_adjust_cfa_offset 8
  .endr
  call mpireq_on_signal
  movq %rax, %r11
  movq %rdx, %rcx
  .irp register, rdx, rsi, rdi
  popq %\register
  .cfi_adjust_cfa_offset -8
  .endr
  testq %r11, %r11
  jz 1f
  .irp register, rsi, rdx, rsp
  addq %rcx, %\register
  .endr
  xorl %eax, %eax
  jmp *%r11
1:
  ret
#else
  mov x3, sp
  stp x29, x30, [sp, -48]!
  .cfi_def_cfa_offset 48
  .cfi_offset x29, -48
  .cfi_offset x30, -40
  stp x0, x1, [sp, 16]
  str x2, [sp, 32]
  bl mpireq_on_signal
  mov x16, x0
  mov x3, x1
  ldp x0, x1, [sp, 16]
  ldr x2, [sp, 32]
  ldp x29, x30, [sp], 48
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  cbz x16, 1f
  .irp register, x1, x2, x29, sp
  add \register, \register, x3
  .endr
  br x16
1:
  ret
#endif
  .cfi_endproc
  .size mpireq_signal_entries, . - mpireq_signal_entries

  .section .note.GNU-stack, "", %progbits
