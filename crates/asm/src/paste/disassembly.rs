//! Rows with columns: the output of disassemblers, debuggers, profilers and JIT compilers.

use super::layout::{Layout, MOST_LEADING_NUMBERS, bytes_of, resembles};
use super::row::{Number, Row, Shape};
use super::transcript::{Entry, Fit, Transcript, fit};
use super::weights::{self, Weight};
use super::words::{
    first_word, is_instruction, names_register, split_field, starts_with_mnemonic, without_comment, without_label,
};
use super::{Line, dump, headers, symbols};
use crate::assembler::marker;
use crate::text::{contains_folded, starts_with_any, strip_prefix_folded, strip_suffix_folded};
use crate::{Diagnostic, parser};

/// How tools begin a row that holds data.
const DATA: [&str; 7] = ["??", "jump table", "dd ", "dq ", "dw ", ".long", ".quad"];

/// Parts of the names of IDA's sections that hold no code.
const DATA_SECTIONS: [&str; 4] = ["data", "bss", "extern", "got"];

/// How many words into an ignored row an instruction is looked for.
const MOST_UNKNOWN_COLUMNS: usize = 12;

/// The most bytes that one `<rep N>` of NASM's stands for.
const MOST_REPEATED_BYTES: u64 = 1024;

pub(super) fn read<'a>(rows: &[Row<'a>], layout: &Layout, transcript: &mut Transcript<'a>) {
    let mut reader = Reader {
        layout: *layout,
        transcript,
        numbers: Vec::new(),
        bytes: Vec::new(),
        line_number: "",
        echoes_source: echoes_source(rows, layout),
        has_headers: rows.iter().any(|row| headers::function_name(row).is_some()),
        weight_column: weights::Column::of(rows),
        function_start: 0,
        dump: Vec::new(),
    };
    for (index, row) in rows.iter().enumerate() {
        if !reader.take(row, rows.get(index + 1)) {
            reader.pass_over(row);
        }
    }
    reader.apply_dump();
}

struct Reader<'a, 'b> {
    layout: Layout,
    transcript: &'b mut Transcript<'a>,
    /// The current row's numbers and machine code.
    numbers: Vec<Number<'a>>,
    bytes: Vec<u8>,
    /// The first number of the last row with bytes, if it is not one of them. Listings repeat it when they wrap.
    line_number: &'a str,
    echoes_source: bool,
    has_headers: bool,
    weight_column: weights::Column,
    /// The first entry of the current function, and the hex dump that followed its text.
    function_start: usize,
    dump: Vec<u8>,
}

impl<'a> Reader<'a, '_> {
    /// Reads one row, and says whether it was of any use.
    fn take(&mut self, row: &Row<'a>, next: Option<&Row>) -> bool {
        if headers::note(row, self.transcript) {
            self.apply_dump();
            self.transcript.end_run();
            if !row.is_statement {
                return row.columns.ends_with(">:");
            }
        }
        if marker(row.text.text).is_some() {
            self.transcript.entries.push(Entry::new(row.text));
            return true;
        }
        if self.take_dump(row) {
            return true;
        }
        if row.text.text.starts_with([';', '#']) {
            return false;
        }
        self.numbers.clear();
        self.numbers.extend(row.numbers());
        let column = self.byte_column(row, next);
        let address = self.layout.address(&self.numbers[..column.unwrap_or(self.numbers.len())]);
        if address.is_some_and(|address| DATA_SECTIONS.iter().any(|name| contains_folded(address.section, name))) {
            return false;
        }
        let (text, weight_after) =
            if address.is_some() || column.is_some() { statement(row) } else { (row.text, None) };
        let entry = Entry {
            address: address.and_then(|address| address.value()),
            weight: self.weight_column.weight(row).or(weight_after),
            ..Entry::new(text)
        };
        let is_undecoded = starts_with_any(text.text, &["(bad)", "<unknown>"])
            || column.is_none() && entry.address.is_some() && starts_with_any(text.text, &[".byte"]);
        if is_undecoded || starts_with_any(without_label(text.text), &DATA) {
            if is_undecoded && entry.address.is_some() {
                let message = "the disassembler could not decode this, so it is taken for data";
                self.transcript.diagnostics.push(Diagnostic::gap(text.span(), message));
            }
            self.transcript.end_run();
            return false;
        }
        match column {
            Some(column) => {
                self.line_number = self.numbers[..column].first().map_or(self.line_number, |number| number.digits);
                self.repeat_bytes(row);
                self.transcript.push_bytes(entry, &self.bytes);
                true
            }
            None => self.take_text(row, entry),
        }
    }

    /// Ignores a row, unless an instruction seems to follow a column that was not understood.
    fn pass_over(&mut self, row: &Row) {
        let has_address = !row.columns.is_empty() && self.layout.address(&self.numbers).is_some();
        if !self.echoes_source && !row.is_statement && hides_instruction(row.text.text, has_address) {
            let message = "this looks like an instruction, but what comes before it is no known column; delete that";
            self.transcript.diagnostics.push(Diagnostic::error(row.line.span(), message));
        } else {
            self.transcript.ignore(row.line);
        }
    }

    /// How many of the row's numbers come before its machine code, which is left in `self.bytes`.
    fn byte_column(&mut self, row: &Row, next: Option<&Row>) -> Option<usize> {
        let (numbers, bytes) = (&self.numbers, &mut self.bytes);
        let wraps = self.transcript.is_mid_instruction();
        let after_textless = self.transcript.entries.last().is_some_and(|entry| entry.line.text.is_empty());
        let is_position = |number: &&Number| {
            let is_next = number.digits.len() >= 4 && number.value() == self.transcript.next_address;
            number.shape > Shape::Bare || is_next || (number.digits == self.line_number && numbers.len() > 1)
        };
        let leading = numbers.iter().take(2).take_while(is_position).count();
        let address = |column: usize| self.layout.address(&numbers[..column]).and_then(|number| number.value());
        let follows = |column| address(column).is_some() && address(column) == self.transcript.next_address;
        let is_textless = row.text.text.is_empty();

        if (is_textless || after_textless) && (wraps || is_textless && leading > 0) {
            let goes_on = if address(leading).is_some() { follows(leading) || wraps && is_textless } else { true };
            if goes_on && bytes_of(numbers, leading, bytes).is_some() {
                return Some(leading);
            }
        }
        if let Some(column) = self.layout.byte_column
            && let Some(fit) = bytes_of(numbers, column, bytes)
        {
            let is_placed = address(column).is_some() || self.layout.address.is_none();
            let is_whole = matches!(fit, Fit::One(_)) && !is_textless;
            let text_follows = is_textless && matches!(fit, Fit::Partial) && address(column).is_some();
            if is_placed && (row.is_statement || is_whole) || follows(column) || text_follows {
                return Some(column);
            }
        }
        // Compiler Explorer puts the bytes on a line above their instruction, and one paste may mix layouts.
        let text = if is_textless { next.filter(|next| next.is_statement)? } else { row };
        let column = (0..=MOST_LEADING_NUMBERS).find(|&column| match bytes_of(numbers, column, bytes) {
            Some(Fit::One(instruction)) if text.is_statement => {
                (bytes.len() > 1 && numbers.len() > 1 || is_textless) && resembles(&instruction, text.text.text)
            }
            _ => false,
        })?;
        if !is_textless && numbers.len() > column + 1 {
            self.layout.byte_column = Some(column);
        }
        Some(column)
    }

    fn repeat_bytes(&mut self, row: &Row) {
        let digits = row.place().and_then(|place| strip_prefix_folded(place, "rep "));
        let Some(count) = digits.and_then(parser::address) else { return };
        if count.saturating_mul(self.bytes.len() as u64) <= MOST_REPEATED_BYTES {
            self.bytes = self.bytes.repeat(count as usize);
        } else {
            let message =
                format!("a listing's line may repeat to {MOST_REPEATED_BYTES} bytes; paste the source instead");
            self.transcript.diagnostics.push(Diagnostic::error(row.line.span(), message));
        }
    }

    /// Takes a row that has no bytes.
    fn take_text(&mut self, row: &Row<'a>, mut entry: Entry<'a>) -> bool {
        let text = entry.line.text;
        let code = without_comment(text);
        let is_label = !code.is_empty() && without_label(code).is_empty() && !code.contains(['(', '!', '`', '/', '[']);
        let is_wanted = if entry.address.is_none() {
            // Where instructions have addresses, a row with some other number in front is a numbered line of the
            // source.
            let is_source = self.echoes_source || !self.numbers.is_empty() && self.layout.address.is_some();
            // Under a tool's header, a label comes from the echoed source or is a file's name. It is kept only where
            // branches have no bytes to give their targets.
            let is_needless = self.has_headers && (self.layout.byte_column.is_some() || code.rfind('.') > Some(0));
            if is_label { !is_needless } else { !is_source && is_instruction(text) }
        } else if self.layout.byte_column.is_some() {
            is_label || is_instruction(text)
        } else {
            let is_noise = starts_with_any(text, &["block ", "r_x86_64", "image_rel", "x86_64_reloc"]);
            !is_noise && text.starts_with(|c: char| c.is_ascii_alphabetic() || "._$?@{".contains(c))
        };
        if !is_wanted {
            return false;
        }
        let bytes_above =
            self.transcript.entries.last_mut().filter(|last| last.line.text.is_empty() && !last.bytes.is_empty());
        if let Some(above) = bytes_above
            .filter(|above| row.is_statement && above.line.number + 1 == row.line.number && above.address.is_none())
        {
            *above = Entry { bytes: above.bytes.clone(), ..entry };
            return true;
        }
        if self.layout.address.is_none() && entry.address.is_none() {
            let offset = self.numbers.last().filter(|number| number.shape == Shape::Colon).map(|number| number.digits);
            entry.rewritten = symbols::for_perf(code, offset, self.transcript.functions.len());
        } else if entry.address.is_some() {
            entry.rewritten = symbols::with_numeric_target(code);
        }
        if !is_label {
            self.transcript.end_run();
        }
        self.transcript.entries.push(entry);
        true
    }

    /// Collects the hex dump that Go's compiler prints after a function's text, and passes over those of data.
    fn take_dump(&mut self, row: &Row) -> bool {
        if self.layout.byte_column.is_some() || self.layout.address != Some(Shape::Marked) {
            return false;
        }
        let address = dump::parse(row.line.text, &mut self.bytes).and_then(|position| position.address);
        if address.is_none() || self.bytes.len() <= usize::from(row.is_statement) * 2 {
            return false;
        }
        if address == Some(self.dump.len() as u64) && self.function_start < self.transcript.entries.len() {
            self.dump.append(&mut self.bytes);
        } else {
            self.apply_dump();
            self.transcript.ignore(row.line);
        }
        true
    }

    /// Gives each line of the function that has just ended its bytes from the dump, if that covers them all.
    fn apply_dump(&mut self) {
        let entries = &mut self.transcript.entries[self.function_start..];
        let mut end = self.dump.len();
        let is_covered = entries.iter().all(|entry| entry.address.is_some_and(|address| address < end as u64));
        if is_covered && entries.is_sorted_by_key(|entry| entry.address) {
            let base = self.transcript.bytes.len();
            self.transcript.bytes.append(&mut self.dump);
            for index in (0..entries.len()).rev() {
                let start = entries[index].address.unwrap_or(0) as usize;
                let mut bytes = base + start..base + end;
                // `REP` and `LOCK` are on lines of their own.
                if !bytes.is_empty()
                    && matches!(fit(&self.transcript.bytes[bytes.clone()]), Fit::Partial)
                    && let Some(next) = entries.get_mut(index + 1)
                {
                    bytes.end = std::mem::take(next).bytes.end;
                    entries[index].line.text = "";
                }
                entries[index].bytes = bytes;
                end = start;
            }
        }
        self.dump.clear();
        self.function_start = self.transcript.entries.len();
    }
}

/// The row's text without its comment and the columns after it, and a weight among those.
fn statement<'a>(row: &Row<'a>) -> (Line<'a>, Option<Weight>) {
    // `|` ends x64dbg's column, but is an operator elsewhere.
    let has_rules = row.columns.trim_ascii_end().ends_with('|');
    let end = row.text.text.bytes().position(|byte| byte == b';' || byte == b'|' && has_rules);
    let mut line = row.text.take(end.unwrap_or(row.text.text.len()));
    // WinDbg makes a link of each jump.
    if let Some(jump) = strip_suffix_folded(line.text, "branch").filter(|jump| jump.trim_ascii_end().ends_with(')')) {
        line = line.take(jump.len());
    }
    // Go parts an instruction's own operands with a tab too.
    weights::split_off(line, row.columns.contains('\t') && !row.columns.contains('('))
}

/// Whether an instruction starts a few words into `text`, after something like a column.
fn hides_instruction(text: &str, mut has_address: bool) -> bool {
    let mut rest = if text.starts_with('/') { "" } else { without_comment(text) };
    (0..MOST_UNKNOWN_COLUMNS).any(|_| {
        let column;
        (column, rest) = split_field(rest);
        has_address |= column.bytes().filter(u8::is_ascii_hexdigit).count() >= 8 && column.contains('0');
        let has_digit = column.bytes().any(|byte| byte.is_ascii_digit());
        let is_column = has_digit || !column.bytes().any(|byte| byte.is_ascii_alphabetic());
        let takes_register = || names_register(split_field(split_field(rest).1).0);
        is_column
            && starts_with_mnemonic(rest)
            && (has_address || (has_digit || column == "|") && takes_register())
            && is_instruction(rest)
    })
}

/// Whether the source lines between the instructions are assembly too, so that each instruction is there twice.
fn echoes_source(rows: &[Row], layout: &Layout) -> bool {
    let is_unplaced = |row: &Row| row.is_statement && row.columns.is_empty() && is_instruction(row.text.text);
    let stem =
        |row: &Row| first_word(row.text.text).bytes().take(2).map(|b| b.to_ascii_lowercase()).collect::<Vec<_>>();
    let is_echo =
        |pair: &&[Row]| is_unplaced(&pair[0]) && !pair[1].columns.is_empty() && stem(&pair[0]) == stem(&pair[1]);
    let echoes = rows.windows(2).filter(is_echo).count();
    layout.address.is_some() && echoes >= 3 && echoes * 2 > rows.iter().filter(|row| is_unplaced(row)).count()
}
