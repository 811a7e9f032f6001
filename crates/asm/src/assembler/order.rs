//! Moves code for other sections out of the function that it interrupts.
//!
//! In a listing, each instruction runs on into the next. After `.pushsection` or `.subsection`, the text's does not.

use super::Assembler;
use super::program::{Item, Kind, falls_through, is_call, is_local};

impl Assembler {
    pub(super) fn put_in_order(&mut self) {
        let sections =
            self.program.items.iter().filter(|it| matches!(it.kind, Kind::Instruction(_))).map(|it| it.section);
        if sections.clone().min() == sections.max() && !self.sections.has_subsections() {
            return;
        }
        let mut pieces = self.pieces();
        // A subsection follows all of its section.
        let later: Vec<_> = pieces.extract_if(.., |piece| self.sections.is_subsection(piece.0)).collect();
        let program = &mut self.program;
        let (items, mut instructions) = (std::mem::take(&mut program.items), std::mem::take(&mut program.instructions));
        let mut places = vec![0; items.len()];
        let mut open_section = None;
        for (section, piece) in pieces.into_iter().chain(later) {
            let first = piece
                .iter()
                .find_map(|&it| if let Kind::Instruction(index) = items[it].kind { Some(index) } else { None });
            program.section = self.sections.parent(section);
            if let Some(first) = first.filter(|_| open_section.is_some_and(|open| open != section)) {
                // The code before would seem to run on into this, so this is made a function.
                let symbol = self.context.symbols.intern(&format!("{}\n", self.sections.name(section)));
                self.context.symbols[symbol].exported = true;
                program.add_label(symbol, instructions[first].line);
            }
            for old in piece {
                places[old] = program.items.len();
                let Item { kind, anchor, .. } = items[old];
                match kind {
                    Kind::Instruction(index) => {
                        let instruction = std::mem::take(&mut instructions[index]);
                        open_section = (falls_through(&instruction) && !is_call(&instruction)).then_some(section);
                        program.instruction(instruction, anchor);
                    }
                    Kind::Label(label) => {
                        program.labels[label].item = places[old];
                        program.push(kind, anchor);
                    }
                    _ => program.push(kind, anchor),
                }
            }
        }
        program.references.iter_mut().for_each(|reference| reference.item = places[reference.item]);
        program.references.sort_by_cached_key(|reference| reference.item);
    }

    /// The items as pieces of one section each, in the order in which they begin. A piece ends where a function does.
    fn pieces(&self) -> Vec<(usize, Vec<usize>)> {
        let program = &self.program;
        let mut pieces: Vec<(usize, Vec<usize>)> = Vec::new();
        // For each section: its piece, and the items after its last instruction.
        let mut open = vec![(None::<usize>, Vec::new()); program.section_count()];
        for (index, item) in program.items.iter().enumerate() {
            let (piece, waiting) = &mut open[item.section];
            waiting.push(index);
            if !matches!(item.kind, Kind::Instruction(_)) {
                continue;
            }
            let starts_function = |&item: &usize| {
                let Kind::Label(label) = program.items[item].kind else { return false };
                let (symbols, symbol) = (&self.context.symbols, program.labels[label].symbol);
                symbols[symbol].exported || !is_local(symbols.name(symbol)) && !symbols[symbol].jumped_to
            };
            piece.take_if(|_| waiting.iter().any(starts_function));
            let piece = *piece.get_or_insert_with(|| {
                pieces.push((item.section, Vec::new()));
                pieces.len() - 1
            });
            pieces[piece].1.append(waiting);
        }
        for (section, (piece, mut waiting)) in open.into_iter().enumerate() {
            match piece {
                Some(piece) => pieces[piece].1.append(&mut waiting),
                None => pieces.push((section, waiting)),
            }
        }
        pieces
    }
}
