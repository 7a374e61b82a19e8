//! Target triples, and the data layout that `opt` and `llc` infer from one.

use itertools::Itertools;
use llvet_ir::Version;

use crate::Target;
use crate::table::{find_lines, lines_from, parse_versions, split_columns};

/// Columns: name, target, key in `LAYOUTS`, and the features that the name implies.
static ARCHITECTURES: &str = include_str!("../data/architectures.tsv");
/// Columns: [`Component`], and its names in any version.
static COMPONENTS: &str = include_str!("../data/components.tsv");
/// Columns: key, systems, environments, versions and layout. The first matching row applies. A key
/// with a vendor, such as `spirv64-intel`, takes precedence.
static LAYOUTS: &str = include_str!("../data/layouts.tsv");

/// No name in `ARCHITECTURES` is longer.
const MAX_ARCHITECTURE_LENGTH: usize = 32;

/// Architectures that start with one of these may end in a version or a variant.
const VERSIONED_ARCHITECTURES: &[&str] = &["amdgpu", "armv", "dxil", "kalimba", "spirv"];

const DARWIN_SYSTEMS: &str = "bridgeos darwin driverkit ios macos tvos visionos watchos xros";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Architecture {
    /// The name in the table, which may lack the version or variant in the triple.
    pub name: &'static str,
    /// `None` if the tables have no back end for it.
    pub target: Option<Target>,
    pub(crate) features: &'static str,
    layout_key: &'static str,
}

impl Architecture {
    pub fn list() -> impl Iterator<Item = Self> {
        ARCHITECTURES.lines().map(Self::parse_row)
    }

    fn parse_row(line: &'static str) -> Self {
        let [name, target, layout_key, features] = split_columns(line);
        Self { name, target: target.parse().ok(), features, layout_key }
    }

    fn find_exact(name: &str) -> Option<Self> {
        let line = lines_from(ARCHITECTURES, name.as_bytes()).next()?;
        Some(Self::parse_row(line)).filter(|row| row.name == name)
    }

    /// The row with the longest prefix of `name`, if its architecture has variants.
    fn find_variant(name: &str) -> Option<Self> {
        let prefix = VERSIONED_ARCHITECTURES.iter().find(|it| name.starts_with(**it))?;
        let mut lengths = (prefix.len()..=name.len().min(MAX_ARCHITECTURE_LENGTH)).rev();
        lengths.find_map(|length| Self::find_exact(name.get(..length)?))
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::find_exact(name).or_else(|| {
            let name = name.replacen("thumb", "arm", 1);
            if !(name.starts_with("arm") && name.contains("eb")) {
                return Self::find_variant(&name);
            }
            let little_endian = Self::find_variant(&name.replacen("eb", "", 1))?;
            Some(Self { layout_key: Self::find_exact("armeb")?.layout_key, ..little_endian })
        })
    }
}

/// A component of a triple after the architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
pub enum Component {
    #[strum(serialize = "vendor")]
    Vendor,
    #[strum(serialize = "operating system")]
    System,
    #[strum(serialize = "environment")]
    Environment,
    #[strum(serialize = "object format")]
    Format,
}

impl Component {
    pub fn list_names(self) -> impl Iterator<Item = &'static str> {
        find_lines(COMPONENTS, format!("{self}\t")).flat_map(|names| names.split(' '))
    }

    /// The name that LLVM recognizes in `text`, such as `macosx` in `macosx14.0`.
    pub fn find_name(self, text: &str) -> Option<&'static str> {
        let matches = |name: &&str| match self {
            Self::Vendor => text == *name,
            Self::System | Self::Environment => text.starts_with(name),
            Self::Format => text.ends_with(name),
        };
        self.list_names().filter(matches).max_by_key(|name| name.len())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triple<'a> {
    /// `None` if LLVM does not know it.
    pub architecture: Option<Architecture>,
    vendor: &'a str,
    system: &'a str,
    /// With the object format, if there is one.
    environment: &'a str,
}

impl<'a> Triple<'a> {
    /// Takes the components by position, as `opt` and `llc` do for a module's triple.
    pub fn parse(text: &'a str) -> Self {
        let mut components = text.splitn(4, '-');
        let [architecture, vendor, system, environment] =
            [(); 4].map(|()| components.next().unwrap_or_default());
        // LLVM derives this ABI from an architecture that is the only component.
        let is_n32 = text == architecture && architecture.starts_with("mipsn32");
        let environment = if is_n32 { "gnuabin32" } else { environment };
        Self { architecture: Architecture::find(architecture), vendor, system, environment }
    }

    /// Recognizes the components in any position, as clang and `-mtriple` do.
    pub fn parse_normalized(text: &'a str) -> Self {
        let find_last = |kinds: &[Component]| {
            let is_known = |word: &&str| kinds.iter().any(|kind| kind.find_name(word).is_some());
            text.split('-').skip(1).filter(is_known).last().unwrap_or_default()
        };
        let system = match text.contains("-mingw") || text.contains("-cygwin") {
            true => "windows",
            false => find_last(&[Component::System]),
        };
        let environment = find_last(&[Component::Environment, Component::Format]);
        Self { system, environment, ..Self::parse(text) }
    }

    pub fn target(&self) -> Option<Target> {
        self.architecture?.target
    }

    /// Whether `llc` writes Mach-O objects for it.
    pub fn is_mach_o(&self) -> bool {
        use Target::{AArch64, Arm, X86};
        match Component::Format.find_name(self.environment) {
            Some(format) => format == "macho",
            None => {
                matches!(self.target(), Some(AArch64 | Arm | X86))
                    && DARWIN_SYSTEMS.split(' ').any(|name| self.system.starts_with(name))
            }
        }
    }

    /// The data layout that `version` uses; `None` if its probed build has none for the triple.
    pub fn find_data_layout(&self, version: Version) -> Option<&'static str> {
        let system = Component::System.find_name(self.system);
        let environment = (Component::Format.find_name(self.environment))
            .or_else(|| Component::Environment.find_name(self.environment));
        let matches =
            |list: &str, name| list == "*" || list.split(' ').any(|other| Some(other) == name);
        let key = self.architecture?.layout_key;
        let rows = find_lines(LAYOUTS, format!("{key}-{}\t", self.vendor));
        let rows = rows.chain(find_lines(LAYOUTS, format!("{key}\t")));
        let [.., layout] =
            rows.map(split_columns).find(|[systems, environments, versions, _]| {
                matches(systems, system)
                    && matches(environments, environment)
                    && parse_versions(versions).contains(&version)
            })?;
        Some(layout).filter(|layout| !layout.is_empty())
    }

    /// The CPU that `llc` uses for a function without one.
    pub(crate) fn get_default_cpu(&self) -> &'static str {
        let name = self.architecture.map_or("", |architecture| architecture.name);
        match self.target() {
            Some(Target::AArch64) if name == "arm64e" => "apple-a12",
            Some(Target::Arm) if name == "armv7s" => "swift",
            Some(Target::Arm) if name == "armv7k" => "cortex-a7",
            Some(Target::Hexagon) => "hexagonv68",
            Some(Target::LoongArch) if name == "loongarch64" => "generic-la64",
            Some(Target::Nvptx) => "sm_75",
            Some(Target::PowerPc) if name.ends_with("64le") => "ppc64le",
            Some(Target::PowerPc) if self.system.starts_with("aix") => "pwr7",
            Some(Target::PowerPc) if name.ends_with("64") => "ppc64",
            _ => "generic",
        }
    }
}

/// The layout that `opt` and `llc` give a module that has none; empty for an unknown architecture.
/// If the probed build of `version` lacks the back end, it is that of the nearest version.
pub fn infer_data_layout(triple: &str, version: Version) -> &'static str {
    let triple = Triple::parse(triple);
    let versions = Version::all().sorted_by_key(|it| it.number().abs_diff(version.number()));
    versions.into_iter().find_map(|it| triple.find_data_layout(it)).unwrap_or_default()
}
