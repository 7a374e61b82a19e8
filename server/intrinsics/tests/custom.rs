//! Custom intrinsics from small dumps in the record layouts of `llvm-tblgen --dump-json`.

use llvet_intrinsics::{Intrinsic, Table, load_custom_intrinsics};
use llvet_ir::{CustomIntrinsics, Version};

const LAYOUT_23: &str = include_str!("dumps/layout-23.json");

fn get_columns(intrinsics: &CustomIntrinsics, name: &str, version: u8) -> Option<&'static str> {
    let table = Table::new(Version::of(version), intrinsics);
    Intrinsic::lookup(name.as_bytes(), table).map(Intrinsic::columns)
}

#[test]
fn every_layout_gives_the_same_rows() {
    for json in
        [include_str!("dumps/layout-15.json"), include_str!("dumps/layout-22.json"), LAYOUT_23]
    {
        let loaded = load_custom_intrinsics(json).unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
        let columns = |name, version| get_columns(&loaded.intrinsics, name, version).unwrap();
        assert_eq!(
            columns("llvm.acme.blend.v4i32", 23),
            "anyvector\tsame(0) lanes(0,i1) p3\tmemory(none)"
        );
        assert_eq!(columns("llvm.acme.packed", 19), "x86mmx\ti32");
        assert_eq!(columns("llvm.acme.packed", 20), "v1i64\ti32");
    }
}

#[test]
fn constraints_and_properties_of_llvm_23_are_converted() {
    let intrinsics = load_custom_intrinsics(LAYOUT_23).unwrap().intrinsics;
    let columns = |name| get_columns(&intrinsics, name, 23).unwrap();
    assert_eq!(
        columns("llvm.acme.scale_by"),
        "anyvectorfloat\tsame(0) i32\tmemory(argmem:read,target_mem0:readwrite)"
    );
    assert_eq!(columns("llvm.acme.rotate"), "i32\ti32 i32\tmemory(none) 2:immarg 2:range(0,8)");
    assert_eq!(columns("llvm.acme.step"), "i32\ti32 i32\t2:default(7) 2:immarg");
}

#[test]
fn custom_rows_replace_built_in_ones_and_keep_the_rest() {
    let intrinsics = load_custom_intrinsics(LAYOUT_23).unwrap().intrinsics;
    assert_eq!(get_columns(&intrinsics, "llvm.ubsantrap", 23), Some("\ti64"));
    let table = Table::new(Version::of(23), &intrinsics);
    assert_eq!(Intrinsic::starting_with(b"llvm.ubsantrap", table).count(), 1);
    assert!(!Intrinsic::lookup(b"llvm.ctpop.i32", table).unwrap().is_custom());
    assert_eq!(Intrinsic::lookup(b"llvm.acme.rotate", Version::of(23)), None);
}

#[test]
fn loading_again_allocates_only_the_changed_rows() {
    let load = |json: &str| load_custom_intrinsics(json).unwrap().intrinsics;
    let (old, new) = (load(LAYOUT_23), load(&LAYOUT_23.replace("\"Upper\": 8", "\"Upper\": 9")));
    let pairs = old.rows().iter().zip(new.rows());
    let moved = pairs.filter(|(old, new)| old.as_ptr() != new.as_ptr()).map(|(_, new)| *new);
    assert_eq!(
        Vec::from_iter(moved),
        ["llvm.acme.rotate\t15-\ti32\ti32 i32\tmemory(none) 2:immarg 2:range(0,9)"]
    );
}

#[test]
fn only_the_unknown_types_are_unchecked() {
    let loaded = load_custom_intrinsics(include_str!("dumps/unknown.json")).unwrap();
    assert_eq!(
        loaded.warnings,
        [
            "\"llvm.acme.`a b`\" is ignored: expected 'llvm.' followed by letters, digits, '.', '_', '-' or '$'",
            "@llvm.acme.seal is not fully checked: unknown type 'c128'",
            "@llvm.acme.split is not fully checked: no example type satisfies the constraints",
            "@llvm.acme.transpose is not fully checked: unknown type constructor 'LLVMTransposedType'",
        ]
    );
    let columns = |name| get_columns(&loaded.intrinsics, name, 23).unwrap();
    assert_eq!(columns("llvm.acme.transpose"), "anyunchecked\tanyvector same(1) i32");
    assert_eq!(columns("llvm.acme.plain"), "i32\ti32");
}

#[test]
fn an_intrinsic_with_too_many_types_is_rejected() {
    let load = |count: usize| {
        let types = vec![r#"{"def": "t"}"#; count].join(", ");
        let record = format!(r#"{{"RetTypes": [], "ParamTypes": [{types}]}}"#);
        load_custom_intrinsics(&format!(
            r#"{{"!instanceof": {{"Intrinsic": ["int_a"]}}, "int_a": {record}}}"#
        ))
    };
    assert_eq!(load(512).unwrap().intrinsics.rows().len(), 1);
    assert_eq!(
        load(513).err().unwrap().to_string(),
        "'int_a' has 513 results and parameters; llvet's limit is 512"
    );
}

#[test]
fn a_malformed_dump_is_an_error() {
    for (json, expected) in [
        ("", "EOF while parsing a value at line 1"),
        (&LAYOUT_23[..900], "EOF while parsing"),
        ("[]", "expected the output of 'llvm-tblgen --dump-json' on Intrinsics.td: invalid type"),
        ("{}", "there is no '!instanceof' key"),
        (r#"{"!instanceof": {"Register": []}}"#, "missing field `Intrinsic`"),
        (r#"{"!instanceof": {"Intrinsic": ["int_a"]}}"#, "there is no record 'int_a'"),
        (r#"{"!instanceof": {"Intrinsic": ["int_a"]}, "int_a": {}}"#, "invalid record 'int_a'"),
    ] {
        let message = format!("{:#}", load_custom_intrinsics(json).err().unwrap());
        assert!(message.contains(expected), "{message}");
    }
}
