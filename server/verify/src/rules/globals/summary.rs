//! ThinLTO summary entries, against the table of their fields.

use std::fmt::Display;
use std::slice;

use itertools::Itertools;
use llvet_ir::{
    Entity, EntityKind, Feature, Name, Span, Spanned, SummaryElement, SummaryValue, Symbol,
};

use super::summary_schema::{ENTRY, Schema};
use crate::rules::stop::{Checked, accept_or_downgrade, require};
use crate::suggest::nearest;
use crate::{Checker, NewerFeature, Rule, Safety, Severity};

pub static SUMMARY_ENTRY: Rule = Rule {
    name: "summary-entry",
    severity: Severity::Error,
    summary: "A ThinLTO summary entry has a missing, unknown or malformed field.",
    explanation: "Lines such as `^0 = module: (…)` are written by `llvm-dis`, and their required \
        fields have a fixed order. They can be deleted: `opt -module-summary` recomputes them.",
    wrong: "^0 = gv: (id: 1)\n",
    right: "^0 = gv: (guid: 1)\n",
};

struct SchemaChecker<'a> {
    checker: &'a Checker<'a>,
}

pub fn check(checker: &Checker, field: &SummaryElement) {
    let _ = SchemaChecker { checker }.check_choice(field, slice::from_ref(&ENTRY));
}

fn flatten_choices(schemas: &[Schema]) -> Vec<&Schema> {
    let choices = schemas.iter().flat_map(|schema| match schema {
        Schema::Either(inner) => flatten_choices(inner),
        _ => vec![schema],
    });
    choices.collect()
}

impl Schema {
    /// Whether `value` is intended as this schema, regardless of errors inside it.
    fn selects(&self, value: &SummaryValue) -> bool {
        use SummaryValue as Value;
        match (self, value) {
            (Self::U32 | Self::U64 | Self::Guid | Self::Bit, Value::Unsigned(_))
            | (Self::Offsets, Value::Range(_))
            | (Self::Text | Self::GlobalName, Value::String(_))
            | (Self::Entry(_), Value::Reference { access: None, .. })
            | (Self::Record(..) | Self::Closed(..) | Self::Cycle(_), Value::List(_))
            | (Self::List(_) | Self::MaybeEmpty(..), Value::List(_)) => true,
            (Self::Words(words), _) => words.iter().any(|word| value.is_word(word)),
            (Self::AnyWord, _) => !matches!(
                value,
                Value::Field { .. }
                    | Value::List(_)
                    | Value::Range(_)
                    | Value::Reference { access: Some(_), .. }
            ),
            (Self::Entry(keys), Value::Reference { access: Some(access), .. }) => {
                keys.contains(&"gv") && matches!(&**access, b"readonly" | b"writeonly")
            }
            (Self::Field(key, _), _) => value.as_field(key).is_some(),
            (Self::Either(schemas), _) => schemas.iter().any(|schema| schema.selects(value)),
            (Self::Only(_, schema), _) => schema.selects(value),
            _ => false,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::U32 | Self::U64 | Self::Guid | Self::Bit => "an unsigned number".into(),
            Self::Offsets => "a range such as '[0, 3]'".into(),
            Self::Text | Self::GlobalName => "a string".into(),
            Self::Words(words) => format!("'{}'", words.join("' or '")),
            Self::AnyWord => "a word".into(),
            Self::Entry(keys) => format!("the number of a '{}' entry", keys[0]),
            Self::Field(name, _) => format!("'{name}:'"),
            Self::Either(schemas) => describe(schemas),
            Self::Only(_, schema) => schema.describe(),
            Self::Record(..)
            | Self::Closed(..)
            | Self::Cycle(_)
            | Self::List(_)
            | Self::MaybeEmpty(..) => "a list in parentheses".into(),
        }
    }
}

fn describe(schemas: &[Schema]) -> String {
    if schemas.is_empty() {
        "')'".into()
    } else {
        schemas.iter().map(Schema::describe).join(" or ")
    }
}

impl SchemaChecker<'_> {
    fn fail(&self, span: Span, message: impl Display) -> Checked {
        self.checker.report(&SUMMARY_ENTRY, span, message).stop()
    }

    /// Checks `element` against the first of `schemas` that it is intended as.
    fn check_choice(&self, element: &SummaryElement, schemas: &[Schema]) -> Checked {
        if let Some(schema) = schemas.iter().find(|schema| schema.selects(element)) {
            return self.check_element(element, schema);
        }
        let (word, span) = match &element.value {
            SummaryValue::Field { key: word, .. } | SummaryValue::Word(word) => {
                (Some(word), Span { end: element.span.start + word.len() as u32, ..element.span })
            }
            _ => (None, element.span),
        };
        let message = format_args!("expected {}", describe(schemas));
        let report = self.checker.report(&SUMMARY_ENTRY, span, message);
        report.may_be_newer(NewerFeature::Vocabulary);
        let choices = flatten_choices(schemas).into_iter();
        let candidates = choices.flat_map(|schema| match (schema, &element.value) {
            (Schema::Field(key, _), SummaryValue::Field { .. }) => slice::from_ref(key),
            (Schema::Words(words), SummaryValue::Word(_)) => words,
            _ => &[],
        });
        if let Some(suggestion) = word.and_then(|word| nearest(word, candidates)) {
            report.change_to(span, suggestion);
        }
        report.stop()
    }

    fn check_element(&self, element: &SummaryElement, schema: &Schema) -> Checked {
        let (view, span) = (self.checker.view, element.span);
        match (schema, &element.value) {
            (Schema::U32, SummaryValue::Unsigned(integer)) if integer.bits() > 32 => {
                self.fail(span, "this number does not fit in 32 bits")
            }
            (Schema::Guid, value) if value.is_zero() => self.fail(span, "a 'guid' cannot be 0"),
            (Schema::GlobalName, SummaryValue::String(string)) => {
                let name = Name::Text((*string.bytes()).into());
                match view.global(&name) {
                    _ if self.checker.is_fragment() => Ok(()),
                    Some(global) if view.precedes(global.span, span) => Ok(()),
                    Some(_) => {
                        self.fail(span, format_args!("'@{name}' must come before its summary"))
                    }
                    None => self.fail(span, format_args!("there is no global '@{name}'")),
                }
            }
            (Schema::Entry(keys), SummaryValue::Reference { number, .. }) => {
                self.check_reference(*number, schema, keys)
            }
            (Schema::Field(key, Schema::Only(feature, _)), _) if !view.version().has(*feature) => {
                accept_or_downgrade(self.checker, *feature, &SUMMARY_ENTRY, span, |report| {
                    let title = format_args!("Remove '{key}'");
                    report.fix(Safety::Safe, title, |editor| editor.delete_element(span));
                });
                Ok(())
            }
            (Schema::Field(_, schema), SummaryValue::Field { value, .. }) => {
                self.check_choice(value, slice::from_ref(schema))
            }
            (Schema::Either(schemas), _) => self.check_choice(element, schemas),
            (Schema::Only(feature, inner), _) => {
                require(self.checker, *feature, &SUMMARY_ENTRY, span)?;
                self.check_element(element, inner)
            }
            (_, SummaryValue::List(value)) => self.check_list(Spanned { value, span }, schema),
            _ => Ok(()),
        }
    }

    fn check_list(&self, list: Spanned<&[SummaryElement]>, schema: &Schema) -> Checked {
        match schema {
            Schema::Record(required, optional) => self.check_elements(list, *required, optional),
            Schema::Closed(required, last) => {
                let has_last = list.len() > required.len();
                self.check_elements(list, required.iter().chain(has_last.then_some(*last)), &[])
            }
            Schema::Cycle(schemas) => {
                let count = list.len().max(1).next_multiple_of(schemas.len());
                self.check_elements(list, schemas.iter().cycle().take(count), &[])
            }
            Schema::List(schemas) if list.is_empty() => {
                self.fail(list.span, format_args!("expected {} in this list", describe(schemas)))
            }
            Schema::MaybeEmpty(feature, _) if list.is_empty() => {
                require(self.checker, *feature, &SUMMARY_ENTRY, list.span)
            }
            Schema::List(schemas) | Schema::MaybeEmpty(_, schemas) => {
                self.check_elements(list, &[], schemas)
            }
            _ => Ok(()),
        }
    }

    fn check_elements<'s>(
        &self,
        list: Spanned<&[SummaryElement]>,
        required: impl IntoIterator<Item = &'s Schema>,
        optional: &[Schema],
    ) -> Checked {
        let mut elements = list.iter();
        for schema in required {
            let Some(element) = elements.next() else {
                let close = Span { start: list.span.end - 1, ..list.span };
                return self
                    .fail(close, format_args!("expected {} before this", schema.describe()));
            };
            self.check_choice(element, slice::from_ref(schema))?;
        }
        elements.try_for_each(|element| self.check_choice(element, optional))?;
        let find_field = |key| list.iter().rev().find_map(|element| element.as_field(key));
        match (find_field("relbf"), find_field("hotness")) {
            (Some(frequency), Some(hotness))
                if !frequency.is_zero() && !hotness.is_word("unknown") =>
            {
                let feature = Feature::SummaryHotnessWithFrequency;
                require(self.checker, feature, &SUMMARY_ENTRY, frequency.span)
            }
            _ => Ok(()),
        }
    }

    /// The name rules report an undefined entry.
    fn check_reference(&self, number: Spanned<u32>, schema: &Schema, keys: &[&str]) -> Checked {
        let (view, span) = (self.checker.view, number.span);
        let mut targets = view.definitions(Symbol::Summary(number.value)).peekable();
        if targets.peek().is_none() {
            return Ok(());
        }
        let is_valid_target = |target: &&Entity| match &target.kind {
            EntityKind::Summary(_, Some(field)) if !target.is_broken => {
                keys.iter().any(|key| field.as_field(key).is_some())
            }
            _ => true,
        };
        match targets.rfind(is_valid_target) {
            None => self.fail(span, format_args!("expected {}", schema.describe())),
            Some(target) if keys.contains(&"typeid") && view.precedes(target.span, span) => {
                self.fail(span, "a 'typeid' entry must come after the entries that refer to it")
            }
            Some(_) => Ok(()),
        }
    }
}
