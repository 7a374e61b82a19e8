use llvet_db::Module;
use llvet_ir::{DataLayout, Type, TypeKind, Version};

fn named(name: &str) -> Type {
    Type::new(TypeKind::Named(name.into()))
}

fn module(text: &str) -> Module {
    Module::new(text.as_bytes(), Version::LATEST)
}

#[test]
fn fields_follow_the_data_layout() {
    let types = "%T = type { i8, i64, [3 x i1], ptr, <3 x float> }\n%P = type <{ i8, i64 }>\n";
    for (layout, offsets, size) in
        [("", [0, 4, 12, 16, 32], 48), ("p:16:16-i64:64-v96:32", [0, 8, 16, 20, 24], 40)]
    {
        let module = module(&format!("target datalayout = \"{layout}\"\n{types}"));
        let view = module.view();
        assert_eq!(view.field_offsets(&named("T")).unwrap(), offsets);
        assert_eq!(view.layout(&named("T")).unwrap().size, size);
        assert_eq!(view.layout(&named("P")).map(|it| (it.size, it.alignment)), Some((9, 1)));
    }
}

#[test]
fn vectors_without_an_entry_take_the_alignment_of_their_element() {
    let module = module("target datalayout = \"ve-v256:128\"\n");
    let get_size_and_alignment = |lanes| {
        let layout = module.view().layout(&Type::vector(lanes, false, Type::I32)).unwrap();
        (layout.size, layout.alignment)
    };
    assert_eq!([3, 8].map(get_size_and_alignment), [(12, 4), (32, 16)]);
}

#[test]
fn deep_and_doubling_types_saturate() {
    let chain = (1..=9_000).map(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n - 1));
    let module = module(&format!("%t0 = type {{ i8 }}\n{}", String::from_iter(chain)));
    assert_eq!(module.view().layout(&named("t10")).unwrap().size, 1024);
    assert_eq!(module.view().layout(&named("t9000")).unwrap().size, u64::MAX);
}

#[test]
fn opaque_and_recursive_types_have_no_layout() {
    let module = module("%O = type opaque\n%A = type { [1 x %O] }\n%R = type { i8, %R }\n");
    let view = module.view();
    assert_eq!(view.traits(&named("A")).unsized_component, Some(named("O")));
    assert!(view.traits(&named("R")).is_recursive);
    assert_eq!([view.layout(&named("A")), view.layout(&named("R"))], [None, None]);
}

#[test]
fn each_data_layout_error_has_its_range() {
    let text = "E-i64:63-q-p:32:32";
    let (layout, errors) = DataLayout::parse(text.as_bytes(), Version::LATEST);
    assert_eq!(Vec::from_iter(errors.into_iter().map(|error| &text[error.range])), ["63", "q"]);
    assert!(layout.is_big_endian && layout.pointer(7).bits == 32);
}

#[test]
fn a_missing_data_layout_is_inferred_only_on_request() {
    let get_size = |header: &str, version, is_inferred| {
        let text = format!("{header}\n%T = type {{ i8, i64, ptr, i8, i128 }}");
        let module = Module::new(text.as_bytes(), Version::of(version));
        let mut view = module.view();
        if is_inferred {
            view.infer_data_layout();
        }
        view.layout(&named("T")).unwrap().size
    };
    for (triple, version, expected) in [
        ("x86_64-unknown-linux-gnu", 22, 48),
        ("i686-unknown-linux-gnu", 17, 36),
        ("i686-unknown-linux-gnu", 18, 48),
        ("armv7-unknown-linux-gnueabihf", 22, 40),
        ("armv7-apple-ios", 22, 36),
        ("avr", 22, 28),
    ] {
        assert_eq!(
            get_size(&format!("target triple = \"{triple}\""), version, true),
            expected,
            "{triple}"
        );
    }
    assert_eq!(get_size("target triple = \"avr\"", 22, false), 48);
    assert_eq!(get_size("target triple = \"avr\"\ntarget datalayout = \"e\"", 22, true), 48);
}
