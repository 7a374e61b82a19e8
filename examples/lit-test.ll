; RUN: opt -S -passes=instcombine %s | FileCheck %s

define i32 @double(i32 %x) {
; CHECK-LABEL: @double(
; CHECK-NEXT: [[RESULT:%.*]] = shl i32 %x, 1
; CHECK-NEXT: ret i32 [[RESULT]]
  %result = mul i32 %x, 2
  ret i32 %result
}
