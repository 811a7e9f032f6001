//! The analyser for a thread that can spare only a few milliseconds.

use super::{Analyzer, Parsed};
use crate::explain::Explainer;
use crate::input;
use crate::names::has_symbols;
use cyclescope_report::{Report, Request, View};

/// A text of this many bytes is read in a few milliseconds.
const BRIEF_BYTES: usize = 16 << 10;

/// Gives an [`Analyzer`]'s answer to a simple request, and soon gives up on any other.
///
/// It declines a long text or region, many cores, a call, a working set, an optional view, and text that needs a
/// preprocessor or a demangler. A program that has only this analyser is linked without the code for those.
pub struct BriefAnalyzer(Analyzer);

impl Default for BriefAnalyzer {
    fn default() -> Self {
        Self(Analyzer { parsed: Vec::new(), explainer: Explainer::without_memory() })
    }
}

impl BriefAnalyzer {
    /// As [`Analyzer::analyze`], if the request is brief.
    pub fn analyze(&mut self, request: &Request) -> Option<Report> {
        let Request { source, views, given, flipped, region, region_anchor, .. } = request;
        let has_view = views.iter().any(|&view| view != View::Ignored);
        if source.len() > BRIEF_BYTES || has_view || !given.is_empty() || !flipped.is_empty() || request.places_data() {
            return None;
        }
        if has_symbols(source) {
            return None;
        }
        let read = || cyclescope_asm::read_if_short(source, &input::options(request), BRIEF_BYTES);
        let parsed = self.0.take_parsed(request).or_else(|| Some(Parsed::new(request, read()?)))?;
        // Any other name may be that of a source line or an inlined function.
        if region_anchor.is_none() && region.as_ref().is_some_and(|name| !parsed.outline.has_region(name)) {
            return None;
        }
        let mut job = self.0.job_on::<false>(parsed, request);
        job.is_brief().then(|| job.run())
    }
}
