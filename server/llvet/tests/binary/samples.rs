//! Modules that many tests share.

pub const VALID: &str = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n";

/// One error, on `%nope`, at line 2 and column 11.
pub const UNDEFINED: &str = "define i32 @f(i32 %x) {\n  ret i32 %nope\n}\n";

/// The result of the comparison should be `<vscale x 2 x i1>`; its user needs the wider type.
pub const WRONG_COMPARISON: &str = "\
declare <vscale x 2 x i32> @llvm.vp.icmp.nxv2i32(<vscale x 2 x i32>, <vscale x 2 x i32>, metadata, <vscale x 2 x i1>, i32)

define <vscale x 2 x i32> @f(<vscale x 2 x i32> %a, <vscale x 2 x i1> %m, i32 %n) {
  %c = call <vscale x 2 x i32> @llvm.vp.icmp.nxv2i32(<vscale x 2 x i32> %a, <vscale x 2 x i32> %a, metadata !\"eq\", <vscale x 2 x i1> %m, i32 %n) ; é😀
  ret <vscale x 2 x i32> %c
}
";

/// Its one error has a safe fix, which gives [`VALID`].
pub const WITH_BYTE_ORDER_MARK: &str = "\u{feff}define i32 @f(i32 %x) {\n  ret i32 %x\n}\n";

/// [`VALID`] before formatting.
pub const UNTIDY: &str = "define i32  @f( i32 %x ) {\n\tret   i32 %x\n}\n";

pub const LOOP: &str = "\
define void @spin(i1 %again) {
entry:
  br label %body

body:
  br i1 %again, label %body, label %done

done:
  ret void
}
";

pub const LINK_CONFIG: &str = "[[link]]\nfiles = [\"runtime/*.ll\", \"main.ll\"]\n";

/// It disagrees with [`LINK_LIBRARY`] on `@helper` and `@count`, and both define `@dup`.
pub const LINK_MAIN: &str = "\
declare i32 @helper(i32)
declare void @nowhere()
@count = external global i64
define i32 @main() {
  %r = call i32 @helper(i32 1)
  store i64 0, ptr @count
  ret i32 %r
}
define void @dup() { ret void }
";

pub const LINK_LIBRARY: &str = "\
@count = global i32 0
define fastcc i64 @helper(ptr %p, i64 %n) {
  ret i64 %n
}
define void @dup() { ret void }
";

/// A function `@f` with `block_count` blocks, all but the first unreachable.
pub fn create_function(block_count: usize) -> String {
    format!("define void @f() {{\n{}}}\n", "  ret void\n".repeat(block_count))
}
