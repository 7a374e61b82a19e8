; The verifier accepts this module, but both functions have undefined behavior.
define i32 @last_element() {
  %array = alloca [4 x i32], align 4
  store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %array, align 4
  %element = getelementptr i32, ptr %array, i64 4
  %value = load i32, ptr %element, align 4
  ret i32 %value
}

declare void @initialize(ptr)

define i32 @read_initialized() {
  %slot = alloca i32, align 4
  tail call void @initialize(ptr %slot)
  %value = load i32, ptr %slot, align 4
  ret i32 %value
}
