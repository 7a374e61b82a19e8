//! Inputs for the tests of pass histories, comparisons and LLVM's tools.

pub const DUMP: &str = "\
; *** IR Dump After FirstPass on [module] ***
; ModuleID = 'a.cpp'
%pair = type { i32, i32 }
@counter = global i32 0
define i32 @_ZN3geo4areaEi(i32 %0) {
  %2 = add i32 %0, 0
  %3 = load i32, ptr @counter
  ret i32 %3
}
define void @other() {
  ret void
}
; *** IR Dump After IdlePass on _ZN3geo4areaEi ***
define i32 @_ZN3geo4areaEi(i32 %0) {
  %2 = add i32 %0, 0
  %3 = load i32, ptr @counter
  ret i32 %3
}
; *** IR Dump After DCEPass on _ZN3geo4areaEi ***
define i32 @_ZN3geo4areaEi(i32 %0) {
  %2 = load i32, ptr @counter
  ret i32 %2
}
; *** IR Dump After GVNPass on other omitted because no change ***
; *** IR Dump After SamePass on other ***
define void @other() {
  ret void
}
";

pub const MODULE: &str = "\
define i32 @_Z5twicei(i32 %x) {
  %sum = call i32 @add(i32 %x, i32 %x), !note !0
  ret i32 %sum
}
define i32 @add(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %sum
}
!0 = !{}
";

/// The identification blocks that LLVM 22.1.8 and rustc's LLVM 23 write.
pub const BITCODE_22: &[u8] = b"\
    \x42\x43\xc0\xde\x35\x14\x00\x00\x05\x00\x00\x00\x62\x0c\x30\x24\x4a\x59\xbe\xa6\x6d\xfb\
    \xb5\xcf\x0b\x51\x80\x4c\x01\x00\x00\x00";
pub const BITCODE_23: &[u8] = b"\
    \x42\x43\xc0\xde\x35\x14\x00\x00\x0e\x00\x00\x00\x62\x0c\x30\x1c\x81\xc7\x0a\xac\x60\x0b\
    \xad\x20\x07\x73\xe0\x06\x71\xe0\x06\x75\xd0\x06\xf2\x50\x0f\xf3\x40\x0f\x6d\x10\x07\x6e\
    \x10\x07\x70\x00\x07\x6e\x10\x07\x6d\x30\x0f\xf4\x10\x0e\xe2\xc0\x0e\xe5\x20\x44\x01\x32\
    \x05\x00";

/// Writes a shell script that replaces the LLVM tool `name` into the directory `bin`.
#[cfg(unix)]
pub fn write_tool(project: &crate::project::Project, name: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    let path = format!("bin/{name}");
    project.write(&path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(project.path(&path), PermissionsExt::from_mode(0o755)).unwrap();
}
