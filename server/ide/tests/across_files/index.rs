use std::ops::Range;

use itertools::Itertools;
use llvet_ide::index::{Definition, SymbolIndex, scan_definitions};
use llvet_syntax::{Encoding, Position};

const MODULE: &str = "\u{feff}%Point = type { i32 }\r
@count = global i32 0\r
@limit = private constant i32 1
@imported = external global i32
@0 = global i8 0
@other = weak alias i32, ptr @count
declare void @declared()
/*
define void @commented() { ret void }
*/
define %\"\u{1f600}@\" @_ZN3geo4moveEi(i32 %x) {
  %type = add i32 %x, 1
  unreachable
}
define internal void
    @\"two words\"() { ret void }
define external void @recount() { ret void }
";

fn create_index(files: &[(&str, &str)]) -> SymbolIndex {
    let mut index = SymbolIndex::default();
    for &(file, text) in files {
        assert!(index.insert(file.into(), scan_definitions(text.as_bytes(), Encoding::Utf16)));
    }
    index
}

fn search(index: &SymbolIndex, query: &str) -> String {
    let matches = index.search(query);
    matches.map(|(rank, it)| format!("{rank} {} {}", it.file, index.get_names(it).0)).join(", ")
}

#[test]
fn the_scan_finds_definitions_and_their_positions() {
    let describe = |Definition { name, kind, is_exported, range, .. }| {
        let Range { start, end }: Range<Position> = range;
        format!("{name} {kind:?} {is_exported} {}:{}-{}", start.line, start.column, end.column)
    };
    let definitions = scan_definitions(MODULE.as_bytes(), Encoding::Utf16);
    assert_eq!(
        definitions.into_iter().map(describe).collect_vec(),
        [
            "Point Type false 0:0-6",
            "count Variable true 1:0-6",
            "limit Constant false 2:0-6",
            "other Variable true 5:0-6",
            "_ZN3geo4moveEi Function true 10:14-29",
            "\"two words\" Function false 15:4-16",
            "recount Function true 16:21-29",
        ]
    );
}

#[test]
fn matches_come_in_the_order_of_their_rank() {
    let index =
        create_index(&[("a", MODULE), ("b", "@c_o_u_n_t = global i8 0\n@Counter = global i8 0")]);
    assert_eq!(search(&index, "COUNT"), "0 a @count, 1 b @Counter, 2 a @recount, 3 b @c_o_u_n_t");
    assert_eq!(search(&index, "geo::move"), "1 a @_ZN3geo4moveEi");
    assert_eq!(search(&index, "%o"), "2 a %Point");
    assert_eq!(search(&index, "absent"), "");
    assert_eq!(index.search("").count(), 9);
}

#[test]
fn only_exported_definitions_resolve_a_declaration() {
    let index = create_index(&[("a", MODULE), ("b", "@Count = global i8 0\n@limit = global i8 0")]);
    let find_files = |name: &str| index.find_exported(&name.into()).map(|it| &it.file).join(" ");
    assert_eq!(["count", "limit", "Point", "declared"].map(find_files), ["a", "b", "", ""]);
}

#[test]
fn replaced_and_removed_files_leave_no_match() {
    let mut index = create_index(&[("a", MODULE), ("b", "@kept = global i8 0")]);
    for number in 0..100 {
        let text = format!("@version{number} = global i8 0");
        index.insert("a".into(), scan_definitions(text.as_bytes(), Encoding::Utf8));
        assert_eq!(search(&index, "version"), format!("1 a @version{number}"));
    }
    index.remove("a");
    assert_eq!(search(&index, ""), "1 b @kept");
}
