//! Finds intrinsics by name, among the built-in rows of a version and a project's custom rows.

use itertools::Itertools;
use llvet_db::View;
use llvet_ir::{CustomIntrinsics, Type, Version};

use crate::Intrinsic;
use crate::legacy::{self, Upgrade};
use crate::table::{rows_named, rows_starting_with};

/// The intrinsics that are in effect. A [`View`] converts into the table of its module, and a
/// [`Version`] into the built-in table of that version.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    version: Version,
    custom_rows: &'a [&'static str],
}

impl From<Version> for Table<'_> {
    fn from(version: Version) -> Self {
        Self { version, custom_rows: &[] }
    }
}

impl<'a> From<&View<'a>> for Table<'a> {
    fn from(view: &View<'a>) -> Self {
        Self::new(view.version(), view.module().custom_intrinsics())
    }
}

impl<'a> Table<'a> {
    pub fn new(version: Version, custom: &'a CustomIntrinsics) -> Self {
        Self { version, custom_rows: custom.rows() }
    }

    pub fn version(self) -> Version {
        self.version
    }

    /// The custom intrinsics whose name starts with `prefix`, in the order of their names.
    pub fn list_custom(self, prefix: &[u8]) -> impl Iterator<Item = Intrinsic> {
        let start = self.custom_rows.partition_point(|row| row.as_bytes() < prefix);
        (self.custom_rows[start..].iter().copied())
            .filter_map(Intrinsic::read)
            .take_while(move |row| row.name().as_bytes().starts_with(prefix))
            .filter(move |row| row.versions().contains(&self.version))
    }

    /// Like [`legacy::upgrade`], unless a custom row makes `name` and `function` a current form.
    pub fn find_upgrade(self, name: &[u8], function: &Type) -> Option<Upgrade> {
        let is_current = |intrinsic: Intrinsic| {
            intrinsic.has_custom_signature(self.version)
                && intrinsic.signature().matches(function).is_some()
        };
        legacy::upgrade(name, function, self.version)
            .filter(|_| !Intrinsic::lookup(name, self).is_some_and(is_current))
    }
}

impl Intrinsic {
    /// The intrinsic that LLVM resolves a function called `name` to.
    ///
    /// LLVM consumes the dotted components while any intrinsic's name still starts with them, and
    /// does not backtrack: `llvm.smul.fix.x` is `llvm.smul.fix`, but `llvm.smul.fix.s` resolves to
    /// nothing, because it is a prefix of `llvm.smul.fix.sat`.
    pub fn lookup<'a>(name: &[u8], table: impl Into<Table<'a>>) -> Option<Self> {
        if !name.starts_with(b"llvm.") {
            return None;
        }
        let table = table.into();
        let segment_ends = memchr::memchr_iter(b'.', name).skip(1).chain([name.len()]);
        let deepest = segment_ends
            .map_while(|end| Some((end, Self::starting_with(&name[..end], table).next()?)));
        let (end, intrinsic) = deepest.last()?;
        (intrinsic.name().len() == end && (end == name.len() || intrinsic.is_overloaded()))
            .then_some(intrinsic)
    }

    /// Looks `name` up in `table` or, failing that, in the newest version that has it.
    pub fn lookup_in_any_version<'a>(name: &[u8], table: impl Into<Table<'a>>) -> Option<Self> {
        std::iter::once(table.into())
            .chain(Version::all().rev().map(Table::from))
            .find_map(|table| Self::lookup(name, table))
    }

    /// Every built-in intrinsic of a version, in the order of their names.
    pub fn all(version: Version) -> impl Iterator<Item = Self> {
        Self::starting_with(b"", version)
    }

    /// The intrinsics whose name starts with `prefix`, in the order of their names.
    pub fn starting_with<'a>(
        prefix: &[u8],
        table: impl Into<Table<'a>>,
    ) -> impl Iterator<Item = Self> {
        let table = table.into();
        let built_in =
            rows_starting_with(prefix).filter(move |row| row.versions().contains(&table.version));
        (table.list_custom(prefix))
            .merge_join_by(built_in, |custom, built_in| custom.name().cmp(built_in.name()))
            .map(|rows| rows.reduce(|custom, _| custom))
    }

    /// Whether this is a custom row that the built-in table of `version` lacks or has with other
    /// types. Nothing that llvet knows about the built-in intrinsic of that name then applies.
    pub fn has_custom_signature(self, version: Version) -> bool {
        let is_equal = |built_in: Self| {
            built_in.versions().contains(&version) && built_in.signature() == self.signature()
        };
        self.is_custom() && !rows_named(self.name()).any(is_equal)
    }
}
