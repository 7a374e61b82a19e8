//! What hover and `llvet explain` say about an intrinsic.

use itertools::Itertools;
use llvet_intrinsics::{Era, Immediate, Instance, Intrinsic, Table, legacy, near_names};
use llvet_ir::{Type, Version};

use crate::{Markup, glossary};

/// The maximum number of suggestions to show.
const MAX_SUGGESTIONS: usize = 4;

/// Describes the intrinsic with this name, which may have a suffix. False if no version has it.
pub fn describe(markup: &mut Markup, name: &[u8], table: Table) -> bool {
    let version = table.version();
    let upgrade =
        legacy::upgrade_of_name(name, version).filter(|_| Intrinsic::lookup(name, table).is_none());
    if let Some(upgrade) = &upgrade {
        describe_upgrade(markup, upgrade, version);
    }
    let successor = upgrade.as_ref().and_then(|upgrade| upgrade.successor);
    let intrinsic = Intrinsic::lookup_in_any_version(name, table).or(successor);
    if let Some(intrinsic) = intrinsic {
        describe_known(markup, intrinsic, name, &[], version);
    }
    intrinsic.is_some() || upgrade.is_some()
}

fn describe_upgrade(markup: &mut Markup, upgrade: &legacy::Upgrade, version: Version) {
    markup.text(format_args!(
        "This is an old form, which LLVM {version} rewrites as it reads it, into {upgrade}."
    ));
}

/// Describes a function named `llvm.…` in a module, valid or invalid. `uses` are its function
/// types: the declaration's, then those of its calls.
pub fn describe_use(markup: &mut Markup, name: &[u8], uses: &[Type], table: Table) {
    let version = table.version();
    let upgrade = uses.first().and_then(|ty| table.find_upgrade(name, ty));
    let successor = upgrade.as_ref().and_then(|upgrade| upgrade.successor);
    if let Some(upgrade) = &upgrade {
        describe_upgrade(markup, upgrade, version);
    }
    match successor.or_else(|| Intrinsic::lookup_in_any_version(name, table)) {
        Some(intrinsic) => describe_known(markup, intrinsic, name, uses, version),
        None if upgrade.is_some() => {}
        None => {
            markup.text(format_args!("LLVM {version} has no intrinsic of this name."));
            let near = near_names(name, table);
            if !near.is_empty() {
                let names = near.iter().take(MAX_SUGGESTIONS).map(|near| near.intrinsic.name());
                markup.fact("Close names", names);
            }
        }
    }
}

fn describe_known(
    markup: &mut Markup,
    intrinsic: Intrinsic,
    name: &[u8],
    uses: &[Type],
    version: Version,
) {
    let signature = intrinsic.signature();
    let entry = glossary::intrinsic(intrinsic.name());
    let names = entry.and_then(|entry| entry.parameter_names(signature.parameters().len()));
    let names = names.unwrap_or_default();

    let instance = intrinsic.infer(name, uses);
    let has_evidence = !uses.is_empty() || !intrinsic.suffix_types(name).is_empty();
    if has_evidence || !intrinsic.is_overloaded() {
        markup.code_block(declaration(&instance, &names));
    }
    if !intrinsic.versions().contains(&version) {
        markup.text(format_args!("LLVM {version} does not have this intrinsic."));
    }
    if let Some(entry) = entry {
        markup.paragraph(entry.summary);
    }
    if has_evidence {
        markup.fact("Canonical signature", [&instance.ty]);
        if let Some(mangled) = instance.name().filter(|mangled| mangled.bytes() != name) {
            markup.fact("Correctly mangled name", [mangled]);
        }
    }
    if intrinsic.is_overloaded() {
        let (result, parameters) = (signature.generic_result(), signature.generic_parameters());
        let parameters = named(parameters, &names);
        let legend =
            signature.legend().into_iter().map(|(term, meaning)| format!("; {term}: {meaning}"));
        let generic = format!("{result} @{}({parameters})", intrinsic.generic_name());
        markup
            .paragraph("Generic form:")
            .code_block(std::iter::once(generic).chain(legend).join("\n"));
    }
    if !has_evidence && intrinsic.is_overloaded() {
        markup.paragraph("For example:").code_block(declaration(&instance, &[]));
    }
    let overloads = has_evidence.then_some(&instance.overloads[..]);
    super::requirements::describe(markup, intrinsic, overloads, version);
    describe_attributes(markup, intrinsic, &names);
    if intrinsic.is_custom() {
        markup.paragraph("This definition comes from the `intrinsics` file of `llvet.toml`.");
    }
    let history = intrinsic.history();
    // No version of LLVM has a vendor's intrinsic, or documents it.
    if history.is_empty() {
        return;
    }
    describe_history(markup, &history);
    let url = entry.map_or_else(|| intrinsic.documentation_url(), glossary::Entry::url);
    markup.link("LLVM documentation", url);
}

fn declaration(instance: &Instance, names: &[&str]) -> String {
    let function = instance.function();
    let name = instance.name_or_base();
    let dots = function.variadic.then(|| "...".to_owned());
    let parameters = named(function.parameters.iter().map(Type::to_string).chain(dots), names);
    format!("declare {} @{name}({parameters})", function.result)
}

fn named(types: impl IntoIterator<Item = String>, names: &[&str]) -> String {
    let with_name = |(index, ty): (usize, String)| match names.get(index) {
        Some(name) => format!("{ty} %{name}"),
        None => ty,
    };
    types.into_iter().enumerate().map(with_name).join(", ")
}

fn describe_attributes(markup: &mut Markup, intrinsic: Intrinsic, names: &[&str]) {
    let attributes = intrinsic.attributes();
    let parameter = |index: usize| {
        names
            .get(index)
            .map_or_else(|| format!("parameter {}", index + 1), |name| format!("%{name}"))
    };
    let immediate = |Immediate { parameter: index, range }: &Immediate| match range {
        Some(range) => format!("{} from {} to {}", parameter(*index), range.start, range.end - 1),
        None => parameter(*index),
    };
    if !attributes.immediates().is_empty() {
        markup.fact("Immediate parameters", attributes.immediates().iter().map(immediate));
    }
    markup.fact("Attributes", attributes.function());
    let parameters = (0..intrinsic.signature().parameters().len()).map(|index| {
        (parameter(index), attributes.parameter(index).filter(|word| *word != "immarg").join(" "))
    });
    let positions =
        std::iter::once(("result".to_owned(), attributes.result().join(" "))).chain(parameters);
    let positions = positions.filter(|(_, words)| !words.is_empty()).collect_vec();
    if !positions.is_empty() {
        markup.fact(
            "Operand attributes",
            positions.iter().map(|(place, words)| format!("{place}: {words}")),
        );
    }
}

fn describe_history(markup: &mut Markup, eras: &[Era]) {
    let mut rows = Vec::new();
    for (index, era) in eras.iter().enumerate() {
        let event = match index.checked_sub(1).map(|previous| eras[previous].last.number() + 1) {
            None if era.first == Version::OLDEST => "present",
            Some(next) if next == era.first.number() => "changed",
            _ => "added",
        };
        rows.push([era.to_string(), event.into(), era.intrinsic.signature().generic_form()]);
        let next = era.last.number() + 1;
        if era.last < Version::LATEST
            && eras.get(index + 1).is_none_or(|era| era.first.number() > next)
        {
            rows.push([next.to_string(), "removed".into(), "-".into()]);
        }
    }
    match eras {
        [era] if rows.len() == 1 && era.first == Version::OLDEST => {
            markup.text(format_args!("Its signature is the same in LLVM {era}."))
        }
        [era] if rows.len() == 1 => {
            markup.text(format_args!("It was added in LLVM {}.", era.first))
        }
        _ => markup.table(["LLVM", "History", "Signature"], rows),
    };
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    fn explain(name: &str) -> String {
        let mut markup = Markup::default();
        assert!(describe(&mut markup, name.as_bytes(), Version::of(22).into()));
        markup.plain()
    }

    #[test]
    fn an_invalid_declaration_shows_the_suggested_instance() {
        let data = Type::vector(2, true, Type::I32);
        let parameters =
            [data.clone(), data.clone(), Type::METADATA, data.with_scalar(&Type::I1), Type::I32];
        let mut markup = Markup::default();
        describe_use(
            &mut markup,
            b"llvm.vp.icmp",
            &[Type::function(data, parameters, false)],
            Version::of(22).into(),
        );
        expect![[r#"
            declare <vscale x 2 x i1> @llvm.vp.icmp.nxv2i32(<vscale x 2 x i32> %a, <vscale x 2 x i32> %b, metadata %predicate, <vscale x 2 x i1> %mask, i32 %length)

            `icmp` on the lanes below `length` that the mask enables. The other lanes are poison.

            Canonical signature: <vscale x 2 x i1> (<vscale x 2 x i32>, <vscale x 2 x i32>, metadata, <vscale x 2 x i1>, i32)

            Correctly mangled name: llvm.vp.icmp.nxv2i32

            Generic form:

            mask(T) @llvm.vp.icmp.T(T %a, T %b, metadata %predicate, mask(T) %mask, i32 %length)
            ; T: any vector
            ; mask(T): one i1 for each lane of T

            Attributes: memory(none), nocallback, nofree, nosync, nounwind, speculatable, willreturn

            Its signature is the same in LLVM 15–23.

            LLVM documentation: https://llvm.org/docs/LangRef.html#llvm-vp-icmp-intrinsics"#]].assert_eq(&markup.plain());
    }

    #[test]
    fn history_shows_changes_and_removal() {
        assert!(explain("llvm.coro.end").contains("22–23  changed  void (ptr, i1, token)"));
        let removed = explain("llvm.x86.3dnow.pavgusb");
        assert!(
            removed.contains("LLVM 22 does not have this intrinsic.")
                && removed.contains("removed")
        );
        assert!(explain("llvm.scmp").contains("It was added in LLVM 19."));
    }

    #[test]
    fn a_legacy_name_shows_its_upgrade() {
        assert!(explain("llvm.experimental.vector.reverse").contains("into 'llvm.vector.reverse'"));
        assert!(explain("llvm.x86.vcvtph2ps.256").contains("into 'bitcast' and 'fpext'"));
    }

    #[test]
    fn immediate_parameters_show_their_range() {
        assert!(
            explain("llvm.amdgcn.cvt.scale.pk16.bf16.bf6").contains("parameter 3 from 0 to 15")
        );
    }
}
