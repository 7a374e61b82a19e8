//! Lowered constants equal LLVM's. `cargo xtask constants` confirms the table's expected values.

use itertools::Itertools;
use llvet_db::{Module, View};
use llvet_ir::{Feature, Operand, TypeKind, Value, Version};
use num_bigint::BigInt;

/// The value of `constant` in the table's notation; `None` if the view's version rejects it.
fn format_value(view: &View, constant: &Operand) -> Option<String> {
    let bits = match (&constant.value, constant.ty.kind()) {
        (Value::String(string), _) => {
            assert_eq!(string.len(), string.bytes().len());
            return Some(string.bytes().iter().map(|byte| format!("{byte:02X}")).collect());
        }
        (Value::Float(literal), &TypeKind::Float(kind)) => {
            if !view.version().has(Feature::TypedFloatLiterals) {
                literal.evaluate_legacy(kind)?;
            }
            BigInt::from(constant.evaluate_float(view.version())?.bits)
        }
        (Value::BigInteger(integer), _) => (**integer).clone(),
        _ => constant.signed().unwrap().into(),
    };
    let width = constant.ty.scalar_bits().unwrap() as usize;
    let mask = (BigInt::from(1) << width) - 1;
    Some(format!("{:01$X}", bits & mask, width.div_ceil(4)))
}

fn get_initializer<'a>(view: &View<'a>) -> &'a Operand {
    view.global(&"g".into()).unwrap().operands().next().unwrap()
}

#[test]
fn lowered_constants_equal_llvms() {
    let rows = include_str!("constants.tsv").lines().filter(|line| !line.starts_with('#'));
    assert!(rows.clone().count() > 100);
    let mut packed_count = 0;
    for (row, version) in rows.cartesian_product(Version::all().collect_vec()) {
        let (versions, ty, literal, value) = row.split('\t').collect_tuple().unwrap();
        let (first, last) = versions.split_once("..").unwrap();
        let last = if last.is_empty() { Version::LATEST } else { last.parse().unwrap() };
        let expected = (first.parse().unwrap()..=last).contains(&version).then_some(value);
        let constant = format!("{ty} {literal}");
        let array = format!("[2 x {ty}] [{constant}, {constant}]");
        let structure = format!("{{ {ty}, {ty} }} {{ {constant}, {constant} }}");
        for initializer in [&constant, &array, &structure] {
            let module = Module::new(format!("@g = global {initializer}\n").as_bytes(), version);
            let view = module.view();
            let whole = get_initializer(&view);
            let element = whole.element(1);
            packed_count += usize::from(matches!(whole.value, Value::PackedAggregate(..)));
            let operand =
                if *initializer == constant { whole } else { element.as_deref().unwrap() };
            let actual = format_value(&view, operand);
            assert_eq!(actual.as_deref(), expected, "{initializer} in LLVM {version}");
            assert_eq!([view.text(operand.type_span), view.text(operand.span)], [ty, literal]);
        }
    }
    assert!(packed_count > 1_000, "only {packed_count} aggregates are packed");
}

/// An alias's target is never packed, so it is the reference.
#[test]
fn the_elements_of_an_initializer_equal_unpacked_operands() {
    let numbers = (0..10_000).map(|number| format!("i64 {}", number * 7_919 - 99)).join(", ");
    let offsets =
        ["", "inbounds nuw"].map(|it| format!("ptr getelementptr {it} (i8, ptr @g, i64 -5)"));
    for (elements, is_packed) in [
        (numbers.clone(), true),
        ("i8  300, half 0xH3C00, float 0.1, i064 ; comment\n u0xFF".into(), true),
        (format!("i8 {}1", " ".repeat(300)), false),
        (format!("{numbers}, i64 undef, {numbers}"), false),
        (format!("i1 true, {numbers}"), false),
        (offsets.join(", "), false),
    ] {
        let [packed, reference] = ["global   ", "alias i8,"].map(|keyword| {
            let text = format!("@g = {keyword} [1 x i8] [{elements}]\n");
            let module = Module::new(text.as_bytes(), Version::LATEST);
            let whole = get_initializer(&module.view());
            let elements = whole.elements().map(|element| format!("{:?}", *element)).collect_vec();
            (elements, matches!(whole.value, Value::PackedAggregate(..)))
        });
        assert!(packed.0 == reference.0, "{elements:.80}");
        assert_eq!((packed.1, reference.1), (is_packed, false), "{elements:.80}");
    }
}

#[test]
fn strings_around_the_16_bit_length_limit_keep_their_bytes() {
    for length in [65_534, 65_535, 65_536] {
        let expected = format!("<{}>", "a".repeat(length - 2));
        let text = format!("@g = global [{length} x i8] c\"{expected}\"\n");
        let module = Module::new(text.as_bytes(), Version::LATEST);
        let Value::String(string) = &get_initializer(&module.view()).value else { panic!() };
        assert!(*string == *expected, "length {length}");
    }
}
