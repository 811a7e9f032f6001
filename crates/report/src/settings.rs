//! The code and its settings: what a [`Request`] and a [`Variant`] share.
//!
//! A new setting needs only this file: its field, its letter in a link, and, if it names a line, a statement in
//! [`Variant::move_anchors`]. The JSON, drafts, embeds and the editor follow from those.

use crate::link::LinkError;
use crate::link::fields::{Fields, number, numbers, pair};
use crate::{
    Anchor, CacheSetting, LineMap, MemoryLevel, Misprediction, Mode, Path, SlowLoad, Syntax, Taken, View, WhatIf,
};

/// Links hold shares and elements as whole millionths.
const MILLION: f64 = 1e6;

/// Gives both types the same fields. A nested struct would not be flat in JSON, since postcard cannot flatten.
macro_rules! shared_fields {
    ($($(#[$doc:meta])* pub $field:ident: $type:ty,)*) => {
        data! {
            /// One question to the analyser. Every field has a default, so `{"source": "...", "cpu": "rkl"}` is enough.
            #[derive(Default)]
            #[serde(default)]
            pub struct Request {
                $($(#[$doc])* pub $field: $type,)*
                /// Cores by id or name, separated by commas, or `all`. Empty for the default core.
                pub cpu: String,
                /// How iterations follow each other. By default a loop runs as a loop, and anything else inline.
                pub mode: Option<Mode>,
                /// The bytes of all arrays together. By default all data is in the first-level cache.
                pub working_set: Option<f64>,
                /// Figures of the user's own L3 and memory.
                pub caches: Vec<CacheSetting>,
                /// The optional parts of the report to compute.
                pub views: Vec<View>,
            }

            /// One version of the code, with its settings.
            #[derive(Default)]
            #[serde(default)]
            pub struct Variant {
                /// The title of its tab. Empty for a letter.
                pub name: String,
                $($(#[$doc])* pub $field: $type,)*
            }
        }

        impl From<Variant> for Request {
            fn from(variant: Variant) -> Self {
                Self { $($field: variant.$field,)* ..Self::default() }
            }
        }

        impl From<Request> for Variant {
            fn from(request: Request) -> Self {
                Self { $($field: request.$field,)* ..Self::default() }
            }
        }
    };
}

shared_fields! {
    /// Assembly, hex, or the output of a compiler, disassembler or profiler, as it was pasted.
    pub source: String,
    /// Reads every statement in this syntax, instead of recognising it.
    pub syntax: Option<Syntax>,
    /// The offset of the region from a 64-byte boundary. By default it follows from the input's addresses.
    pub align: Option<u8>,
    /// The name of a loop, function or marked region, or `all`. By default the likeliest hot spot.
    pub region: Option<String>,
    /// Where `region` is, as [`Path::anchor`](crate::Path::anchor) gave it. Loops are numbered, so an edit can pass
    /// the name to another; with this, the name says only whether a loop is meant.
    pub region_anchor: Option<[u32; 2]>,
    /// The first and last line of a region of one's own. It wins over `region`.
    pub lines: Option<[u32; 2]>,
    /// How often some branches are taken, and whether some calls are followed.
    pub taken: Vec<Taken>,
    /// The lines of branches and calls that go the other way than they did by default in release 0.1. Links, drafts
    /// and embeds of that release hold these; `taken` says the same without referring to a default.
    pub flipped: Vec<u32>,
    /// Whether the data is random, so that a branch on it is mispredicted whenever it goes its less likely way.
    pub random_data: bool,
    /// Values for the arguments of the region's function, which give the cost of a call: `rcx=1000, rsi=rdi+4`.
    pub given: String,
    /// The elements that one iteration handles. By default that is inferred.
    pub work: Option<f64>,
    /// The [`Output::name`](crate::Output::name) that the latency refers to. By default the last to complete.
    pub result: Option<String>,
    /// Departures from the real core and from ideal conditions. They apply to every figure of the report.
    pub what_if: WhatIf,
}

impl Variant {
    /// Analyses the region with this name, or the default one.
    pub fn pick_region(&mut self, name: Option<String>) {
        (self.region, self.region_anchor, self.lines) = (name, None, None);
    }

    /// Says how often a branch is taken, in percent, or leaves that to the default again.
    pub fn set_taken(&mut self, Anchor { line, nth }: Anchor, percent: Option<f64>) {
        self.taken.retain(|known| known.anchor() != Anchor { line, nth });
        self.taken.extend(percent.map(|percent| Taken { line, nth, percent }));
    }

    /// Sends a branch or call the other way than it goes on `path`, that of this variant's report. One that was sent
    /// its way before goes back to its default.
    pub fn reverse(&mut self, path: &Path, wanted: Anchor) {
        self.resolve_flips(path);
        let Some((anchor, taken)) = path.turns().find(|&(anchor, _)| wanted.covers(anchor)) else { return };
        let [now, other] = if taken { [100.0, 0.0] } else { [0.0, 100.0] };
        let was_sent = self.taken.iter().any(|known| known.anchor() == anchor && known.percent == now);
        self.set_taken(anchor, (!was_sent).then_some(other));
    }

    /// Replaces flips by the directions that they mean. `path` is that of this variant's report.
    pub fn resolve_flips(&mut self, path: &Path) {
        if !std::mem::take(&mut self.flipped).is_empty() {
            self.taken.clone_from(&path.directions);
            self.pick_region(path.anchor.map(|_| path.region.clone()));
            (self.region_anchor, self.lines) = (path.anchor, path.anchor.is_none().then_some(path.span));
        }
    }

    /// Renumbers every setting that names a line. Removes those whose place is gone, and returns what they were.
    pub fn move_anchors(&mut self, map: &dyn LineMap) -> Vec<String> {
        let mut removed = Vec::new();
        let mut follow = |what: &str, line: &mut u32, nth: u32| {
            let anchor = Anchor { line: *line, nth };
            let moved = map.instruction(anchor);
            removed.extend(moved.is_none().then(|| format!("the {what} on {}", anchor.place())));
            moved.map(|moved| *line = moved).is_some()
        };
        self.flipped.retain_mut(|line| follow("change of path", line, 0));
        self.taken.retain_mut(|branch| follow("change of path", &mut branch.line, branch.nth));
        let what_if = &mut self.what_if;
        what_if.free_lines.retain_mut(|line| follow("what-if", line, 0));
        what_if.free_instructions.retain_mut(|free| follow("what-if", &mut free.line, free.nth));
        what_if.loads.retain_mut(|load| follow("what-if", &mut load.line, load.nth));
        what_if.mispredictions.retain_mut(|branch| follow("what-if", &mut branch.line, branch.nth));
        if let Some(mut store) = self.result.as_deref().and_then(Anchor::of_store) {
            self.result = follow("result", &mut store.line, store.nth).then(|| format!("store on {}", store.place()));
        }

        if let Some([first, last]) = self.lines {
            self.lines = map.range([first.min(last), first.max(last)]);
            removed.extend(self.lines.is_none().then(|| format!("the choice of lines {first}–{last}")));
        }
        if let Some(anchor) = self.region_anchor {
            self.region_anchor = map.range(anchor);
            let lost = self.region.take_if(|_| self.region_anchor.is_none());
            removed.extend(lost.map(|name| format!("the choice of {name}")));
        }
        removed
    }

    /// Letters and spellings are stored user data. New ones may be added; none may change its meaning.
    pub(crate) fn write_fields(&self, fields: &mut Fields) {
        // Naming every field makes the compiler point here when one is added.
        let Self {
            name,
            source,
            syntax,
            align,
            region,
            region_anchor,
            lines,
            taken,
            flipped,
            random_data,
            given,
            work,
            result,
            what_if,
        } = self;
        let WhatIf {
            free_lines,
            free_instructions,
            extra_ports,
            extra_width,
            no_macro_fusion,
            no_micro_fusion,
            loads,
            mispredictions,
        } = what_if;
        fields.put('S', source);
        fields.unless_empty('n', name);
        fields.each('Y', syntax.map(Syntax::keyword));
        fields.each('F', align);
        fields.each('R', region);
        fields.each('H', region_anchor.map(|[first, last]| pair(first, last)));
        fields.each('L', lines.map(|[first, last]| pair(first, last)));
        fields.each('B', flipped);
        fields.each('T', taken.iter().map(|it| pair(it.anchor(), (it.percent * MILLION / 100.0).round() as u32)));
        fields.each('Q', random_data.then_some("random"));
        fields.unless_empty('G', given);
        fields.each('E', work.map(|elements| (elements * MILLION).round() as u64));
        fields.each('O', result);
        fields.each('Z', free_lines);
        fields.each('N', free_instructions);
        fields.each('P', extra_ports);
        fields.each('W', Some(extra_width).filter(|&&width| width > 0));
        fields.each('U', no_macro_fusion.then_some("macro").into_iter().chain(no_micro_fusion.then_some("micro")));
        fields.each('D', loads.iter().map(|load| pair(load.anchor(), load.level.keyword())));
        fields.each('X', mispredictions.iter().map(|it| pair(it.anchor(), (it.percent * 10.0).round() as u32)));
    }

    pub(crate) fn read_field(&mut self, letter: char, value: &str) -> Result<(), LinkError> {
        let what_if = &mut self.what_if;
        let anchored = || -> Result<(Anchor, &str), LinkError> {
            let (anchor, rest) = value.split_once(',').ok_or(LinkError::Damaged)?;
            Ok((number(anchor)?, rest))
        };
        match letter {
            'n' => self.name = value.into(),
            'Y' => self.syntax = Some(Syntax::from_keyword(value).ok_or(LinkError::Newer)?),
            'F' => self.align = Some(number(value)?),
            'R' => self.region = Some(value.into()),
            'H' => self.region_anchor = Some(numbers(value)?),
            'L' => self.lines = Some(numbers(value)?),
            'B' => self.flipped.push(number(value)?),
            'T' => {
                let (Anchor { line, nth }, millionths) = anchored()?;
                let percent = f64::from(number::<u32>(millionths)?) / (MILLION / 100.0);
                self.taken.push(Taken { line, nth, percent });
            }
            'Q' if value == "random" => self.random_data = true,
            'G' => self.given = value.into(),
            'E' => self.work = Some(number::<u64>(value)? as f64 / MILLION),
            'O' => self.result = Some(value.into()),
            'Z' => what_if.free_lines.push(number(value)?),
            'N' => what_if.free_instructions.push(number(value)?),
            'P' => what_if.extra_ports.push(value.into()),
            'W' => what_if.extra_width = number(value)?,
            'U' if value == "macro" => what_if.no_macro_fusion = true,
            'U' if value == "micro" => what_if.no_micro_fusion = true,
            'D' => {
                let (Anchor { line, nth }, level) = anchored()?;
                let level = MemoryLevel::from_keyword(level).ok_or(LinkError::Newer)?;
                what_if.loads.push(SlowLoad { line, nth, level });
            }
            'X' => {
                let (Anchor { line, nth }, thousandths) = anchored()?;
                let percent = f64::from(number::<u32>(thousandths)?) / 10.0;
                what_if.mispredictions.push(Misprediction { line, nth, percent });
            }
            // A field in lower case changes no figure, so a release that does not know it can do without.
            'a'..='z' => {}
            _ => return Err(LinkError::Newer),
        }
        Ok(())
    }
}
