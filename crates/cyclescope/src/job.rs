//! Answers one request about one input.

use crate::call::{self, Arguments};
use crate::catalog::model_version;
use crate::explain::{Explainer, Iteration, names_output};
use crate::input::{self, Input};
use crate::paths::Weigher;
use crate::regions::{self, Kind};
use crate::route::{Planner, Route};
use crate::source::Sources;
use crate::task::Task;
use cyclescope_model::Core;
use cyclescope_report::text::{list, number};
use cyclescope_report::{Analysis, Diagnostic, MAX_WORKING_SET, Mode, Region, Report, Request, Severity, Span, View};
use std::collections::HashSet;

/// The list of regions gives the cost of loops until it has simulated this many instructions.
const LOOP_BUDGET: usize = 100_000;
/// A short loop runs for so many iterations that it counts as this long.
const SHORTEST_LOOP: usize = 100;
/// This many instructions are analysed in a few milliseconds.
const BRIEF_STEPS: usize = 300;
/// An instruction with no more uops than this counts as one.
const ORDINARY_UOPS: u16 = 4;
/// Holding a unit for this many cycles takes as long to simulate as a uop.
const CYCLES_PER_UOP: f32 = 32.0;

/// Without `WHOLE`, the code for whatever a [`BriefAnalyzer`](crate::BriefAnalyzer) declines is not compiled in.
pub(crate) struct Job<'a, const WHOLE: bool = true> {
    input: Input<'a>,
    request: &'a Request,
    explainer: &'a mut Explainer,
    planner: Planner<'a>,
    /// The requested routes that hold no error, once they are planned.
    routes: Option<Vec<Route>>,
    /// The listing's own diagnostics come first, in their order.
    pub report: Report,
}

impl<'a, const WHOLE: bool> Job<'a, WHOLE> {
    pub fn new(input: Input<'a>, request: &'a Request, explainer: &'a mut Explainer) -> Self {
        let diagnostics = input.listing.diagnostics.iter().chain(&input.outline.diagnostics);
        let report = Report {
            diagnostics: diagnostics.map(input::diagnostic).collect(),
            format: input.listing.format.into(),
            syntax: Some(input.syntax()),
            model_version: model_version(&request.cpu),
            ..Report::default()
        };
        Self { input, request, explainer, planner: Planner::new::<WHOLE>(input, request), routes: None, report }
    }

    /// Whether [`run`](Self::run) has little to simulate.
    pub fn is_brief(&mut self) -> bool {
        let request = self.request;
        let cores = Core::find_all(&request.cpu).unwrap_or_default();
        let routes = self.plan();
        // The other paths are only timed, which takes a fraction of what explaining one does.
        let steps = |route: &Route| route.path().steps.len().max(SHORTEST_LOOP) * (3 + route.likely.paths.len()) / 4;
        let is_brief = routes.iter().map(steps).sum::<usize>() * cores.len().max(1) <= BRIEF_STEPS
            && routes.iter().map(|route| self.microcode(route, &cores)).sum::<usize>() <= BRIEF_STEPS
            && !routes.iter().any(|route| route.call.as_ref().is_some_and(call::Call::is_known));
        self.routes = Some(routes);
        is_brief
    }

    /// The work of the route's long instructions, in uops. One of them can take as long to simulate as a whole loop.
    fn microcode(&self, route: &Route, cores: &[&Core]) -> usize {
        let paths = route.likely.paths.iter().map(|(path, _)| self.input.iteration("", path, self.request.mode));
        let steps = paths.flat_map(|code| code.steps);
        let costs = steps.flat_map(|(step, _)| cores.iter().filter_map(|core| core.cost(&step.decoded).ok()));
        let excess = costs.map(|cost| {
            let uops = cost.uops().map(|uops| uops.count).sum::<u16>().max(cost.issue_slots);
            usize::from(uops.saturating_sub(ORDINARY_UOPS)) + (cost.interval / CYCLES_PER_UOP) as usize
        });
        excess.sum()
    }

    pub fn run(mut self) -> Report {
        let (request, mut results) = (self.request, Vec::new());
        let cores = self.each_result(&mut |task| {
            results.push(task.analysis::<WHOLE>()?);
            Ok(())
        });
        self.check_result_name(&results);
        self.report.results = results;
        if WHOLE && request.wants(View::Regions) {
            self.report.regions = self.regions(cores.first().copied());
        }
        if request.wants(View::Ignored) {
            let spans = self.input.listing.ignored.iter();
            self.report.ignored =
                spans.map(|it| Span { line: it.line, column: it.column, length: it.length }).collect();
        }
        self.report.diagnostics.sort_by_cached_key(|diagnostic| diagnostic.line);
        self.report
    }

    /// Calls `answer` with each requested region that is free of errors on each requested core, and returns the cores.
    pub fn each_result(&mut self, answer: &mut dyn FnMut(&mut Task) -> Result<(), Diagnostic>) -> Vec<&'static Core> {
        let (input, request) = (self.input, self.request);
        let cores = Core::find_all(&request.cpu).unwrap_or_else(|error| {
            self.fail(error.to_string());
            Vec::new()
        });
        for route in self.routes.take().unwrap_or_else(|| self.plan()) {
            let mut warned = HashSet::new();
            let paths = route.likely.paths.iter().map(|(path, _)| input.iteration("", path, request.mode));
            let warnings = paths.flat_map(|code| caveats(&code));
            self.report.diagnostics.extend(warnings.filter(|it| warned.insert((it.line, it.message.clone()))));
            let mut is_loaded = false;
            for &core in &cores {
                let weigher =
                    Weigher { input, explainer: self.explainer, core, request, forks: route.likely.forks.clone() };
                let code = &Iteration { name: &route.region.name, ..weigher.iteration(route.path(), request.mode) };
                if !is_loaded {
                    weigher.explainer.load(code);
                }
                let outcome = answer(&mut Task { route: &route, code, weigher, choices: self.planner.choices() });
                self.report.diagnostics.extend(outcome.err());
                is_loaded = route.likely.paths.len() == 1 && route.call.is_none();
            }
        }
        cores
    }

    fn fail(&mut self, message: String) {
        self.report.diagnostics.push(Diagnostic::error(0, message));
    }

    /// The requested routes that hold no error. Errors that lie in none of the requested ones become warnings.
    fn plan(&mut self) -> Vec<Route> {
        let (input, request) = (self.input, self.request);
        let arguments = match check(request) {
            Ok(arguments) => arguments,
            Err(message) => {
                self.fail(message);
                return Vec::new();
            }
        };
        for stray in self.planner.strays() {
            let message = format!("{} is no branch or call, so how often it is taken is not used", stray.place());
            self.report.diagnostics.push(Diagnostic::warning(stray.line, message));
        }
        let regions = match self.planner.regions::<WHOLE>() {
            Ok(regions) => regions,
            // If no line could be read, its errors explain that already, so add no error about the region.
            Err(_) if input.listing.instructions.is_empty() && input.listing.has_errors() => return Vec::new(),
            Err(error) => {
                let line = if let regions::Error::Gone { line, .. } = error { line } else { 0 };
                self.report.diagnostics.push(Diagnostic::error(line, error.to_string()));
                return Vec::new();
            }
        };
        self.report.diagnostics.extend(self.planner.remark.take().map(|remark| Diagnostic::warning(0, remark)));
        let (mut routes, mut blocking) = (Vec::new(), vec![false; input.listing.diagnostics.len()]);
        let several = regions.len() > 1;
        for region in regions {
            let name = if several { format!("{}: ", region.name) } else { String::new() };
            match self.planner.route(region, &arguments) {
                Ok(mut route) => {
                    // A bad line outside the loop spoils only the call, so that is left out unless it was asked for.
                    let mut in_call = input.errors_in(&input.call_extents(&route));
                    if !in_call.is_empty() && arguments.0.is_empty() {
                        (route.call, in_call) = (None, Vec::new());
                    }
                    self.report.path.get_or_insert_with(|| input.describe_path(&route, &self.planner.taken));
                    let errors =
                        [input.errors_in(&input.extents(&route, request)), input.gaps_in(&route), in_call].concat();
                    errors.iter().for_each(|&index| blocking[index] = true);
                    routes.extend(errors.is_empty().then_some(route));
                }
                Err(error) => self.fail(format!("{name}{error}")),
            }
        }
        for (diagnostic, blocking) in self.report.diagnostics.iter_mut().zip(blocking) {
            if diagnostic.is_error() && !blocking {
                diagnostic.severity = Severity::Warning;
                diagnostic.message += " (outside the analysed region)";
            } else if !diagnostic.is_error() && blocking {
                diagnostic.severity = Severity::Error;
                diagnostic.message += ", but the analysed code runs through it";
            }
        }
        routes
    }

    fn check_result_name(&mut self, results: &[Analysis]) {
        let (Some(wanted), [first, ..]) = (&self.request.result, results) else { return };
        if !results.iter().filter_map(|analysis| analysis.result.as_deref()).any(names_output(wanted)) {
            let names: Vec<_> = first.outputs.iter().map(|output| output.name.as_str()).collect();
            let known = if names.is_empty() { "no outputs".into() } else { list(&names) };
            let message =
                format!("`{wanted}` is not an output, so the latency is the last one's; the region has {known}");
            self.report.diagnostics.push(Diagnostic::warning(0, message));
        }
    }

    /// Every region, with the cost of as many loops as the budget allows, as the headline would give it for that loop.
    fn regions(&mut self, core: Option<&'static Core>) -> Vec<Region> {
        let input = self.input;
        let plain = Request { region: Some("all".into()), lines: None, ..self.request.clone() };
        let mut budget = LOOP_BUDGET;
        let choices = self.planner.choices();
        let mut cost = |region: &regions::Region| {
            let core = core.filter(|_| region.kind != Kind::Function && budget > 0 && plain.align < Some(64))?;
            let likely = match plain.random_data {
                true => input.outline.likely_paths(input.listing, region, &choices),
                false => input.outline.path(input.listing, region, &choices).map(Into::into),
            };
            let steps = likely.iter().flat_map(|likely| &likely.paths).map(|(path, _)| path.steps.len()).sum::<usize>();
            budget = budget.saturating_sub(steps.max(region.size).max(SHORTEST_LOOP));
            let route =
                Route { chosen: region.clone(), region: region.clone(), likely: likely.ok()?, work: None, call: None };
            let forks = route.likely.forks.clone();
            let mut weigher = Weigher { input, explainer: self.explainer, core, request: &plain, forks };
            let is_whole = input.errors_in(&input.extents(&route, &plain)).is_empty();
            is_whole.then(|| weigher.throughput(route.path(), plain.mode, None).ok())?
        };
        let (ranked, sources) = (input.ranked().into_iter(), Sources::new(input));
        ranked
            .map(|region| Region {
                throughput: cost(region),
                source: sources.of_region(region),
                ..input.describe_region(region)
            })
            .collect()
    }
}

/// The request's arguments, or what is wrong with its numbers.
fn check(request: &Request) -> Result<Arguments, String> {
    if let Some(align) = request.align.filter(|&align| align > 63) {
        return Err(format!("an alignment is an offset from 0 to 63, not {align}"));
    }
    if request.work.is_some_and(|elements| !(0.001..=1e9).contains(&elements)) {
        return Err("the work of an iteration is a number of elements from 0.001 to a billion".into());
    }
    if request.taken.iter().any(|taken| !(0.0..=100.0).contains(&taken.percent)) {
        return Err("how often a branch is taken is a percentage from 0 to 100".into());
    }
    if request.working_set.is_some_and(|bytes| !(1.0..=MAX_WORKING_SET).contains(&bytes)) {
        return Err("a working set is from 1 byte to 1 TB".into());
    }
    for setting in &request.caches {
        let [least, most] = setting.figure.bounds();
        if !(least..=most).contains(&setting.value) {
            return Err(format!("{} is from {} to {}", setting.figure.keyword(), number(least), number(most)));
        }
    }
    request.given.parse()
}

/// Warns of what the figures for a path leave out.
fn caveats(code: &Iteration) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for &position in &code.uncounted_calls {
        let name = code.steps[position].0.target_name.as_ref();
        let callee = name.map_or("the code that this calls".into(), |name| format!("`{name}`"));
        warnings.push(Diagnostic::warning(code.line(position), format!("{callee} is not counted")));
    }
    if let Some(&(last, false)) = code.steps.last().filter(|_| code.mode == Mode::Loop) {
        let message = "the region does not end in a branch, so as a loop it is spared the cost of one";
        warnings.push(Diagnostic::warning(last.line, message));
    }
    warnings
}
