//! The cores, and how users name them.

use std::fmt;

use iced_x86::Instruction;

use crate::form::Form;
use crate::table::{self, Tables};
use crate::{Cost, PortSet, Unsupported, evaluate};

/// One microarchitecture.
#[derive(Debug)]
pub struct Core {
    /// The short name that commands, links and reports use: `rkl`.
    pub id: &'static str,
    /// The name for people: `Rocket Lake`.
    pub name: &'static str,
    /// Who makes it.
    pub vendor: Vendor,
    /// Which line of designs it belongs to.
    pub kind: CoreKind,
    /// The year of its first products.
    pub year: u16,
    /// The best-known products, in a few words.
    pub products: &'static str,
    /// Other names that [`Core::find`] accepts.
    pub aliases: &'static [&'static str],
    /// The names of its execution ports, in the order of [`PortSet`](crate::PortSet)'s bits.
    pub ports: &'static [&'static str],
    /// The processors that have this core.
    pub cpuid: &'static [Cpuid],
    /// Its widths, queues and policies.
    pub pipeline: cyclescope_sim::Pipeline,
    /// Its rules of fusion, renaming and bypassing.
    pub quirks: crate::Quirks,
    /// Its ways from a store to a load.
    pub forwarding: crate::Forwarding,
    /// What its loads take if they miss the first-level cache.
    pub caches: crate::Caches,
    pub(crate) tables: Tables,
}

/// The maker of a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    /// Intel.
    Intel,
    /// AMD.
    Amd,
}

impl Vendor {
    /// The vendor's name as people write it.
    pub fn name(self) -> &'static str {
        match self {
            Vendor::Intel => "Intel",
            Vendor::Amd => "AMD",
        }
    }
}

/// A line of designs. It decides how uops are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoreKind {
    /// Intel's P-cores, which count executed uops.
    Performance,
    /// Intel's E-cores, which count retired operations.
    Efficiency,
    /// AMD's Zen, which counts retired macro-ops.
    Zen,
}

/// A range of processors, as `cpuid` identifies them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cpuid {
    /// The family, extended family included.
    pub family: u16,
    /// The models, extended model included.
    pub models: std::ops::RangeInclusive<u8>,
    /// The steppings.
    pub steppings: std::ops::RangeInclusive<u8>,
}

/// Every core: Intel's, then AMD's, oldest first.
pub fn cores() -> &'static [Core] {
    &table::CORES
}

impl Core {
    /// The id of the core that is used when none is named.
    pub const DEFAULT_ID: &'static str = "rkl";

    /// The core with this id, name or alias. Case and punctuation do not matter.
    pub fn find(name: &str) -> Result<&'static Core, UnknownCore> {
        let wanted: String = simplified(name).collect();
        if let Some(core) = cores().iter().find(|core| core.names().any(|name| simplified(name).eq(wanted.chars()))) {
            return Ok(core);
        }
        let tolerance = wanted.len().div_ceil(4).min(3);
        let suggestion = (cores().iter().flat_map(Core::names))
            .map(|name| (name, simplified(name).collect::<String>()))
            .filter(|(_, known)| known.len().abs_diff(wanted.len()) <= tolerance)
            .map(|(name, known)| (name, strsim::osa_distance(&known, &wanted)))
            .filter(|&(_, distance)| distance <= tolerance)
            .min_by_key(|&(_, distance)| distance);
        Err(UnknownCore { name: name.into(), suggestion: suggestion.map(|(name, _)| name) })
    }

    /// The cores in a list of names with commas between, each once. `all` stands for every core, and an empty list for
    /// the default.
    pub fn find_all(list: &str) -> Result<Vec<&'static Core>, UnknownCore> {
        let mut found: Vec<&Core> = Vec::new();
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let named =
                if name.eq_ignore_ascii_case("all") { cores() } else { std::slice::from_ref(Core::find(name)?) };
            for core in named {
                if found.iter().all(|earlier| earlier.id != core.id) {
                    found.push(core);
                }
            }
        }
        if found.is_empty() {
            found.push(Core::find(Core::DEFAULT_ID)?);
        }
        Ok(found)
    }

    /// Every name that [`Core::find`] accepts for this core.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.id, self.name].into_iter().chain(self.aliases.iter().copied())
    }

    /// The core of the processor that `cpuid` describes. `efficiency` picks the E-core of a hybrid processor.
    pub fn from_cpuid(vendor: Vendor, family: u16, model: u8, stepping: u8, efficiency: bool) -> Option<&'static Core> {
        let matches =
            |id: &Cpuid| id.family == family && id.models.contains(&model) && id.steppings.contains(&stepping);
        let mut candidates = cores().iter().filter(|core| core.vendor == vendor && core.cpuid.iter().any(matches));
        // A processor with E-cores alone does not call them that.
        let only = candidates.clone().next().filter(|core| core.kind == CoreKind::Efficiency);
        only.or_else(|| candidates.find(|core| (core.kind == CoreKind::Efficiency) == efficiency))
    }

    /// What `instruction` costs on this core.
    pub fn cost(&self, instruction: &Instruction) -> Result<Cost, Unsupported> {
        self.cost_given(instruction, &self.tables.disabled_extensions)
    }

    /// As [`cost`](Self::cost), but also for extensions that the core has and its products switch off, as Alder Lake
    /// does AVX-512.
    pub fn cost_if_enabled(&self, instruction: &Instruction) -> Result<Cost, Unsupported> {
        self.cost_given(instruction, &[0; 4])
    }

    fn cost_given(&self, instruction: &Instruction, disabled: &[u64; 4]) -> Result<Cost, Unsupported> {
        match Form::of(instruction) {
            Some(form) if self.runs(form.family, instruction.code(), disabled) => {
                Ok(evaluate::cost(self, form, instruction))
            }
            form => Err(Unsupported::new(self, instruction.code(), form)),
        }
    }

    /// The ports of a set that the core's model file names, spelled as in [`Uops::name`](crate::Uops::name).
    pub fn port_set(&self, name: &str) -> Option<PortSet> {
        let index = table::PORT_SET_NAMES.iter().position(|&known| known == name)?;
        self.tables.port_sets.get(index).copied().filter(|ports| !ports.is_empty())
    }
}

fn simplified(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase())
}

/// A name that is no core's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownCore {
    /// The name as it was given.
    pub name: String,
    /// The closest name that exists, if one is close.
    pub suggestion: Option<&'static str>,
}

impl fmt::Display for UnknownCore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "unknown core `{}`", self.name)?;
        self.suggestion.map_or(Ok(()), |name| write!(f, "; did you mean `{name}`?"))
    }
}

impl std::error::Error for UnknownCore {}
