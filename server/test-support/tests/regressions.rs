//! Inputs on which a property once failed.

use llvet_ide::Document;
use llvet_test_support::{PADDING, apply_fixes, check_and_format};
use llvet_verify::Settings;

const INPUTS: &[&[u8]] = &[
    // A broken header with no body gained empty lines at each formatting.
    b"define i32 @f(i32\ndefine void @g() {\n  ret void\n}\n",
    // The fix for a misspelt keyword, and that for a misspelt block, each turned one error into
    // two.
    b"define void @f() {\n  br label %next\nnext\n  ret void\n}\n",
    b"define i8 @f() {\nentry:\n  br label %end\nend:\n  %p = phi i8 [ 0, %entry ]\n  %q = phi i8 [ %p, %entry ]\n  br label %ent\n}\n",
    // After formatting, this was detected as UTF-16.
    b" \0\0()/\0ptr \n",
    // Two groups differed only until they were formatted.
    b"attributes #1 ={ }\nattributes #1 = { }\n",
    // The fix that lists the second compile unit never resolved the error, and was applied
    // endlessly.
    br#"!llvm.module.flags = !{!2}
!llvm.dbg.cu = !{!0}
!named = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
"#,
];

#[test]
fn the_properties_hold_where_they_once_failed() {
    for input in INPUTS {
        check_and_format(input, &Settings::default());
        apply_fixes(input, &Settings::default());
    }
}

#[test]
fn the_versions_that_accept_a_recursive_type_do_not_depend_on_item_boundaries() {
    for definitions in [["%T = type { %T }"; 2], ["%T = type { %U }", "%U = type { %T }"]] {
        for separator in [String::new(), PADDING.repeat(2)] {
            let text = definitions.join(&format!("\n{separator}"));
            let diagnostics = Document::new(text.as_bytes(), &Settings::default()).diagnostics();
            let error = diagnostics.iter().find(|it| it.rule.name == "recursive-type").unwrap();
            assert!(error.message.ends_with("; accepted by LLVM 15–19"), "{}", error.message);
        }
    }
}
