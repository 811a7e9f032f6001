//! Styled lines and tables. Text is made harmless as it enters a [`Line`], so callers need not think about it.

use anstyle::{AnsiColor, Style};
use cyclescope::report::text::printable;
use std::fmt::{Display, Write};
use std::ops::Add;
use unicode_width::UnicodeWidthStr;

/// The column at which prose wraps.
const PROSE_WIDTH: usize = 100;
/// The width beyond which a cell pushes its own row out of line, not its whole column.
const MAX_COLUMN_WIDTH: usize = 72;
const INDENT: &str = "  ";

/// Runs of styled text.
#[derive(Clone, Default)]
pub struct Line(Vec<(Style, String)>);

fn styled(style: Style, text: impl Display) -> Line {
    let text = text.to_string();
    Line(if text.is_empty() { Vec::new() } else { vec![(style, text.chars().map(printable).collect())] })
}

pub fn plain(text: impl Display) -> Line {
    styled(Style::new(), text)
}

pub fn bold(text: impl Display) -> Line {
    styled(Style::new().bold(), text)
}

pub fn dim(text: impl Display) -> Line {
    styled(Style::new().dimmed(), text)
}

pub fn accent(text: impl Display) -> Line {
    styled(AnsiColor::Cyan.on_default().bold(), text)
}

pub fn good(text: impl Display) -> Line {
    styled(AnsiColor::Green.on_default(), text)
}

pub fn caution(text: impl Display) -> Line {
    styled(AnsiColor::Yellow.on_default(), text)
}

pub fn bad(text: impl Display) -> Line {
    styled(AnsiColor::Red.on_default().bold(), text)
}

impl Line {
    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| text.width()).sum()
    }
}

impl Add for Line {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

/// Columns of cells. A column with nothing in it is left out.
pub struct Table {
    header: Vec<Line>,
    flush_right: Vec<bool>,
    rows: Vec<Vec<Line>>,
}

impl Table {
    /// A title that starts with `>` makes its column flush right.
    pub fn new(titles: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let column = |title: &str| (dim(title.strip_prefix('>').unwrap_or(title)), title.starts_with('>'));
        let (header, flush_right) = titles.into_iter().map(|title| column(title.as_ref())).unzip();
        Self { header, flush_right, rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Line>) {
        self.rows.push(cells.into_iter().collect());
    }
}

/// Lines to print.
#[derive(Default)]
pub struct Page(Vec<Line>);

impl Page {
    /// An error or a warning about no place in particular.
    pub fn message(is_error: bool, text: &str) -> Self {
        Self(vec![severity(is_error) + plain(text)])
    }

    pub fn line(&mut self, line: Line) {
        self.0.push(line);
    }

    pub fn indented(&mut self, line: Line) {
        self.line(plain(INDENT) + line);
    }

    /// Says how many of a list's rows were left out, if it has more than `top`.
    pub fn more(&mut self, rows: usize, top: usize) {
        if rows > top {
            self.indented(dim(format!("and {} more; --top 0 lists all", rows - top)));
        }
    }

    /// An empty line, unless the page starts here or has one already.
    pub fn gap(&mut self) {
        if self.0.last().is_some_and(|line| !line.0.is_empty()) {
            self.line(Line::default());
        }
    }

    /// Starts a part that has headings of its own.
    pub fn title(&mut self, text: &str) {
        self.gap();
        self.line(dim("── ") + bold(text) + dim(" ──"));
        self.gap();
    }

    /// The explanation goes beside the heading if it fits there.
    pub fn heading(&mut self, text: &str, explanation: &str) {
        self.gap();
        if text.width() + explanation.width() > PROSE_WIDTH && !explanation.is_empty() {
            self.line(bold(text));
            return self.hanging(Line::default(), dim(explanation));
        }
        self.line(bold(text) + dim(if explanation.is_empty() { String::new() } else { format!("  {explanation}") }));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.hanging(Line::default(), plain(text));
    }

    /// Wrapped prose beside a label.
    pub fn hanging(&mut self, label: Line, text: Line) {
        let margin = label.width();
        let mut line = label;
        for (style, run) in text.0 {
            for word in run.split_inclusive(' ') {
                let after_space = line.width() > margin && line.0.last().is_some_and(|(_, last)| last.ends_with(' '));
                if after_space && line.width() + word.width() > PROSE_WIDTH {
                    line.0.last_mut().map(|(_, last)| last.pop());
                    self.indented(std::mem::replace(&mut line, plain(" ".repeat(margin))));
                }
                line = line + styled(style, word);
            }
        }
        self.indented(line);
    }

    pub fn table(&mut self, table: Table) {
        let mut widths = vec![0; table.header.len()];
        for row in &table.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.width().min(MAX_COLUMN_WIDTH).max(*width);
            }
        }
        for (width, title) in widths.iter_mut().zip(&table.header).filter(|(width, _)| **width > 0) {
            *width = title.width().max(*width);
        }
        let header = Some(table.header).filter(|titles| titles.iter().any(|title| title.width() > 0));
        for row in header.into_iter().chain(table.rows) {
            let (mut line, mut owed) = (Line::default(), 0);
            for ((cell, &width), &flush_right) in row.into_iter().zip(&widths).zip(&table.flush_right) {
                if width == 0 {
                    continue;
                }
                let slack = width.saturating_sub(cell.width());
                owed += INDENT.len() + if flush_right { slack } else { 0 };
                if cell.width() > 0 {
                    line = line + plain(" ".repeat(std::mem::take(&mut owed))) + cell;
                }
                owed += if flush_right { 0 } else { slack };
            }
            self.line(line);
        }
    }

    pub fn render(&self, colour: bool) -> String {
        let mut text = String::new();
        for line in &self.0 {
            for (style, run) in &line.0 {
                if colour {
                    let _ = write!(text, "{style}{run}{style:#}");
                } else {
                    text += run;
                }
            }
            text.push('\n');
        }
        text
    }
}

pub fn severity(is_error: bool) -> Line {
    if is_error { bad("error: ") } else { caution("warning: ") }
}
