//! A global's lists are parsed in chunks, which must change no diagnostic.

use fastrand::Rng;
use itertools::Itertools;
use llvet_syntax::ITEM_BYTES;
use llvet_test_support::{EditGenerator, run_test_cases};
use llvet_verify::{Analysis, Settings};

/// Each `#` becomes a digit.
const ELEMENTS: [(&str, &str); 12] = [
    ("i16", "#"),
    ("float", "#.0"),
    ("[2 x i8]", "[i8 #, i8 0]"),
    ("[4 x i8]", "c\"],;\\00\""),
    ("{ i8, <2 x float> }", "{ i8 #, <2 x float> <float 1.0, float 0.5> }"),
    ("{ i8, [1 x %S] }", "{ i8 #, [1 x %S] undef }"),
    ("%S", "{ ptr @t, i32 -# }"),
    ("ptr", "@t"),
    ("ptr", "getelementptr inbounds (i8, ptr @t, i64 #)"),
    ("{ i8, double }", "{ i8 #, double #.5 }"),
    ("{ {}, i8* }", "{ {} {}, i8* null }"),
    ("ptr", "getelementptr (%S, ptr @t, i64 #, i32 0)"),
];

/// Only a global that starts its item is parsed in chunks, so this prefix prevents that.
const PREFIX: &str = "$prefix = comdat any ";

fn format_diagnostics(start: &str, global: &[u8]) -> Vec<String> {
    let start = format!("%S = type {{ ptr, i32 }}{}\n{start}", " ".repeat(ITEM_BYTES));
    let text = [start.as_bytes(), global].concat();
    let diagnostics = Analysis::new(&text, &Settings::default()).diagnostics();
    diagnostics.iter().map(|it| format!("{:?} {} {:?}", it.range, it.message, it.related)).collect()
}

/// The type and the value of an array or a struct.
fn generate_list(random: &mut Rng, (ty, value): (&str, &str), count: usize) -> (String, String) {
    let values = vec![format!("{ty} {value}"); count].join(", ");
    match random.bool() {
        true => (format!("[{count} x {ty}]"), format!("[{values}]")),
        false => (format!("<{{ {} }}>", vec![ty; count].join(", ")), format!("<{{ {values} }}>")),
    }
}

#[test]
fn a_global_in_chunks_gives_the_diagnostics_of_a_whole_one() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    run_test_cases(40, |random| {
        let element = random.choice(ELEMENTS).unwrap();
        let (count, rows) = random.choice([(40, 1), (300, 1), (9_000, 1), (300, 40)]).unwrap();
        let (mut ty, mut value) = generate_list(random, element, count);
        if rows > 1 {
            (ty, value) = generate_list(random, (&ty, &value), rows);
        }
        let linkage = random.choice(["", "", "common"]).unwrap();
        let highest = random.choice(['0', '9']).unwrap();
        let global = format!("@t = {linkage} global {ty} {value}");
        let digit = |it| if it == '#' { random.char('0'..=highest) } else { it };
        let mut global = global.chars().map(digit).collect::<String>().into_bytes();

        // Apply the mutation at a few offsets that have identical text.
        let start = random.usize(30..global.len() - 30);
        let window = global[start..start + 30].to_vec();
        let edit = EditGenerator::new(random).edit(&window);
        let offsets = global.windows(window.len()).positions(|it| it == window).step_by(30);
        let offsets = offsets.filter(|&offset| offset >= start + 30).take(random.usize(..4));
        for offset in [start].into_iter().chain(offsets).collect_vec().into_iter().rev() {
            global.splice(offset + edit.range.start..offset + edit.range.end, edit.text.clone());
        }
        assert_eq!(
            format_diagnostics(&" ".repeat(PREFIX.len()), &global),
            format_diagnostics(PREFIX, &global)
        );
    });
}
