//! The lines that preprocessing makes, and the way back from them to the user's.

use crate::parser::quote;
use crate::paste::Line;
use crate::{Diagnostic, Listing, Span};
use std::rc::Rc;

/// Where a line of the output came from.
#[derive(Clone, Default)]
pub(in crate::paste) struct Origin {
    /// The user's line: the one that holds the statement, uses the macro or includes the file.
    pub span: Span,
    /// Whether the text is that line's, column for column.
    pub is_verbatim: bool,
    /// The included file, and the line in it.
    pub file: Option<(Rc<str>, u32)>,
}

impl Origin {
    /// Puts `diagnostic` on the user's line, and names the included one.
    pub fn place(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.span = self.span_of(diagnostic.span);
        if let Some((name, line)) = &self.file {
            diagnostic.message += &format!(" (line {line} of {})", quote(name));
        }
        diagnostic
    }

    fn span_of(&self, span: Span) -> Span {
        if self.is_verbatim && span.column > 0 { Span { line: self.span.line, ..span } } else { self.span }
    }
}

#[derive(Default)]
pub(in crate::paste) struct Output {
    pub lines: Vec<(String, Origin)>,
    /// These are about the user's lines already.
    pub diagnostics: Vec<Diagnostic>,
    pub ignored: Vec<Span>,
}

impl Output {
    /// No lines, and one error about the whole input.
    pub fn refusal(span: Span, message: String) -> Self {
        Self { diagnostics: vec![Diagnostic::error(span, message).everywhere()], ..Self::default() }
    }

    /// The lines, numbered in their own order.
    pub fn numbered(&self) -> Vec<Line<'_>> {
        let lines = self.lines.iter().zip(1..);
        lines.map(|((text, origin), number)| Line { number, offset: origin.span.column - 1, text }.skip(0)).collect()
    }

    /// Makes a listing of [those](Self::numbered) lines refer to the user's.
    pub fn restore(&self, listing: &mut Listing) {
        let none = Origin::default();
        let origin = |line: u32| self.lines.get((line as usize).wrapping_sub(1)).map_or(&none, |(_, origin)| origin);
        for diagnostic in
            listing.diagnostics.iter_mut().filter(|it| it.also.is_empty() && !origin(it.span.line).is_verbatim)
        {
            // One that shares its statement with instructions, as in the assembler's own macros, may be among them.
            let next = listing.instructions.iter().position(|instruction| instruction.line >= diagnostic.span.line);
            let shares = listing.instructions.iter().any(|instruction| instruction.line == diagnostic.span.line);
            diagnostic.index = (!shares).then(|| next.unwrap_or(listing.instructions.len()));
        }
        let renumber = |line: &mut u32| *line = origin(*line).span.line;
        listing.instructions.iter_mut().for_each(|instruction| renumber(&mut instruction.line));
        listing.labels.iter_mut().for_each(|label| renumber(&mut label.line));
        listing.markers.iter_mut().for_each(|marker| renumber(&mut marker.line));

        // A macro's line is dimmed only if it makes no instruction.
        let mut has_code = vec![false; self.lines.last().map_or(0, |(_, origin)| origin.span.line as usize) + 1];
        listing.instructions.iter().for_each(|instruction| has_code[instruction.line as usize] = true);
        listing.ignored.retain_mut(|span| {
            let origin = origin(span.line);
            *span = origin.span_of(*span);
            origin.is_verbatim || !std::mem::replace(&mut has_code[span.line as usize], true)
        });
        listing.ignored.extend(&self.ignored);

        for mut diagnostic in std::mem::replace(&mut listing.diagnostics, self.diagnostics.clone()) {
            diagnostic.also.iter_mut().for_each(renumber);
            let diagnostic = origin(diagnostic.span.line).place(diagnostic);
            let is_repeat = |last: &Diagnostic| last.span == diagnostic.span && last.message == diagnostic.message;
            if let Some(last) = listing.diagnostics.last_mut().filter(|last| is_repeat(last)) {
                last.index.take_if(|index| Some(*index) != diagnostic.index);
            } else {
                listing.diagnostics.push(diagnostic);
            }
        }
        listing.sort_ignored();
        listing.sort_diagnostics();
    }
}
