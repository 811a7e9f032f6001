//! The options that say what to analyse, shared by several subcommands.

use crate::includes::IncludeOptions;
use crate::input::{Content, Input};
use crate::source_text::SourceFiles;
use crate::{binary, cores, perf};
use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use cyclescope::Analyzer;
use cyclescope::report::link::{self, Link};
use cyclescope::report::{
    Anchor, CacheFigure, CacheSetting, MAX_VARIANTS, MemoryLevel, Misprediction, Mode, SlowLoad, State, Syntax, Taken,
    Variant, parse_bytes,
};
use cyclescope_asm::Binary;

/// Parses one of some named values.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    all: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices = Vec::from_iter(all);
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |word| {
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word)).map(|&(_, it)| it).ok_or("unknown value")
    })
}

/// Parses one of a set of values by its keyword.
pub fn keyword<T: Copy + Send + Sync>(
    all: &'static [T],
    spell: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    one_of(all.iter().map(move |&value| (spell(value), value)))
}

#[derive(Args, Default)]
#[command(next_help_heading = "Choosing the code")]
pub struct CodeOptions {
    /// A function (also if inlined), loop, marked region, source line such as `sum.c:17`, or `all`; repeat it to compare several [default: the likeliest hot loop]
    #[arg(long, value_name = "NAME")]
    pub region: Vec<String>,
    /// Values for the function's arguments, which give the cost of a call: `rcx=1000`, `rsi=rdi+4`, `[rdi+8]=64`
    #[arg(long, value_name = "ARGUMENT=VALUE")]
    given: Vec<String>,
    /// The elements that an iteration handles: one number, or one for each variant [default: infer it]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    work: Vec<f64>,
    /// A region of your own
    #[arg(long, value_name = "FIRST-LAST", value_parser = line_range)]
    lines: Option<[u32; 2]>,
    /// How iterations follow each other [default: loop for a loop, else inline]
    #[arg(long, value_parser = keyword(Mode::ALL, Mode::keyword), ignore_case = true)]
    mode: Option<Mode>,
    /// The size of all arrays together, such as 384K, 6M or 1G [default: all in L1]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub working_set: Option<f64>,
    /// Your processor's l3-size, l3-latency or memory-latency in cycles, or l3-bandwidth or memory-bandwidth in bytes a cycle
    #[arg(long, value_name = "FIGURE=VALUE", value_delimiter = ',', value_parser = cache_setting)]
    cache: Vec<CacheSetting>,
    /// The region's offset from a 64-byte boundary [default: from the input's addresses]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(0..64))]
    align: Option<u8>,
    /// The branch on a line is taken this often; on a call, 100 counts the callee and 0 does not
    #[arg(long, value_name = "LINE=PERCENT", value_delimiter = ',', value_parser = taken)]
    taken: Vec<Taken>,
    /// Send the branches on these lines the other way, or turn following their calls on or off
    #[arg(long, value_name = "LINE", value_delimiter = ',')]
    flip: Vec<u32>,
    /// The data is random, so a branch on it is mispredicted whenever it goes its less likely way
    #[arg(long)]
    random_data: bool,
    /// Read the input in this syntax [default: recognise it]
    #[arg(long, value_parser = keyword(Syntax::ALL, Syntax::keyword), ignore_case = true)]
    syntax: Option<Syntax>,
    #[command(flatten)]
    includes: IncludeOptions,
}

#[derive(Args, Default)]
#[command(next_help_heading = "What if")]
pub struct WhatIfOptions {
    /// The output that the latency refers to, such as `rax` [default: the last to complete]
    #[arg(long, value_name = "NAME")]
    result: Option<String>,
    /// The instructions on these lines cost nothing; 7.2 is only the second on line 7
    #[arg(long, value_name = "LINE", value_delimiter = ',')]
    free: Vec<Anchor>,
    /// The core has a second port like this one
    #[arg(long, value_name = "PORT", value_delimiter = ',')]
    add_port: Vec<String>,
    /// The core is this many slots wider
    #[arg(long, value_name = "N")]
    add_width: Option<u8>,
    /// Compares do not fuse with their branches
    #[arg(long)]
    no_macro_fusion: bool,
    /// Every uop takes a slot of its own
    #[arg(long)]
    no_micro_fusion: bool,
    /// The array that a line uses is in l1, l2, l3 or memory
    #[arg(long, value_name = "LINE=LEVEL", value_delimiter = ',', value_parser = slow_load)]
    load: Vec<SlowLoad>,
    /// The branch on a line is mispredicted this often
    #[arg(long, value_name = "LINE=PERCENT", value_delimiter = ',', value_parser = misprediction)]
    mispredict: Vec<Misprediction>,
}

#[derive(Args)]
pub struct LinkOptions {
    /// The address of the playground that permalinks open. Without it, Markdown has no links
    #[arg(long, value_name = "URL", env = "CYCLESCOPE_BASE")]
    base: Option<String>,
}

impl LinkOptions {
    /// The playground's address without its fragment, if there is one.
    pub fn base(&self) -> Option<&str> {
        self.base.as_deref().filter(|base| !base.is_empty())?.split('#').next()
    }

    /// Without a base, that of the playground which `cargo xtask serve` starts.
    pub fn address(&self, link: &Link) -> Result<String> {
        Ok(format!("{}#{}", self.base().unwrap_or("http://localhost:8080/"), link::encode(link)?))
    }
}

/// The state that some inputs describe, with the options laid over what a permalink holds.
pub fn state(inputs: &[Input], cpu: Option<&str>, code: &CodeOptions, what_if: &WhatIfOptions) -> Result<State> {
    Ok(state_with_sources(inputs, cpu, code, what_if)?.0)
}

/// The same, with the source files of each variant that may be read: none for a permalink, which anyone can make.
pub fn state_with_sources(
    inputs: &[Input],
    cpu: Option<&str>,
    code: &CodeOptions,
    what_if: &WhatIfOptions,
) -> Result<(State, Vec<Option<SourceFiles>>)> {
    let mut sources = Vec::new();
    let mut state = State { variants: Vec::new(), ..State::default() };
    let regions = code.region.iter().map(|region| Some(region.as_str()));
    let pairs: Vec<_> = match (inputs, &code.region[..]) {
        (_, [] | [_]) => inputs.iter().map(|input| (input, code.region.first().map(String::as_str))).collect(),
        ([only], _) => regions.map(|region| (only, region)).collect(),
        _ if inputs.len() == code.region.len() => inputs.iter().zip(regions).collect(),
        _ => bail!("give one --region for all files, one for each file, or several for one file"),
    };
    for (input, region) in pairs {
        let name = region.filter(|_| inputs.len() < code.region.len()).unwrap_or(&input.name);
        let named = |(source, region)| Variant { name: name.into(), source, region, ..Variant::default() };
        let mut files = Vec::new();
        match &input.content {
            Content::Text(text) => {
                state.variants.push(named((code.includes.attach(input, text)?, region.map(String::from))))
            }
            Content::Binary(_) => {
                let (code, region) = binary::disassemble(&input.binary(Binary::open)?, region, !code.given.is_empty())?;
                state.variants.push(named((code.text, region)));
                files = code.files;
            }
            Content::Recording(recording) => {
                let code = perf::disassemble(recording, input.path())?;
                state.variants.push(named((code.text, region.map(String::from))));
                files = code.files;
            }
            Content::Link(link) => {
                let mut opened = link.state.clone();
                opened.spread_align();
                opened.variants.iter_mut().for_each(|variant| variant.source = code.includes.define(&variant.source));
                for variant in opened.variants.iter_mut().filter(|_| region.is_some()) {
                    variant.pick_region(region.map(String::from));
                }
                if state.variants.is_empty() {
                    state = opened;
                } else {
                    state.variants.append(&mut opened.variants);
                }
            }
        }
        let is_link = matches!(input.content, Content::Link(_));
        sources.extend((!is_link).then(|| Some(SourceFiles { files, built: input.path().map(Into::into) })));
        sources.resize_with(state.variants.len(), || None);
    }
    if state.variants.len() > MAX_VARIANTS {
        bail!("at most {MAX_VARIANTS} variants can be compared, and these are {}", state.variants.len());
    }
    if let Some(cpu) = cpu {
        let chosen = State::from(cyclescope::Request::new("", cores::without_native(cpu)?));
        (state.cpu, state.compared) = (chosen.cpu, chosen.compared);
    }
    state.mode = code.mode.or(state.mode);
    state.working_set = code.working_set.or(state.working_set);
    code.cache.iter().for_each(|setting| state.set_cache(setting.figure, Some(setting.value)));
    if code.work.len() > 1 && code.work.len() != state.variants.len() {
        bail!("--work takes one number, or one for each of the {} variants", state.variants.len());
    }
    for (index, variant) in state.variants.iter_mut().enumerate() {
        variant.work = code.work.get(index).or(code.work.first()).copied().or(variant.work);
        code.apply(variant);
        what_if.apply(variant);
        if !code.flip.is_empty() {
            flip(variant, &code.flip);
        }
    }
    Ok((state, sources))
}

/// Gives the branches and calls on some lines the direction that they do not have. One flip may lead to another.
fn flip(variant: &mut Variant, lines: &[u32]) {
    let (mut analyzer, mut done) = (Analyzer::default(), Vec::new());
    while let Some(path) = analyzer.analyze(&variant.clone().into()).path {
        variant.resolve_flips(&path);
        let wanted = path.turns().filter(|(anchor, _)| lines.contains(&anchor.line) && !done.contains(anchor));
        let first = wanted.min_by_key(|(anchor, _)| path.lines.iter().position(|&line| line == anchor.line));
        let Some((anchor, taken)) = first else { break };
        variant.set_taken(anchor, Some(if taken { 0.0 } else { 100.0 }));
        done.push(anchor);
    }
}

impl CodeOptions {
    /// Chooses all of the input.
    pub fn whole(includes: IncludeOptions) -> Self {
        Self { region: vec!["all".into()], includes, ..Self::default() }
    }

    fn apply(&self, variant: &mut Variant) {
        variant.align = self.align.or(variant.align);
        variant.lines = self.lines.or(variant.lines);
        variant.syntax = self.syntax.or(variant.syntax);
        self.taken.iter().for_each(|taken| variant.set_taken(taken.anchor(), Some(taken.percent)));
        variant.random_data |= self.random_data;
        let given = std::iter::once(&variant.given).filter(|given| !given.is_empty()).chain(&self.given);
        variant.given = given.cloned().collect::<Vec<_>>().join(", ");
    }
}

impl WhatIfOptions {
    fn apply(&self, variant: &mut Variant) {
        variant.result = self.result.clone().or(variant.result.take());
        let what_if = &mut variant.what_if;
        self.free.iter().for_each(|&instruction| what_if.make_free(instruction));
        what_if.extra_ports.extend_from_slice(&self.add_port);
        what_if.extra_width = self.add_width.unwrap_or(what_if.extra_width);
        what_if.no_macro_fusion |= self.no_macro_fusion;
        what_if.no_micro_fusion |= self.no_micro_fusion;
        what_if.loads.extend(&self.load);
        what_if.mispredictions.extend(&self.mispredict);
    }
}

/// Parses a percentage that is not negative, with or without its sign.
pub fn percent(text: &str) -> Result<f64, &'static str> {
    let value = text.trim_end_matches('%').parse().ok();
    value.filter(|value: &f64| value.is_finite() && *value >= 0.0).ok_or("expected a percentage, such as 2.5")
}

/// Parses a limit on rows, of which 0 is none.
pub fn most_rows(text: &str) -> Result<usize, std::num::ParseIntError> {
    text.parse().map(|rows| if rows == 0 { usize::MAX } else { rows })
}

pub fn size(text: &str) -> Result<f64, &'static str> {
    parse_bytes(text).filter(|&bytes| bytes >= 1.0).ok_or("expected a size of up to 1T, such as 384K, 6M or 1G")
}

/// Parses both sides of `KEY=VALUE`.
fn assignment<K, V>(text: &str, key: fn(&str) -> Option<K>, value: fn(&str) -> Option<V>) -> Option<(K, V)> {
    text.split_once('=').and_then(|(left, right)| key(left).zip(value(right)))
}

fn cache_setting(text: &str) -> Result<CacheSetting, &'static str> {
    let setting = assignment(text, |figure| CacheFigure::from_keyword(&figure.trim().to_lowercase()), parse_bytes);
    let expected = "expected l3-size, l3-latency, l3-bandwidth, memory-latency or memory-bandwidth, as in l3-size=96M";
    setting.map(|(figure, value)| CacheSetting { figure, value }).ok_or(expected)
}

fn line_range(text: &str) -> Result<[u32; 2], &'static str> {
    let (first, last) = text.split_once(['-', ':']).unwrap_or((text, text));
    let range = first.parse().ok().zip(last.parse().ok()).filter(|(first, last)| first <= last);
    range.map(<[u32; 2]>::from).ok_or("expected two lines in order, such as 3-9")
}

fn slow_load(text: &str) -> Result<SlowLoad, &'static str> {
    let load = assignment(text, |line| line.parse().ok(), |level| MemoryLevel::from_keyword(&level.to_lowercase()));
    let (Anchor { line, nth }, level) = load.ok_or("expected a line and l1, l2, l3 or memory, such as 4=l2")?;
    Ok(SlowLoad { line, nth, level })
}

fn rate(text: &str) -> Result<(Anchor, f64), &'static str> {
    let branch = assignment(text, |line| line.parse().ok(), |rate| percent(rate).ok().filter(|&rate| rate <= 100.0));
    branch.ok_or("expected a line and a rate from 0 to 100, such as 7=5")
}

fn misprediction(text: &str) -> Result<Misprediction, &'static str> {
    rate(text).map(|(Anchor { line, nth }, percent)| Misprediction { line, nth, percent })
}

fn taken(text: &str) -> Result<Taken, &'static str> {
    rate(text).map(|(Anchor { line, nth }, percent)| Taken { line, nth, percent })
}
