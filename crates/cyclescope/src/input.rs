//! An input once it is read: which of its regions a request means, and whether they can be trusted.

use crate::explain::Iteration;
use crate::regions::{self, Kind, Odds, Outline, Path, Region, Step};
use crate::route::Route;
use cyclescope_asm::{self as asm, Listing};
use cyclescope_report::{self as report, Diagnostic, Mode, RegionKind, Request, Severity, Syntax};
use iced_x86::FlowControl;
use std::ops::RangeInclusive;

/// In an input this short that has no loop, a bad line anywhere may be why it has none.
const SNIPPET_INSTRUCTIONS: usize = 200;

/// Where an error would make figures wrong.
pub(crate) struct Extent {
    lines: RangeInclusive<u32>,
    /// The instructions that it may come before, which matters where many share a line.
    indices: RangeInclusive<usize>,
}

impl From<RangeInclusive<u32>> for Extent {
    fn from(lines: RangeInclusive<u32>) -> Self {
        Self { lines, indices: 0..=usize::MAX }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub listing: &'a Listing,
    pub outline: &'a Outline,
}

pub(crate) fn read(request: &Request) -> Listing {
    asm::read(&request.source, &options(request))
}

pub(crate) fn options(request: &Request) -> asm::Options {
    let syntax = request.syntax.map(|syntax| match syntax {
        Syntax::Intel => asm::Syntax::Intel,
        Syntax::Nasm => asm::Syntax::Nasm,
        Syntax::Att => asm::Syntax::Att,
    });
    asm::Options { syntax, ..asm::Options::default() }
}

pub(crate) fn diagnostic(diagnostic: &asm::Diagnostic) -> Diagnostic {
    let asm::Span { line, column, length } = diagnostic.span;
    let severity = if diagnostic.severity == asm::Severity::Error { Severity::Error } else { Severity::Warning };
    Diagnostic { line, column, length, severity, message: diagnostic.message.clone(), cpu: None }
}

impl<'a> Input<'a> {
    pub fn syntax(self) -> Syntax {
        match self.listing.syntax {
            asm::Syntax::Intel => Syntax::Intel,
            asm::Syntax::Nasm => Syntax::Nasm,
            asm::Syntax::Att => Syntax::Att,
        }
    }

    /// The regions that a request asks for. `all` is every loop, marked region and function without a loop.
    pub fn select(self, request: &Request) -> Result<Vec<Region>, regions::Error> {
        match (request.lines, request.region.as_deref(), request.region_anchor) {
            (Some([a, b]), ..) => Ok(vec![Region::from_lines(self.listing, a.min(b)..=a.max(b))?]),
            (None, Some("all"), _) if !self.outline.regions.is_empty() => {
                let wanted = |region: &&Region| region.kind != Kind::Function || region.inner_loops == 0;
                Ok(self.ranked().into_iter().filter(wanted).cloned().collect())
            }
            (None, Some(name), Some(anchor)) => Ok(vec![self.outline.find_again(self.listing, name, anchor)?]),
            (None, name, _) => Ok(vec![self.outline.select(self.listing, name.filter(|name| !name.is_empty()))?]),
        }
    }

    /// Every region: the hottest first where there is a profile, else in order.
    pub fn ranked(self) -> Vec<&'a Region> {
        let mut regions: Vec<_> = self.outline.regions.iter().collect();
        regions.sort_by_cached_key(|region| std::cmp::Reverse(region.own_weight.unwrap_or(0.0).abs().to_bits()));
        regions
    }

    /// The lines on which an error would make the figures for an iteration of a route wrong.
    pub fn extents(self, route: &Route, request: &Request) -> Vec<Extent> {
        let region = &route.region;
        let chosen = request.lines.is_some() || request.region.is_some();
        if !chosen && region.kind == Kind::Function && self.listing.instructions.len() <= SNIPPET_INSTRUCTIONS {
            return vec![(0..=u32::MAX).into()];
        }
        let own = request.lines.filter(|_| region.kind == Kind::Lines).map(|[a, b]| a.min(b)..=a.max(b));
        let steps = route.likely.paths.iter().flat_map(|(path, _)| &path.steps).map(|it| it.index);
        let mut extents = self.functions_entered(steps.filter(|index| !region.instructions.contains(index)).collect());
        extents.extend([(0..=0).into(), own.map_or_else(|| self.extent(region), Extent::from)]);
        extents
    }

    /// The same for the cost of its call, if it has one.
    pub fn call_extents(self, route: &Route) -> Vec<Extent> {
        let pieces = route.call.iter().filter(|call| call.is_known()).flat_map(|call| call.trace.pieces());
        self.functions_entered(pieces.filter_map(|piece| Some(piece.step()?.index)).collect())
    }

    /// The lines of each function whose first instruction is among `indices`.
    fn functions_entered(self, mut indices: Vec<usize>) -> Vec<Extent> {
        indices.retain(|&index| self.outline.function_of(index).entry == index);
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|entry| self.extent(self.outline.function_of(entry))).collect()
    }

    /// A region's lines, with the unreadable ones at its edges that may belong to it.
    fn extent(self, region: &Region) -> Extent {
        let Listing { instructions, labels, markers, .. } = self.listing;
        let (lines, range) = (region.lines(self.listing), &region.instructions);
        let labels_at = |index| {
            labels[labels.partition_point(|label| label.index < index)..]
                .iter()
                .take_while(move |label| label.index == index)
        };
        let markers_at = |index| markers.iter().filter(move |marker| marker.index == index).map(|marker| marker.line);
        let before = range.start.checked_sub(1).map_or(0, |index| instructions[index].line);
        let after = instructions.get(range.end).map_or(u32::MAX, |instruction| instruction.line);
        let (opening, closing) = match region.kind {
            Kind::Function => {
                let start = |index| labels_at(index).find(|label| label.function).map(|label| label.line);
                (start(range.start), start(range.end))
            }
            Kind::Loop => {
                // The function's label may be at the same instruction, with a bad line between the two.
                let is_target = |label: &&asm::Label| {
                    instructions[range.clone()].iter().any(|it| it.target_name.as_deref() == Some(&label.name))
                };
                let label = labels_at(range.start).find(is_target).or_else(|| labels_at(range.start).next());
                (label.map(|label| label.line), Some(*lines.end()))
            }
            Kind::Marked => (markers_at(range.start).next_back(), markers_at(range.end).next()),
            Kind::Lines => (Some(*lines.start()), Some(*lines.end())),
        };
        let lines = opening.unwrap_or(before).min(*lines.start())..=closing.unwrap_or(after).max(*lines.end());
        Extent { lines, indices: range.start..=range.end - usize::from(region.kind == Kind::Loop) }
    }

    /// The indices of the listing's errors that lie within `extents`.
    pub fn errors_in(self, extents: &[Extent]) -> Vec<usize> {
        let diagnostics = self.listing.diagnostics.iter().enumerate();
        let errors = diagnostics.filter(|(_, diagnostic)| diagnostic.severity == asm::Severity::Error);
        let within = |&(_, error): &(usize, &asm::Diagnostic)| {
            let mut near = extents.iter().filter(|it| error.index.is_none_or(|index| it.indices.contains(&index)));
            near.any(|extent| error.also.iter().chain([&error.span.line]).any(|line| extent.lines.contains(line)))
        };
        errors.filter(within).map(|(index, _)| index).collect()
    }

    /// The indices of the listing's gaps that a route runs through.
    pub fn gaps_in(self, route: &Route) -> Vec<usize> {
        let (diagnostics, instructions) = (&self.listing.diagnostics, &self.listing.instructions);
        let mut gaps = Vec::new();
        for pair in route.path().steps.windows(2).filter(|pair| !pair[0].taken && pair[1].index == pair[0].index + 1) {
            let [before, after] = [0, 1].map(|at| instructions[pair[at].index].line);
            let first = diagnostics.partition_point(|diagnostic| diagnostic.span.line <= before);
            let between = (first..diagnostics.len()).take_while(|&index| diagnostics[index].span.line < after);
            gaps.extend(between.filter(|&index| diagnostics[index].severity == asm::Severity::Gap));
        }
        gaps
    }

    /// What a path runs, in the mode that the request asks for or else the natural one.
    pub fn iteration(self, name: &'a str, path: &Path, mode: Option<Mode>) -> Iteration<'a> {
        let Path { steps, closed, uncounted_calls } = path;
        let mode = mode.unwrap_or(if *closed { Mode::Loop } else { Mode::Inline });
        let mut code = Iteration {
            name,
            mode,
            steps: steps.iter().map(|step| (&self.listing.instructions[step.index], step.taken)).collect(),
            blocks: steps.iter().map(|step| self.outline.block_of(step.index)).collect(),
            uncounted_calls: Vec::new(),
            mispredicted: Vec::new(),
            unrolled: Vec::new(),
        };
        // Both lists are in the order of the path.
        let mut uncounted = uncounted_calls.iter().peekable();
        code.uncounted_calls.extend((0..steps.len()).filter(|&at| uncounted.next_if_eq(&&steps[at].index).is_some()));
        // Copies of a loop fall through into each other, and a loop's last branch goes back to its start.
        if let Some((last, taken)) = code.steps.last_mut()
            && last.decoded.flow_control() == FlowControl::ConditionalBranch
            && (*closed || mode == Mode::Loop)
        {
            *taken = mode == Mode::Loop;
        }
        code
    }

    /// `taken` holds the request's directions.
    pub fn describe_path(self, route: &Route, taken: &[(usize, f64)]) -> report::Path {
        let (code, lines) = (&self.listing.instructions, route.chosen.lines(self.listing));
        let (region, span) = (route.chosen.name.clone(), [*lines.start(), *lines.end()]);
        let anchor = (route.chosen.kind != Kind::Lines).then(|| route.chosen.anchor(self.listing));
        let direction = |&(index, share): &(usize, f64)| report::Taken {
            line: code[index].line,
            nth: code[index].nth,
            percent: 100.0 * share,
        };
        let directions = taken.iter().map(direction).collect();
        let mut path = report::Path { region, span, anchor, directions, ..report::Path::default() };
        let mut uncounted = route.path().uncounted_calls.iter().peekable();
        for &step in &route.path().steps {
            let asm::Instruction { line, nth, decoded, target, .. } = code[step.index];
            let followed = uncounted.next_if_eq(&&step.index).is_none();
            path.lines.push(line);
            match decoded.flow_control() {
                FlowControl::ConditionalBranch => {
                    path.branches.push(self.describe_branch(step, route.likely.forks.get(&step.index)));
                }
                FlowControl::Call | FlowControl::IndirectCall => {
                    path.calls.push(report::Call { line, nth, followable: target.is_some(), followed });
                }
                _ => {}
            }
        }
        path.lines.dedup();
        path
    }

    pub fn describe_branch(self, step: Step, odds: Option<&Odds>) -> report::Branch {
        let asm::Instruction { line, nth, .. } = self.listing.instructions[step.index];
        let percent = odds.map(|odds| crate::explain::rounded(100.0 * odds.taken));
        report::Branch { line, nth, taken: step.taken, percent, basis: odds.map(|odds| odds.basis) }
    }

    pub fn describe_region(self, region: &Region) -> report::Region {
        let lines = region.lines(self.listing);
        report::Region {
            name: region.name.clone(),
            kind: match region.kind {
                Kind::Function => RegionKind::Function,
                Kind::Loop => RegionKind::Loop,
                Kind::Marked | Kind::Lines => RegionKind::Marked,
            },
            function: (region.kind != Kind::Function).then(|| self.outline.function_of(region.entry).name.clone()),
            lines: [*lines.start(), *lines.end()],
            depth: region.depth as u32,
            instructions: region.size as u32,
            share: region.weight.map(|weight| crate::explain::rounded(weight.into())),
            throughput: None,
            source: None,
        }
    }
}
