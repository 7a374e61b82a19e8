//! The LLVM version that a file is checked against, and why.

mod producer;
mod search;

use std::ops::Range;

use llvet_db::Module;
use llvet_ir::Version;
use llvet_verify::Settings;

pub use producer::Producer;
pub(super) use search::SearchState;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DetectedVersion {
    pub llvm: Version,
    pub source: VersionSource,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum VersionSource {
    /// A flag, `llvet.toml` or the editor's settings.
    Explicit,
    /// The major version of the enclosing LLVM checkout.
    Checkout(u32),
    /// A lower bound: `DetectedVersion::llvm` is newer if the file's syntax requires that.
    Producer(Producer),
    #[default]
    Default,
}

impl DetectedVersion {
    /// The version of a file that names no producer.
    pub fn from_settings(settings: &Settings) -> Self {
        match settings.checkout_version {
            _ if !settings.is_version_implicit => {
                Self { llvm: settings.version, source: VersionSource::Explicit }
            }
            Some(major) => {
                Self { llvm: clamp_to_supported(major), source: VersionSource::Checkout(major) }
            }
            None => Self { llvm: settings.version, source: VersionSource::Default },
        }
    }

    /// The version before the file's syntax is considered. With it come the index in `modules` and
    /// the range of the producer string, if that decided it.
    pub(super) fn find_lower_bound<'a>(
        settings: &Settings,
        modules: impl Iterator<Item = &'a Module>,
    ) -> (Self, Option<(usize, Range<usize>)>) {
        let fallback = Self::from_settings(settings);
        if fallback.source != VersionSource::Default {
            return (fallback, None);
        }
        let producers = modules.enumerate().flat_map(|(index, module)| {
            producer::find_producers(module).into_iter().map(move |it| (it, index, module))
        });
        // `min_by_key` returns the first of equal elements.
        let newest = producers.min_by_key(|((it, _), ..)| std::cmp::Reverse(it.llvm_major));
        let Some(((producer, range), index, module)) = newest else { return (fallback, None) };
        // Producers before LLVM 15 wrote typed pointers, so an unknown tool has rewritten the file.
        if producer.llvm_major < Version::OLDEST.number().into() && module.uses_opaque_pointers() {
            return (fallback, None);
        }
        let llvm = clamp_to_supported(producer.llvm_major);
        (Self { llvm, source: VersionSource::Producer(producer) }, Some((index, range)))
    }

    fn detected_major(&self) -> Option<u32> {
        match &self.source {
            VersionSource::Checkout(major) => Some(*major),
            VersionSource::Producer(producer) => Some(producer.llvm_major),
            VersionSource::Explicit | VersionSource::Default => None,
        }
    }

    /// The detected major version, if it is newer than [`Version::LATEST`].
    pub fn newer_major(&self) -> Option<u32> {
        self.detected_major().filter(|&major| major > Version::LATEST.number().into())
    }

    /// Whether the file's syntax requires a newer version than its producer's.
    pub fn is_raised(&self) -> bool {
        self.detected_major().is_some_and(|major| clamp_to_supported(major) < self.llvm)
    }

    /// `settings` with this version.
    pub(super) fn apply_to(&self, settings: &Settings) -> Settings {
        Settings { version: self.llvm, newer_version: self.newer_major(), ..settings.clone() }
    }

    /// A phrase that can follow "LLVM 19: ".
    pub fn format_reason(&self) -> String {
        let origin = match &self.source {
            VersionSource::Explicit => return "selected explicitly".into(),
            VersionSource::Default => return "the default".into(),
            VersionSource::Checkout(major) => format!("the enclosing checkout is LLVM {major}"),
            VersionSource::Producer(producer) => format!("the producer is {}", producer.name),
        };
        match self.detected_major() {
            _ if self.is_raised() => format!("{origin}, but the file uses newer syntax"),
            _ if self.newer_major().is_some() => format!("{origin}, newer than llvet knows"),
            Some(major) if major < self.llvm.number().into() => {
                format!("{origin}, older than llvet supports")
            }
            _ => origin,
        }
    }
}

impl VersionSource {
    /// The name of the variant, as in the protocol.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Explicit => "explicit",
            Self::Checkout(_) => "checkout",
            Self::Producer(_) => "producer",
            Self::Default => "default",
        }
    }
}

fn clamp_to_supported(major: u32) -> Version {
    Version::all().find(|version| major <= version.number().into()).unwrap_or(Version::LATEST)
}
