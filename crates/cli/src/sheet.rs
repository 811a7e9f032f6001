//! CSV files as people and spreadsheets save them, and as we write them back.

use anyhow::{Result, anyhow};
use csv::{ReaderBuilder, StringRecord};
use cyclescope_sim::Mode;

/// How many lines of titles and notes may come before the header.
const MAX_PREAMBLE: usize = 20;

/// A table with named columns.
pub struct CsvTable {
    header: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// Its line in the file, from 1.
    pub line: u64,
    fields: StringRecord,
}

impl Row {
    /// The text in a column, or nothing if the row is short.
    pub fn get(&self, column: usize) -> &str {
        self.fields.get(column).unwrap_or_default().trim()
    }
}

impl CsvTable {
    /// Reads the table whose header names one of the columns in `key`, if there is one.
    pub fn parse(text: &str, key: &[&str]) -> Result<Option<Self>> {
        let mut offset = 0;
        for line in text.split_inclusive(['\n', '\r']).take(2 * MAX_PREAMBLE) {
            let has_key =
                |&delimiter: &char| line.split(delimiter).any(|field| key.iter().any(|key| is_named(field, key)));
            if let Some(delimiter) = [',', ';', '\t', '|'].into_iter().find(has_key) {
                let lines_before = text[..offset].lines().count();
                return Self::read(&text[offset..], delimiter as u8, lines_before as u64).map(Some);
            }
            offset += line.len();
        }
        Ok(None)
    }

    fn read(text: &str, delimiter: u8, lines_before: u64) -> Result<Self> {
        let mut reader = ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(text.as_bytes());
        let header = reader.headers()?.iter().map(|name| name.trim().to_owned()).collect();
        let mut rows = Vec::new();
        for fields in reader.into_records() {
            let fields = fields?;
            if fields.iter().any(|field| !field.trim().is_empty()) {
                rows.push(Row { line: lines_before + fields.position().map_or(0, |position| position.line()), fields });
            }
        }
        Ok(Self { header, rows })
    }

    /// The first column that has one of these names.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        self.header.iter().position(|field| names.iter().any(|name| is_named(field, name)))
    }

    /// Whether a row has nothing beyond the header's columns.
    pub fn fits(&self, row: &Row) -> bool {
        row.fields.iter().skip(self.header.len()).all(|field| field.trim().is_empty())
    }

    /// Starts writing the table again. Each of `columns` replaces the one of its name, or else is added.
    pub fn rewrite(&self, columns: &[&str]) -> Rewriter {
        let mut header = self.header.clone();
        // A row may be longer than the header, and none of its text is lost.
        header.resize(self.rows.iter().map(|row| row.fields.len()).fold(header.len(), usize::max), String::new());
        let place = |name: &&str| {
            self.column(&[name]).unwrap_or_else(|| {
                header.push(name.to_string());
                header.len() - 1
            })
        };
        let places = columns.iter().map(place).collect();
        let mut rewriter = Rewriter { places, width: header.len(), text: String::new() };
        rewriter.line(header.iter().map(String::as_str));
        rewriter
    }
}

fn is_named(field: &str, name: &str) -> bool {
    field.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case(name)
}

/// Writes a sheet's rows with new values in some columns.
pub struct Rewriter {
    places: Vec<usize>,
    width: usize,
    text: String,
}

impl Rewriter {
    pub fn row(&mut self, row: &Row, values: &[impl AsRef<str>]) {
        let mut fields = Vec::with_capacity(self.width);
        fields.extend(&row.fields);
        fields.resize(self.width, "");
        for (&place, value) in self.places.iter().zip(values) {
            fields[place] = value.as_ref();
        }
        self.line(fields.into_iter());
    }

    /// Prints the lines so far.
    pub fn flush(&mut self) -> Result<()> {
        crate::output::document(&std::mem::take(&mut self.text))
    }

    fn line<'a>(&mut self, fields: impl Iterator<Item = &'a str>) {
        for (column, field) in fields.enumerate() {
            let needs_quotes = field.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r'));
            let quote = if needs_quotes { "\"" } else { "" };
            // A leading apostrophe keeps a spreadsheet from running text as a formula.
            let is_formula =
                field.trim_start().starts_with(['=', '+', '-', '@']) && field.trim().parse::<f64>().is_err();
            self.text.extend([if column > 0 { "," } else { "" }, quote, if is_formula { "'" } else { "" }]);
            if quote.is_empty() {
                self.text += field;
            } else {
                self.text += &field.replace('"', "\"\"").replace("\r\n", "\n");
            }
            self.text += quote;
        }
        self.text.push('\n');
    }
}

/// A sheet of machine code, with the columns `hex` and perhaps `mode` and `working_set`.
pub struct Blocks {
    pub sheet: CsvTable,
    hex: usize,
    mode: Option<usize>,
    working_set: Option<usize>,
}

/// A row's code, with its mode and the bytes of its data if it gives those.
pub struct Block {
    pub bytes: Vec<u8>,
    pub mode: Option<Mode>,
    pub working_set: Option<f64>,
}

impl Blocks {
    pub fn parse(text: &str) -> Result<Option<Self>> {
        Ok(CsvTable::parse(text, &["hex"])?.and_then(|sheet| {
            let working_set = sheet.column(&["working_set", "working-set", "working set"]);
            Some(Self { hex: sheet.column(&["hex"])?, mode: sheet.column(&["mode"]), working_set, sheet })
        }))
    }

    pub fn hex<'a>(&self, row: &'a Row) -> &'a str {
        row.get(self.hex)
    }

    pub fn mode<'a>(&self, row: &'a Row) -> &'a str {
        self.mode.map_or("", |column| row.get(column))
    }

    pub fn block(&self, row: &Row) -> Result<Block> {
        let text = self.hex(row);
        let spaced = || text.split_whitespace().map(|part| part.trim_start_matches("0x")).collect::<String>();
        let bytes =
            hex::decode(text).or_else(|_| hex::decode(spaced())).map_err(|error| anyhow!("bad hex: {error}"))?;
        let mode = match self.mode(row).to_ascii_lowercase().as_str() {
            "" => None,
            "loop" => Some(Mode::Loop),
            "inline" => Some(Mode::Inline),
            "unrolled" => Some(Mode::Unrolled),
            other => return Err(anyhow!("the mode `{other}` is not loop, inline or unrolled")),
        };
        let size = |text| crate::options::size(text).map_err(|error| anyhow!("the working set `{text}`: {error}"));
        let working_set = self.working_set.map(|column| row.get(column)).filter(|text| !text.is_empty());
        Ok(Block { bytes, mode, working_set: working_set.map(size).transpose()? })
    }
}
