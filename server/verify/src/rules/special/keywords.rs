//! Metadata arguments: predicates, floating-point modes, names and scopes.

use itertools::Itertools;
use llvet_ir::{FloatPredicate, IntPredicate, Metadata, MetadataNode, NodeKind, Type};
use strum::VariantNames;

use super::{IntrinsicCall, Row, since};
use crate::rules::metadata::lists::{ALIAS_SCOPE, check_scopes};
use crate::rules::metadata::reader::Reader;
use crate::{NewerFeature, Rule, Safety, Severity};

pub static INTRINSIC_METADATA: Rule = Rule {
    name: "intrinsic-metadata",
    severity: Severity::Error,
    summary: "A `metadata` argument of an intrinsic is not one that it understands.",
    explanation: "Predicates, rounding modes and exception behaviours are strings from fixed \
        lists, such as `!\"slt\"`, `!\"round.dynamic\"` and `!\"fpexcept.strict\"`. Other \
        intrinsics take a node with specific operands.",
    wrong: "declare float @llvm.fptrunc.round.f32.f64(double, metadata)\n\n\
        define float @f(double %x) {\n  \
        %y = call float @llvm.fptrunc.round.f32.f64(double %x, metadata !\"round.up\")\n  \
        ret float %y\n}\n",
    right: "declare float @llvm.fptrunc.round.f32.f64(double, metadata)\n\n\
        define float @f(double %x) {\n  \
        %y = call float @llvm.fptrunc.round.f32.f64(double %x, metadata !\"round.upward\")\n  \
        ret float %y\n}\n",
};

/// The dynamic mode comes last.
const ROUNDING_MODES: [&str; 6] = [
    "round.tonearest",
    "round.tonearestaway",
    "round.downward",
    "round.upward",
    "round.towardzero",
    "round.dynamic",
];
const EXCEPTION_BEHAVIOURS: [&str; 3] = ["fpexcept.strict", "fpexcept.maytrap", "fpexcept.ignore"];

/// The maximum number of nearest keywords to suggest.
const MAX_SUGGESTIONS: usize = 4;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "vp.icmp", |context| check_word(context, 2, "an integer predicate", IntPredicate::VARIANTS)).at_any_types(),
    since(15, "vp.fcmp experimental.constrained.fcmp experimental.constrained.fcmps", |context| {
        let without_constants = &FloatPredicate::VARIANTS[..FloatPredicate::VARIANTS.len() - 2];
        check_word(context, 2, "a floating-point predicate", without_constants)
    }).at_any_types(),
    since(15, "fptrunc.round", |context| check_word(context, 1, "a static rounding mode", &ROUNDING_MODES[..5])).at_any_types(),
    since(15, "experimental.constrained.", |context| {
        let last = context.arguments.len().checked_sub(1)?;
        check_word(context, last, "an exception behaviour", &EXCEPTION_BEHAVIOURS);
        let before = last.checked_sub(1)?;
        let rounds = *context.ty(before) == Type::METADATA && !context.name.contains("fcmp");
        rounds.then(|| check_word(context, before, "a rounding mode", &ROUNDING_MODES))?
    }).at_any_types(),
    since(23, "convert.to.arbitrary.fp", |context| {
        check_word(context, 2, "a static rounding mode", &ROUNDING_MODES[..5])
    }).at_any_types(),
    since(23, "write_volatile_register", |context| context.require_string_list(0, "the register's name", "sp")),
    since(22, "reloc.none", |context| {
        let symbol = context.arguments[0].metadata()?;
        let is_string = symbol.metadata_string().is_some();
        context.require(is_string, &INTRINSIC_METADATA, symbol.span, "needs a symbol's name, such as '!\"name\"'")
    }),
    since(15, "experimental.noalias.scope.decl", |context| {
        let list = context.single_element(0, "a list of exactly one scope, such as '!{!1}'")?;
        let error = check_scopes(Reader::new(context.checker), list, &mut Default::default()).err()?;
        error.report(context.checker, &ALIAS_SCOPE, context.arguments[0].span).map(drop)
    }),
];

pub(super) fn check_word(
    context: &IntrinsicCall,
    argument: usize,
    what: &str,
    words: &[&str],
) -> Option<()> {
    let operand = context.arguments[argument].metadata()?;
    let actual = operand.metadata_string().map(|string| string.bytes()).unwrap_or_default();
    if words.iter().any(|word| word.as_bytes() == &*actual) {
        return Some(());
    }
    let (found, supported) = (context.view.text(operand.span), words.iter().format(", "));
    let rest = format_args!("needs {what}, but this is '{found}'; expected one of {supported}");
    let report = context.report(&INTRINSIC_METADATA, operand.span, rest);
    report.may_be_newer(NewerFeature::Vocabulary);
    let max_length = words.iter().map(|word| word.len()).max()?;
    let actual =
        String::from_utf8_lossy(&actual[..actual.len().min(2 * max_length)]).to_lowercase();
    // At equal edit distance, a keyword that the source text contains wins: "oeq" gives "eq".
    let distance = |word: &&&str| (strsim::osa_distance(&actual, word), !actual.contains(**word));
    for word in words.iter().sorted_by_key(distance).take(MAX_SUGGESTIONS) {
        let text = format_args!("!\"{word}\"");
        report.fix_by_replacing(
            Safety::Unsafe,
            format_args!("Change to '{word}'"),
            operand.span,
            text,
        );
    }
    None
}

impl<'a> IntrinsicCall<'a> {
    /// Requires that an argument is a tuple of one string, which holds `what`.
    pub fn require_string_list(&self, argument: usize, what: &str, example: &str) -> Option<()> {
        let expected = format_args!("a list of one string, {what}, such as '!{{!\"{example}\"}}'");
        let element = &self.single_element(argument, expected)?.operands[0];
        let is_string = element.metadata_string().is_some();
        let span = self.arguments[argument].span;
        self.require(is_string, &INTRINSIC_METADATA, span, format_args!("needs {expected}"))
    }

    /// Requires that an argument is a tuple with one element.
    fn single_element(
        &self,
        argument: usize,
        expected: impl std::fmt::Display,
    ) -> Option<&'a MetadataNode> {
        let operand = self.arguments[argument].metadata()?;
        let node = self.view.resolve(operand);
        let is_undefined = node.is_none() && matches!(operand.value, Metadata::Reference(_));
        if is_undefined || node.is_some_and(|node| node.is_broken) {
            return None;
        }
        let list = node.filter(|node| node.kind == NodeKind::Tuple && node.operands.len() == 1);
        self.require(
            list.is_some(),
            &INTRINSIC_METADATA,
            operand.span,
            format_args!("needs {expected}"),
        )?;
        list
    }
}
