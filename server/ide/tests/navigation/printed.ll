target triple = "x86_64-unknown-linux-gnu"

%pair = type { i8, <{ [2 x i8], {} }> }

$f = comdat any

@text = private thread_local(localexec) constant [3 x i8] c"a  ", section "s", align 1, !kind !0
@field = global ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @text, i64 1)
@lanes = global { <2 x i8>, <2 x i8> } { <2 x i8> <i8 1, i8 2>, <2 x i8> splat (i8 3) }

declare i32 @print(ptr addrspace(1) captures(address, ret: provenance), ...) #0

define void @f(i8 range(i8 0, 9) %x, ptr initializes((0, 4), (8, 12)) %p) comdat personality ptr null {
entry:
  switch i8 %x, label %loop [
    i8 0, label %loop
    i8 1, label %call
  ]

loop:                                             ; preds = %loop, %entry, %entry
  %i = phi i8 [ 0, %entry ], [ 0, %entry ], [ %i, %loop ]
    #dbg_value(i8 %i, !0, !DIExpression(DW_OP_plus_uconst, 1), !0)
  fence syncscope("a") acquire
  indirectbr ptr blockaddress(@f, %loop), [label %loop]

call:                                             ; preds = %entry
  %n = invoke i32 (ptr addrspace(1), ...) @print(ptr addrspace(1) null) [ "deopt"(i8 1) ]
          to label %call unwind label %pad

pad:                                              ; preds = %call
  %caught = landingpad i8
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  call void asm sideeffect "", ""()
  ret void
}

attributes #0 = { allocsize(0,1) alignstack=8 memory(read, argmem: none) "a"="b" }

!0 = distinct !{!"a", null, !{}}
!1 = !DIBasicType(name: "c", flags: DIFlagPublic | DIFlagVector)
