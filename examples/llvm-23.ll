; LLVM 23 accepts this module, and LLVM 17 does not.
define i64 @scale(ptr captures(none) %output, i32 %index) {
  store float f0x3EAAAAAB, ptr %output
  %wide = zext nneg i32 %index to i64
  ret i64 %wide
}
