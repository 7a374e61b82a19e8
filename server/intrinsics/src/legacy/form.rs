//! A row of the tables of legacy forms.

use llvet_ir::{Type, Version};

use super::{Change, Step};

/// The declared signature, which distinguishes an old form from the current one of the same name.
pub struct Old<'a> {
    pub result: &'a Type,
    pub parameters: &'a [Type],
}

impl Old<'_> {
    pub fn takes(&self, count: usize) -> bool {
        self.parameters.len() == count
    }

    /// `void` if `position` is out of range.
    pub fn parameter(&self, position: usize) -> &Type {
        self.parameters.get(position).unwrap_or(&Type::VOID)
    }

    /// Counted from 1, which is the last.
    pub fn parameter_from_end(&self, position: usize) -> &Type {
        self.parameter(self.parameters.len().wrapping_sub(position))
    }
}

pub fn is_bfloat(ty: &Type) -> bool {
    ty.scalar() == Type::BFLOAT
}

#[derive(Clone, Copy)]
pub struct Form {
    /// What all the names start with, after the namespace.
    stem: &'static str,
    /// The rest of each name, separated by spaces. A final `*` matches any ending.
    endings: &'static str,
    condition: fn(&Old) -> bool,
    pub since: Version,
    /// The last version that rewrites the form.
    pub last: Version,
    /// Without `llvm.` and suffix; `None` if the name is unchanged or has no replacement.
    pub successor: Option<&'static str>,
    /// `None` in a row that keeps current names out of a broader row after it.
    pub change: Option<Change>,
}

/// The names `stem` + each of `endings`, in the versions from `since` on.
pub const fn form(since: u8, stem: &'static str, endings: &'static str) -> Form {
    Form {
        stem,
        endings,
        condition: |_| true,
        since: Version::of(since),
        last: Version::LATEST,
        successor: None,
        change: None,
    }
}

impl Form {
    pub const fn when(self, condition: fn(&Old) -> bool) -> Self {
        Self { condition, ..self }
    }

    pub const fn until(self, last: u8) -> Self {
        Self { last: Version::of(last), ..self }
    }

    pub const fn becomes(self, successor: Option<&'static str>, change: Change) -> Self {
        Self { successor, change: Some(change), ..self }
    }

    pub const fn renamed(self, successor: &'static str) -> Self {
        self.calls(successor, &[])
    }

    pub const fn calls(self, successor: &'static str, steps: &'static [Step]) -> Self {
        self.becomes(Some(successor), Change::Call(steps))
    }

    pub const fn with_steps(self, steps: &'static [Step]) -> Self {
        self.becomes(None, Change::Call(steps))
    }

    pub const fn retyped(self) -> Self {
        self.becomes(None, Change::Retyped)
    }

    pub const fn retyped_as(self, successor: &'static str) -> Self {
        self.becomes(Some(successor), Change::Retyped)
    }

    pub const fn instructions(self, instructions: &'static [&'static str]) -> Self {
        self.becomes(None, Change::Instructions(instructions))
    }

    pub const fn expanded(self, replacement: &'static str) -> Self {
        self.becomes(None, Change::Expanded(replacement))
    }

    pub fn matches(&self, name: &[u8], old: &Old, version: Version) -> bool {
        self.applies_to(version) && self.has_name(name) && (self.condition)(old)
    }

    pub fn applies_to(&self, version: Version) -> bool {
        (self.since..=self.last).contains(&version)
    }

    /// Each name without its suffix.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let names = self.endings.split(' ').map(|ending| [self.stem, ending].concat());
        names.map(|name| name.trim_end_matches(['*', '.']).to_owned())
    }

    pub fn has_name(&self, name: &[u8]) -> bool {
        matches_name(self.stem, self.endings, name)
    }
}

/// Whether `name` is `stem` followed by one of `endings`, which are separated by spaces. A final
/// `*` matches any ending.
pub fn matches_name(stem: &str, endings: &str, name: &[u8]) -> bool {
    let Some(rest) = name.strip_prefix(stem.as_bytes()) else { return false };
    endings.split(' ').any(|ending| match ending.strip_suffix('*') {
        Some(start) => rest.starts_with(start.as_bytes()),
        None => rest == ending.as_bytes(),
    })
}
