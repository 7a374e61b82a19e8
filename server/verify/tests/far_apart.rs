//! An error that involves two functions in different items is updated by an edit of either.

use llvet_syntax::ITEM_BYTES;
use llvet_verify::{Analysis, Settings};

fn function(name: &str, subprogram: u32, id: u32) -> String {
    let location = format!("!DILocation(scope: !{subprogram})");
    let variable = format!("!DILocalVariable(scope: !{subprogram})");
    let padding = " ".repeat(ITEM_BYTES);
    format!(
        "define void @{name}(ptr %p) !dbg !{subprogram} {{\n  store i8 0, ptr %p, !DIAssignID !{id}\n  \
        #dbg_assign(i8 0, {variable}, !DIExpression(), !{id}, ptr %p, !DIExpression(), {location})\n  \
        ret void\n}};{padding}\n"
    )
}

const NODES: &str = "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!2}\n\
    !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)\n\
    !1 = !DIFile(filename: \"a.c\", directory: \"\")\n\
    !2 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
    !3 = distinct !DISubprogram(type: !7, unit: !0)\n!4 = distinct !DISubprogram(type: !7, unit: !0)\n\
    !5 = distinct !DIAssignID()\n!6 = distinct !DIAssignID()\n\
    !7 = !DISubroutineType(types: null)\n";

#[test]
fn a_node_of_one_function_is_not_shared() {
    let (first, second) = (function("f", 4, 6), function("g", 3, 5));
    let settings = Settings { editable: true, ..Settings::default() };
    let mut analysis = Analysis::new(format!("{first}{second}{NODES}").as_bytes(), &settings);
    for (subprogram, id, expected) in [
        (3, 5, &[][..]),
        (4, 5, &["the subprogram '!4' describes another function already"]),
        (3, 6, &["'!6' is on an instruction of another function"; 2]),
        (3, 5, &[]),
    ] {
        let range = first.len()..first.len() + second.len();
        analysis.edit(range, function("g", subprogram, id).as_bytes());
        let diagnostics = analysis.diagnostics();
        let messages =
            Vec::from_iter(diagnostics.iter().filter_map(|it| it.message.split(';').next()));
        assert_eq!(messages, expected);
    }
}
