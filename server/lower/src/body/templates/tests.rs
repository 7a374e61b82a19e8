use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::Bytes;
use llvet_syntax::{Detail, Kind, inside_braces, parse};

use super::*;
use crate::Environment;
use crate::body::statements::parse_and_lower;

/// Asserts that `cache` agrees with parsing, and returns whether it gave a result.
fn compare_with_parsing(cache: &mut TemplateCache, statements: impl AsRef<[u8]>) -> bool {
    let text = Bytes::copy_from_slice(statements.as_ref());
    let item = ItemId::new(text.len());
    let lower = |range| parse_and_lower(item, &text, range, Environment::empty(), false);
    let Some(actual) = cache.lower(item, &text, 0..text.len() as u32, lower) else { return false };
    let expected = lower(0..text.len() as u32);
    assert_eq!(format!("{actual:?}"), format!("{expected:?}"), "{}", text.as_bstr());
    true
}

#[test]
fn a_copy_has_its_own_names_integers_and_spans() {
    let statements = [
        "%V = add nsw i64 %V, N",
        "%V = getelementptr inbounds %T, ptr @V, i32 N, i32 N ; %V",
        "store ptr getelementptr (i8, ptr @V, i64 N), ptr %V, align 8, !tbaa !I",
        "%V = invoke noundef i32 @V(ptr byval(%T) %V) #0\n          to label %V unwind label %V",
        "switch i8 N, label %V [\n    i8 N, label %V\n  ]",
        "  #dbg_value(!DIArgList(i8 %V, i8 N), !I, !DIExpression(DW_OP_plus_uconst, 8), !I)",
        "V:\n  %V = alloca [2 x %T], align 4\r",
    ];
    let fillers = [
        ["a", "0", "0"],
        ["123456789", "12345678901234567890123", "123456789"],
        ["\"a; %b\"", "7", "42"],
        ["a-name.$that_is_longer_than_the_window", "9223372036854775808", "007"],
    ];
    for statement in statements {
        let mut cache = TemplateCache::default();
        let [first, copies @ ..] = fillers.map(|[name, integer, id]| {
            let statement = statement.replace("!I", &format!("!{id}")).replace('N', integer);
            format!("  {}\n", statement.replace('V', name))
        });
        assert!(compare_with_parsing(&mut cache, first));
        cov_mark::check_count!(statement_copied_from_template, 3);
        assert!(compare_with_parsing(&mut cache, copies.concat()));
    }
}

#[test]
fn a_hole_that_is_not_a_value_is_part_of_the_key() {
    for statement in [
        "%a = alloca %tN",
        "%a = alloca %N",
        "%a = extractvalue { i8, i8, i8 } %b, N",
        "%a = fadd double %b, N.5",
        "call void asm \"mov %rN, N\", \"\"()",
        "store ptr blockaddress(@f, %bN), ptr %p",
    ] {
        let text = ["1", "2", "1", "2"].map(|it| statement.replace('N', it) + "\n").concat();
        cov_mark::check_count!(statement_copied_from_template, 2);
        assert!(compare_with_parsing(&mut TemplateCache::default(), text));
    }
}

#[test]
fn a_statement_that_continues_on_the_next_line_is_left_to_the_parser() {
    for text in [
        "%a =\nadd i8 1, 2",
        "tail\ncall void @f()",
        "call void @f()\nnounwind",
        "%a = load i8, ptr %p ; comment\n, align 1",
        "call void asm \"a; b\", \"\"()",
        "/*\nret void\n*/",
    ] {
        let mut cache = TemplateCache::default();
        assert!(compare_with_parsing(&mut cache, "ret void\ncall void @f()\nadd i8 1, 2"));
        assert!(!compare_with_parsing(&mut cache, text), "{text}");
    }
}

#[test]
fn a_statement_past_a_limit_is_lowered() {
    for count in 0..70 {
        let entries = (0..count).map(|index| format!("[ %a{index}, %b ]")).join(", ");
        let name = "t".repeat(count * 17);
        let text = format!(
            "%a = phi i8 {entries}\n%a = alloca %t{name}\ncall void @f() a{name}\n\
             %12345678901 = add i8 %\"\\00\", 1\n"
        );
        assert!(compare_with_parsing(&mut TemplateCache::default(), text.repeat(2)));
    }
}

#[test]
fn misses_bound_the_size_and_the_use_of_a_cache() {
    let create_text = |repeat_count| {
        (0..CAPACITY).map(|it| format!("%a = alloca %t{it}\n").repeat(repeat_count)).join("")
    };
    let mut cache = TemplateCache::default();
    {
        cov_mark::check_count!(templates_abandoned, 1);
        assert!(compare_with_parsing(&mut cache, create_text(1)));
    }
    cov_mark::check!(template_cache_cleared);
    assert!(compare_with_parsing(&mut TemplateCache::default(), create_text(4)));
}

/// `LLVET_CORPUS` names a further directory of IR files.
#[test]
fn the_fixtures_and_their_mutants_lower_as_when_parsed() {
    const INSERTIONS: [&str; 16] =
        ["\n", "\n    ", " ", "\r", ";", "\"", "%", "@", "!", ":", "0", "-", "x", "/*", "*/", "\\"];
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures").to_owned();
    let directories = [fixtures].into_iter().chain(std::env::var("LLVET_CORPUS"));
    let paths = directories.flat_map(walkdir::WalkDir::new).map(|it| it.unwrap().into_path());
    let (mut cache, mut random) = (TemplateCache::default(), fastrand::Rng::with_seed(1));
    let mut compared_count = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "ll")) {
        let text = std::fs::read(path).unwrap();
        let tree = parse(&text, Detail::Outline);
        for body in tree.root().descendants().filter(|it| it.kind() == Kind::FunctionBody) {
            let Range { start, end } = inside_braces(&text, body.range());
            let mut statements = text[start as usize..end as usize].to_vec();
            for _ in 0..3 {
                cache.credit = MAX_CREDIT;
                compared_count += usize::from(compare_with_parsing(&mut cache, &statements));
                let offset = random.usize(..=statements.len());
                statements.splice(offset..offset, random.choice(INSERTIONS).unwrap().bytes());
            }
        }
    }
    assert!(compared_count > 1_000, "{compared_count}");
}
