//! A long body reuses its statements across edits, which must not change the lowered body.

use std::fmt::Write;

use fastrand::Rng;
use llvet_db::Module;
use llvet_ir::{Body, Version};
use llvet_lower::LoweredBody;
use llvet_test_support::{EditGenerator, Sample, run_test_cases};

const BODY_BYTES: usize = 80 << 10;
const EDITS_PER_TEST_CASE: usize = 25;

/// Valid blocks with named, numbered and unnamed values, among statements from the samples.
fn long_function(random: &mut Rng) -> String {
    let mut text = "%T = type { i8, i32 }\ndefine i32 @f(i32 %v0, ptr %p, %T %t) {\n".to_string();
    // A range without named results is split into chunks differently.
    let bare = random.choice([0..0, 50..550]).unwrap();
    for block in 0.. {
        if bare.contains(&block) {
            for number in 0..4 {
                writeln!(text, "  store i32 {}, ptr %p, align 4", block * number).unwrap();
            }
            continue;
        }
        let (next, number) = (block + 1, 2 * block);
        let lines = format!(
            "b{block}:\n  %{number} = extractvalue %T %t, 1\n  load i32, ptr %p, align 4\n  \
             %v{next} = add nsw i32 %v{block}, %{number}\n"
        );
        text += &lines;
        let sample = Sample::any(random).text.lines();
        let statements = sample.filter(|line| line.starts_with("  ") && !line.contains("/*"));
        for statement in statements.take(random.usize(..3)) {
            writeln!(text, "{statement}").unwrap();
        }
        writeln!(text, "  br label %b{next}").unwrap();
        if text.len() > BODY_BYTES {
            break;
        }
    }
    text + "  ret i32 %v1\n}\n"
}

fn describe(LoweredBody { body, side_tables, .. }: &LoweredBody) -> String {
    let Body { locals, blocks, instructions, records, use_list_orders, .. } = body;
    let rest = (&body.naming_errors, body.has_uncertain_flow);
    format!("{:?}", (locals, blocks, instructions, records, use_list_orders, side_tables, rest))
}

#[test]
fn an_edited_body_equals_one_lowered_from_scratch() {
    #[cfg(debug_assertions)]
    cov_mark::check!(body_lowered_in_chunks);
    #[cfg(debug_assertions)]
    cov_mark::check!(body_chunks_reused);
    run_test_cases(4, |random| {
        let mut text = long_function(random).into_bytes();
        let mut module = Module::new(&text, Version::default());
        let mut edit_generator = EditGenerator::new(random);
        for _ in 0..EDITS_PER_TEST_CASE {
            let view = module.recording_view();
            for function in module.globals().filter_map(|global| global.function()) {
                let kept = describe(&view.body_to_check(function));
                let fresh = describe(&view.lower_body(function));
                let same = kept.bytes().zip(fresh.bytes()).take_while(|(a, b)| a == b).count();
                let near = |text: &str| text.chars().skip(same.max(200) - 200).take(400).collect();
                assert!(kept == fresh, "{:#?}", [near(&kept), near(&fresh)] as [String; 2]);
            }
            let edit = edit_generator.edit(&text);
            module.edit(edit.range.clone(), &edit.text);
            text.splice(edit.range, edit.text);
        }
    });
}
