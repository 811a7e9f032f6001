//! The entry points, and what is kept from one request to the next.

mod brief;

pub use brief::BriefAnalyzer;

use crate::explain::{Explainer, hex};
use crate::input::{self, Input};
use crate::job::Job;
use crate::names::{demangle_functions, demangle_warnings};
use crate::regions::Outline;
use cyclescope_asm::Listing;
use cyclescope_report::{Assembly, Encoded, MAX_VARIANTS, Report, Request, Syntax};

/// Earlier texts are kept while they add up to less than this many bytes, so that comparing variants reads none twice.
const CACHED_BYTES: usize = 64 << 10;

/// Answers requests. It keeps the latest texts in their parsed form, and its buffers, so asking about one input again
/// (on another core, in another region, for another view) costs only the simulation.
///
/// ```
/// use cyclescope::{Analyzer, Request};
///
/// let mut analyzer = Analyzer::default();
/// let mut request = Request::new("pdep rax, rax, rbx", "zen2");
/// let zen2 = analyzer.analyze(&request).results[0].latency;
/// request.cpu = "zen3".into();
/// assert!(analyzer.analyze(&request).results[0].latency < zen2);
/// ```
#[derive(Default)]
pub struct Analyzer {
    /// The latest first.
    parsed: Vec<Parsed>,
    explainer: Explainer,
}

struct Parsed {
    source: String,
    syntax: Option<Syntax>,
    listing: Listing,
    outline: Outline,
}

impl Parsed {
    fn new(request: &Request, mut listing: Listing) -> Self {
        let mut outline = Outline::new(&listing);
        demangle_functions(&mut listing, &mut outline);
        Self { source: request.source.clone(), syntax: request.syntax, outline, listing }
    }
}

impl Analyzer {
    /// Analyses the request's source. Whatever is wrong with the request is in the report's diagnostics.
    pub fn analyze(&mut self, request: &Request) -> Report {
        demangle_warnings(self.job(request).run())
    }

    /// The source files that the request's text names: what reports call each, and its path.
    pub fn source_files(&mut self, request: &Request) -> Vec<(String, String)> {
        self.job(request);
        self.parsed[0].listing.origins.names_and_paths()
    }

    /// Analyses code that has been read already, such as a binary's. The request's source and syntax are not used.
    pub fn analyze_listing(&mut self, listing: &Listing, request: &Request) -> Report {
        Job::<true>::new(Input { listing, outline: &Outline::new(listing) }, request, &mut self.explainer).run()
    }

    pub(crate) fn job<'a>(&'a mut self, request: &'a Request) -> Job<'a> {
        let parsed = self.take_parsed(request).unwrap_or_else(|| Parsed::new(request, input::read(request)));
        self.job_on(parsed, request)
    }

    /// Takes the request's text out of the cache, and makes room for it.
    fn take_parsed(&mut self, request: &Request) -> Option<Parsed> {
        let known = |parsed: &Parsed| parsed.syntax == request.syntax && parsed.source == request.source;
        let parsed = self.parsed.iter().position(known).map(|index| self.parsed.remove(index));
        // Dropping first keeps two large listings from being in memory at once.
        let mut bytes = 0;
        self.parsed.retain(|parsed| {
            bytes += parsed.source.len();
            bytes < CACHED_BYTES
        });
        self.parsed.truncate(MAX_VARIANTS);
        parsed
    }

    fn job_on<'a, const WHOLE: bool>(&'a mut self, parsed: Parsed, request: &'a Request) -> Job<'a, WHOLE> {
        self.parsed.insert(0, parsed);
        let Parsed { listing, outline, .. } = &self.parsed[0];
        Job::new(Input { listing, outline }, request, &mut self.explainer)
    }
}

/// Analyses the request's source. To ask many questions, keep an [`Analyzer`].
pub fn analyze(request: &Request) -> Report {
    Analyzer::default().analyze(request)
}

/// The machine code of the request's whole source. Only its source and syntax are used.
///
/// ```
/// let assembly = cyclescope::assemble(&cyclescope::Request::new("addq $1, %rax", ""));
/// assert_eq!(assembly.instructions[0].bytes, "4883c001");
/// ```
pub fn assemble(request: &Request) -> Assembly {
    let listing = input::read(request);
    let encoded =
        listing.instructions.iter().map(|it| Encoded { line: it.line, text: it.text().into(), bytes: hex(&it.bytes) });
    Assembly {
        instructions: encoded.collect(),
        diagnostics: listing.diagnostics.iter().map(input::diagnostic).collect(),
    }
}
