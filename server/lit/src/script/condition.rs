//! Boolean expressions over lit's features, and the `%if` substitution.

use itertools::Itertools;

use crate::limits::{MAX_COMBINED_FEATURES, MAX_NESTING_DEPTH};

const INVALID_CONDITION: &str = "expected features joined by '&&', '||', '!' and parentheses";

/// Evaluates `expression` in three-valued logic, where `None` is unknown. `has_feature` gets each
/// feature, which may contain a regular expression in `{{` and `}}`.
pub fn evaluate_condition(
    expression: &str,
    has_feature: impl FnMut(&str) -> Option<bool>,
) -> Result<Option<bool>, &'static str> {
    let mut parser = Parser { rest: expression, has_feature };
    let value = parser.parse_disjunction(0)?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(INVALID_CONDITION) }
}

struct Parser<'a, F> {
    rest: &'a str,
    has_feature: F,
}

impl<F: FnMut(&str) -> Option<bool>> Parser<'_, F> {
    fn consume(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn parse_disjunction(&mut self, depth: usize) -> Result<Option<bool>, &'static str> {
        /// `dominant` is the operand that decides the result alone.
        fn combine(left: Option<bool>, right: Option<bool>, dominant: bool) -> Option<bool> {
            if [left, right].contains(&Some(dominant)) { Some(dominant) } else { left.and(right) }
        }
        let mut disjunction = Some(false);
        loop {
            let mut conjunction = self.parse_operand(depth)?;
            while self.consume("&&") {
                conjunction = combine(conjunction, self.parse_operand(depth)?, false);
            }
            disjunction = combine(disjunction, conjunction, true);
            if !self.consume("||") {
                return Ok(disjunction);
            }
        }
    }

    fn parse_operand(&mut self, depth: usize) -> Result<Option<bool>, &'static str> {
        if depth > MAX_NESTING_DEPTH {
            return Err(INVALID_CONDITION);
        } else if self.consume("!") {
            return Ok(self.parse_operand(depth + 1)?.map(|value| !value));
        } else if self.consume("(") {
            let value = self.parse_disjunction(depth + 1)?;
            return if self.consume(")") { Ok(value) } else { Err(INVALID_CONDITION) };
        }
        let start = self.rest;
        loop {
            let is_name = |it: char| it.is_ascii_alphanumeric() || "-+=._".contains(it);
            self.rest = self.rest.trim_start_matches(is_name);
            match self.rest.strip_prefix("{{").and_then(|rest| rest.split_once("}}")) {
                Some((_, rest)) => self.rest = rest,
                None => break,
            }
        }
        match &start[..start.len() - self.rest.len()] {
            "" => Err(INVALID_CONDITION),
            "true" => Ok(Some(true)),
            feature => Ok((self.has_feature)(feature)),
        }
    }
}

/// Replaces each `%if condition %{ … %} %else %{ … %}` in `command` by the selected branch.
pub fn expand_conditionals(
    command: &str,
    mut has_feature: impl FnMut(&str) -> bool,
) -> Result<String, &'static str> {
    let (mut output, mut rest) = (String::new(), command);
    // For each open branch: whether it is selected, and the length of the output before it.
    let mut branches: Vec<(bool, usize)> = Vec::new();
    while let Some(start) = rest.find('%') {
        output += &rest[..start];
        rest = &rest[start..];
        if let Some(after) = rest.strip_prefix("%if ") {
            let condition;
            (condition, rest) = after.split_once("%{").ok_or("expected '%{' after '%if'")?;
            let value = evaluate_condition(condition, |feature| Some(has_feature(feature)))?;
            branches.push((value == Some(true), output.len()));
        } else if let Some(after) = rest.strip_prefix("%}")
            && let Some((is_selected, length)) = branches.pop()
        {
            rest = after;
            if !is_selected {
                output.truncate(length);
            }
            if let Some(after) = rest.trim_start().strip_prefix("%else") {
                rest =
                    after.trim_start().strip_prefix("%{").ok_or("expected '%{' after '%else'")?;
                branches.push((!is_selected, output.len()));
            }
        } else {
            let literal;
            (literal, rest) = rest.split_at(if rest.starts_with("%%") { 2 } else { 1 });
            output += literal;
        }
    }
    if branches.is_empty() { Ok(output + rest) } else { Err("expected '%}' to close '%if'") }
}

/// The distinct expansions of `command`, for the combinations of the features that it tests.
pub(super) fn list_variants(command: &str) -> Result<Vec<String>, &'static str> {
    let mut features: Vec<String> = Vec::new();
    let mut variants = vec![expand_conditionals(command, |feature| {
        if features.len() < MAX_COMBINED_FEATURES && !features.iter().any(|it| it == feature) {
            features.push(feature.to_owned());
        }
        true
    })?];
    for disabled in 1..1_usize << features.len() {
        variants.push(expand_conditionals(command, |feature| {
            let index = features.iter().position(|it| it == feature).unwrap_or_default();
            disabled >> index & 1 == 0
        })?);
    }
    Ok(variants.into_iter().dedup().collect())
}
