; LLVM 15 accepts this module, and LLVM 22 does not.
declare void @llvm.lifetime.start.p0i8(i64, i8*)

define i32 @f(i32 %x) {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  %sum = add i32 %x, mul (i32 ptrtoint (i32 (i32)* @f to i32), i32 2)
  ret i32 %sum
}
