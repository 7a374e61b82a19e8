; A comparison yields an i1 for each lane, but this declaration says i32.
declare <vscale x 2 x i32> @llvm.vp.icmp.nxv2i32(<vscale x 2 x i32>, <vscale x 2 x i32>, metadata, <vscale x 2 x i1>, i32)

define <vscale x 2 x i32> @less_than(<vscale x 2 x i32> %a, <vscale x 2 x i32> %b, <vscale x 2 x i1> %mask, i32 %length) {
entry:
  %empty = icmp eq i32 %length, 0
  br i1 %empty, label %done, label %compare

compare:
  %less = call <vscale x 2 x i32> @llvm.vp.icmp.nxv2i32(<vscale x 2 x i32> %a, <vscale x 2 x i32> %b, metadata !"slt", <vscale x 2 x i1> %mask, i32 %length)
  br label %done

done:
  %result = phi <vscale x 2 x i32> [ zeroinitializer, %entry ], [ %less, %compare ]
  ret <vscale x 2 x i32> %result
}
