//! Renaming a symbol of any kind leaves a module that `llvm-as` accepts.

use std::mem::discriminant;

use anyhow::Result;
use itertools::Itertools;
use llvet_ide::navigate::rename::rename;
use llvet_ide::resolve::{Form, Occurrence, Target, spans_in, visit_occurrences};
use llvet_verify::{Analysis, apply_edits};

use super::TestCase;

/// Renames one symbol of each kind and syntactic form that the file has, one after another.
pub fn check(case: &mut TestCase) -> Result<()> {
    let mut text = case.text.clone();
    let mut analysis = Analysis::new(&text, &case.settings);
    let expected = case.assembler.check(&text)?;
    let kinds = renamable(&analysis).iter().map(kind).unique().collect_vec();
    let mut steps = Vec::new();
    for (index, requested_kind) in kinds.into_iter().enumerate() {
        let candidates =
            renamable(&analysis).into_iter().filter(|it| kind(it) == requested_kind).collect_vec();
        let Some(occurrence) = case.random.choice(candidates) else { continue };
        let name = match occurrence.target {
            Target::AttributeGroup(_) | Target::Node(_) | Target::Summary(_) => {
                (900_000 + index).to_string()
            }
            _ if case.random.bool() => format!("llvet.renamed{index}"),
            _ => format!("{index} r\\é\"named"),
        };
        let step = format!("{} to '{name}'", occurrence.target);
        match rename(&analysis, analysis.module().range(occurrence.span).start, &name) {
            Ok(edits) => text = apply_edits(&text, &edits),
            // A string names the global, and llvet cannot rewrite that string.
            Err(reason) if reason.contains("names it: ") || reason.contains("renamed: ") => {
                continue;
            }
            Err(rejection) => {
                case.record("a free name is not rejected", false, || format!("{step}: {rejection}"))
            }
        }
        analysis = Analysis::new(&text, &case.settings);
        steps.push((step, text.clone()));
    }
    // One run of llvm-as validates all steps, unless it fails.
    let mut is_valid = case.assembler.check(&text)? == expected;
    for (step, text) in steps {
        let assembler_result =
            if is_valid { expected.clone() } else { case.assembler.check(&text)? };
        let holds = discriminant(&assembler_result) == discriminant(&expected);
        case.record("llvm-as accepts a renamed module", holds, || {
            format!("{step}: {assembler_result}")
        });
        is_valid |= !holds;
    }
    Ok(())
}

fn renamable(analysis: &Analysis) -> Vec<Occurrence> {
    let module = analysis.module();
    let mut occurrences = Vec::new();
    for span in spans_in(module, 0..module.len()) {
        visit_occurrences(module, span, &mut |occurrence| occurrences.push(occurrence));
    }
    occurrences.retain(|occurrence| {
        occurrence.form != Form::BareComdat && !occurrence.target.name().is_reserved()
    });
    occurrences
}

fn kind(occurrence: &Occurrence) -> impl Clone + Eq + std::hash::Hash + use<> {
    let is_numbered = occurrence.target.name().number().is_some();
    (
        discriminant(&occurrence.target),
        discriminant(&occurrence.form),
        is_numbered,
        occurrence.is_definition,
    )
}
