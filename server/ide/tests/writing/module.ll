target datalayout = "e-p:32:32-i64:32"
target triple = "i686-unknown-linux-gnu"

%Pair = type { i8, i64, ptr }
$shared = comdat any

@table = global [3 x %Pair] zeroinitializer, comdat($shared)
@tenth = constant float 0x3FB99999A0000000
@wide = constant x86_fp80 0xK4000C000000000000000

define i32 @_ZN3geo4stepEib(i32 noundef %n, i1 %flag) #0 !dbg !4 {
entry:
  %slot = alloca %Pair
  %less = icmp slt i1 %flag, true
  br i1 %less, label %left, label %right
left:
  %doubled = shl nuw i32 %n, 1, !dbg !6
  %long = zext i32 %doubled to i64
  br label %join
right:
  %count = call i32 @llvm.ctlz.i32(i32 %n, i1 false)
  %old = atomicrmw add ptr %slot, i32 1 monotonic
  %far = fcmp ult double 0x3FB999999999999A, 1.0
  br label %join
join:
  %merged = phi i32 [ %doubled, %left ], [ %count, %right ]
  ret i32 %merged
}

define void @numbered(i32, <2 x i1> %mask) {
  %2 = icmp ule <2 x i1> %mask, zeroinitializer
  br label %3
  call void (ptr, ...) @log(ptr @table, i32 %0)
  ret void
}

declare void @log(ptr %format, ...)
declare i32 @llvm.ctlz.i32(i32, i1)

attributes #0 = { nounwind memory(argmem: read) "frame-pointer"="all" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "src/geo.c", directory: "/project")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "step", file: !1, line: 10, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "twice", file: !1, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 3, column: 12, scope: !5, inlinedAt: !7)
!7 = distinct !DILocation(line: 11, column: 5, scope: !4)
