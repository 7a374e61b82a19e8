//! Resolves each use of a variable to the definition that reaches it.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::pattern::{Variable, measure_name};
use super::{Checks, DirectiveKind, Invocation};
use crate::limits::MAX_LOCATED_WORDS;
use crate::script::{Keyword, KeywordLine};

/// In how many `DEFINE` lines a `-D` option is searched for.
const MAX_SEARCHED_LINES: usize = 64;

/// A definition of a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding<'a> {
    pub name: &'a [u8],
    pub is_numeric: bool,
    /// The name in a directive or in a `-D` option. `None` if a substitution assembles the option.
    pub range: Option<Range<usize>>,
}

/// The bindings by name, and by whether they are numeric.
pub type Scope<'a> = FxHashMap<(&'a [u8], bool), Binding<'a>>;

pub fn is_valid_variable_name(name: &str) -> bool {
    !name.is_empty() && measure_name(name.as_bytes()) == name.len()
}

impl<'a> Checks<'a> {
    /// Calls `visit` with each use of a variable that `invocation` evaluates, the index of its
    /// directive, its binding if it has one, and the scope. `checked` are the indices of the
    /// directives. Returns the scope after the last one.
    pub fn resolve_uses(
        &self,
        invocation: &Invocation<'a>,
        checked: &[usize],
        mut visit: impl FnMut(&Variable, usize, Option<&Binding<'a>>, &Scope<'a>),
    ) -> Scope<'a> {
        let options =
            (0..invocation.definitions.len()).map(|index| self.bind_option(invocation, index));
        let mut scope: Scope = options.map(|it| ((it.name, it.is_numeric), it)).collect();
        // Global variables are few, so this is cheaper than filtering `scope` at each label.
        let mut local_keys = Vec::from_iter(scope.keys().copied());
        let mut evaluate = |index: usize, scope: &mut Scope<'a>, local_keys: &mut Vec<_>| {
            let pattern = self.get_pattern(index);
            let mut shadowed = Vec::new();
            for variable in &pattern.variables {
                let key @ (name, is_numeric) =
                    (self.slice(&variable.range), pattern.is_numeric(variable));
                if !variable.is_definition {
                    visit(variable, index, scope.get(&key), scope);
                    continue;
                }
                let range = Some(variable.range.clone());
                let previous = scope.insert(key, Binding { name, is_numeric, range });
                match self.directives[index].kind {
                    DirectiveKind::Not => shadowed.push((key, previous)),
                    _ => local_keys.extend(previous.is_none().then_some(key)),
                }
            }
            // A `-NOT` directive passes only if it captures nothing.
            for (key, previous) in shadowed.into_iter().rev() {
                scope.remove(&key);
                scope.extend(previous.map(|binding| (key, binding)));
            }
        };
        // FileCheck evaluates a `-NOT` directive after the match that ends its search range.
        let mut deferred = Vec::new();
        for &index in checked {
            let kind = self.directives[index].kind;
            if kind == DirectiveKind::Not {
                deferred.push(index);
                continue;
            }
            evaluate(index, &mut scope, &mut local_keys);
            if kind != DirectiveKind::Dag {
                deferred.drain(..).for_each(|index| evaluate(index, &mut scope, &mut local_keys));
            }
            if kind == DirectiveKind::Label && invocation.has_variable_scopes {
                for key in local_keys.drain(..).filter(|(name, _)| !name.starts_with(b"$")) {
                    scope.remove(&key);
                }
            }
        }
        deferred.into_iter().for_each(|index| evaluate(index, &mut scope, &mut local_keys));
        scope
    }

    /// `index` is that of a `-D` option.
    fn bind_option(&self, invocation: &Invocation<'a>, index: usize) -> Binding<'a> {
        let head = invocation.definitions[index].split('=').next().unwrap_or_default();
        let name = head.rsplit(['#', ',']).next().unwrap_or_default().trim();
        let locate = |range: Range<usize>| {
            (index < MAX_LOCATED_WORDS).then_some(())?;
            let needle = format!("{head}=");
            let lines = self.slice(&range);
            let is_option = |&index: &usize| {
                lines[..index].trim_end_with(|it| "\"' ".contains(it)).ends_with(b"-D")
            };
            let start =
                range.start + lines.find_iter(&needle).find(is_option)? + head.rfind(name)?;
            Some(start..start + name.len())
        };
        let is_definition = |line: &&KeywordLine| {
            line.keyword != Keyword::Run && line.start < invocation.command.range.start
        };
        let mut definitions =
            self.script.lines.iter().rev().filter(is_definition).take(MAX_SEARCHED_LINES);
        let range = locate(invocation.command.range.clone())
            .or_else(|| definitions.find_map(|line| locate(line.range())));
        Binding { name: name.as_bytes(), is_numeric: head.starts_with('#'), range }
    }
}
