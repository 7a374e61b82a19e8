//! Property: any JSON dump of TableGen records is rejected, or gives intrinsics that can be used.

use bstr::ByteSlice;
use llvet_intrinsics::{Table, load_custom_intrinsics};
use llvet_verify::Settings;

use super::InputFormat;
use crate::apply_fixes;

#[rustfmt::skip]
pub static INTRINSIC_RECORDS: InputFormat = InputFormat {
    list_seeds: || vec![
        include_str!("../../../intrinsics/tests/dumps/layout-15.json"),
        include_str!("../../../intrinsics/tests/dumps/layout-22.json"),
        include_str!("../../../intrinsics/tests/dumps/layout-23.json"),
        include_str!("../../../intrinsics/tests/dumps/unknown.json"),
    ],
    fragments: &[
        "0", "1", "2", "3", "-1", "16", "255", "4294967296", "9223372036854775807", "null", "i0",
        "i1", "i32", "i99999999", "v0i8", "v4294967295i64", "nxv2f32", "isVoid", "exnref", "Any",
        "iAny", "fAny", "vAny", "pAny", "MetadataVT", "token", "vector", "same", "mask", "range",
        "LLVMMatchType", "LLVMExtendedType", "LLVMTruncatedType", "LLVMVectorElementType",
        "LLVMOneNthElementsVectorType", "LLVMSubdivide4VectorType", "LLVMVectorOfAnyPointersToElt",
        "LLVMScalarOrSameVectorWidth", "LLVMQualPointerType", "ImmArg", "Align", "Returned", "align",
        "\\t", "\\n", " ", "(", ",", ".", "é",
    ],
    check: check_records,
};

fn check_records(json: &[u8], settings: &Settings) -> bool {
    let Ok(loaded) = load_custom_intrinsics(&json.to_str_lossy()) else { return false };
    let settings = Settings { custom_intrinsics: loaded.intrinsics, ..settings.clone() };
    let table = Table::new(settings.version, &settings.custom_intrinsics);
    let mut module = String::new();
    for intrinsic in table.list_custom(b"llvm.") {
        let name = intrinsic.name();
        assert!(llvet_ide::explain(name, table).is_some(), "'{name}' has no description");
        // The fix of this signature instantiates the intrinsic.
        module += &format!("declare void @{name}(i7)\n");
    }
    apply_fixes(module.as_bytes(), &settings);
    true
}
