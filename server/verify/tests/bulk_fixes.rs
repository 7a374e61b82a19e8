//! Fixes of a large module are built in parallel, and are still applied together in one round.

use llvet_ir::Version;
use llvet_verify::{Analysis, Safety, Settings, fix_all};

#[test]
fn distant_functions_share_one_new_declaration() {
    let padding = " ".repeat(300 << 10);
    let define_function = |index| {
        format!(
            "define i8 @f{index}(i32 %x) {{\n  #dbg_label(!0, !0)\n  \
            %y = trunc nuw nsw i32 %x to i8\n  ret i8 %y\n}}\n;{padding}\n"
        )
    };
    let text = (0..16).map(define_function).collect::<String>() + "!0 = !{}\n";
    let settings = Settings { version: Version::of(16), ..Settings::default() };
    let fixed = fix_all(&Analysis::new(text.as_bytes(), &settings), Safety::Safe);
    assert_eq!(fixed.validation_count, 1);
    let text = String::from_utf8(fixed.text).unwrap();
    assert_eq!(text.matches("declare void @llvm.dbg.label(").count(), 1);
    assert_eq!(text.matches("call void @llvm.dbg.label(").count(), 16);
    assert_eq!(text.matches("trunc i32").count(), 16);
}

#[test]
fn building_fixes_checks_only_the_bodies_that_need_it() {
    let create_module = |flag: &str, value: &str| {
        format!(
            "define ptr @a(ptr %p) {{\n  %q = getelementptr {flag}i8, ptr %p, i64 1\n  ret ptr %q\n}}\n\
             define ptr @b(ptr %p) {{\n  %result = getelementptr {flag}i8, ptr %p, i64 1\n  ret ptr {value}\n}}\n\
             define void @c() {{\n  ret void\n}}\n"
        )
    };
    let settings = Settings { version: "16".parse().unwrap(), ..Settings::default() };
    let analysis = Analysis::new(create_module("nuw ", "%resutl").as_bytes(), &settings);
    analysis.verify();
    // `@b` for its fixes, and then all three to validate the result.
    cov_mark::check_count!(body_checked, 4);
    let fixed = fix_all(&analysis, Safety::Unsafe);
    assert_eq!(String::from_utf8(fixed.text).unwrap(), create_module("", "%result"));
    assert_eq!(fixed.titles, ["Remove 'nuw'", "Remove 'nuw'", "Change to '%result'"]);
}

#[test]
fn adding_a_type_is_safe_only_if_the_value_has_it() {
    for (parameter, expected) in [("i64", "ret i64 %a"), ("i32", "ret %a")] {
        let text = format!("define i64 @f({parameter} %a) {{\nret %a\n}}");
        let fixed = fix_all(&Analysis::new(text.as_bytes(), &Settings::default()), Safety::Safe);
        assert_eq!(String::from_utf8(fixed.text).unwrap().lines().nth(1), Some(expected));
    }
}
