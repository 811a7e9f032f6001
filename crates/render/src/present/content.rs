//! What a presentation is made of.

use super::{Medium, Style, Text};
use crate::{Chart, Curves};
use cyclescope_report::Anchor;

/// Contents under a heading.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// The heading.
    pub title: String,
    /// How to read the contents.
    pub lead: String,
    /// The contents, in order.
    pub contents: Vec<Content>,
}

/// One thing to draw.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Figures to set large, side by side.
    Figures(Vec<Figure>),
    /// A sentence or a few.
    Paragraph(Tone, Text),
    /// Sentences, each beside a label.
    List(Vec<Item>),
    /// Rows and cells.
    Table(Table),
    /// A chart of the analysis that is being presented.
    Chart(Chart),
    /// A chart of several variants. Text leaves it out.
    Curves(Curves),
}

/// What a paragraph is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    /// A conclusion.
    Verdict,
    /// A footnote.
    Note,
    /// A warning about the input.
    Warning,
    /// An error in the input.
    Error,
}

/// A figure with its meaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Its name, which is also its accessible name.
    pub name: &'static str,
    /// The number alone; absent while it is unknown.
    pub value: Option<String>,
    /// Its unit.
    pub unit: String,
    /// What qualifies it.
    pub aside: Text,
    /// What it measures.
    pub meaning: String,
}

/// An entry of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// The source line that it is about.
    pub line: Option<u32>,
    /// A word or a figure.
    pub label: Text,
    /// The sentence.
    pub text: Text,
}

/// Rows and cells. No column is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// Its accessible name.
    pub name: &'static str,
    /// One for each cell of a row.
    pub columns: Vec<Column>,
    /// Headings above those of the columns, each after the index of its first column.
    pub groups: Vec<(usize, Text)>,
    /// The rows.
    pub rows: Vec<Row>,
}

/// A column's heading, and what it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The heading.
    pub title: String,
    /// What it holds.
    pub kind: Kind,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Source lines.
    Line,
    /// Words.
    Words,
    /// Words or bars, which take the spare width.
    Wide,
    /// Instructions, which take the spare width.
    Code,
    /// Figures.
    Number,
    /// The loads on one port.
    Port,
}

/// A row of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// The source line that it is about.
    pub line: Option<u32>,
    /// One for each column.
    pub cells: Vec<Text>,
}

impl Section {
    /// A section with these contents.
    pub fn new(title: &str, lead: &str, contents: impl IntoIterator<Item = Content>) -> Self {
        Self { title: title.into(), lead: lead.into(), contents: contents.into_iter().collect() }
    }
}

impl Kind {
    /// Whether its cells are set flush right.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Line | Self::Number | Self::Port)
    }
}

impl Table {
    /// The groups' headings as a row of cells, for front ends whose cells cannot span columns.
    pub fn group_row(&self) -> Option<Vec<Text>> {
        let heading = |column| self.groups.iter().find(|group| group.0 == column).map(|group| group.1.clone());
        (!self.groups.is_empty()).then(|| (0..self.columns.len()).map(|at| heading(at).unwrap_or_default()).collect())
    }
}

/// Builds a table with a row for each item, a column at a time.
pub struct Rows<T> {
    items: Vec<T>,
    table: Table,
}

impl<T: Copy> Rows<T> {
    /// A table with this accessible name, and no columns yet.
    pub fn new(name: &'static str, items: impl IntoIterator<Item = T>) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        let rows = vec![Row::default(); items.len()];
        Self { items, table: Table { name, columns: Vec::new(), groups: Vec::new(), rows } }
    }

    /// Says which line each row is about. Line 0 is none.
    pub fn about(mut self, line: impl Fn(T) -> u32) -> Self {
        for (row, &item) in self.table.rows.iter_mut().zip(&self.items) {
            row.line = Some(line(item)).filter(|&line| line > 0);
        }
        self
    }

    /// As [`about`](Self::about), and shows the lines in a column: `7`, or `7.2` for a line's second instruction.
    pub fn lines(self, anchor: impl Fn(T) -> Anchor) -> Self {
        let line = |item| anchor(item).line;
        self.about(line).column(Kind::Line, "Line", |item| Style::Plain.when(line(item) > 0, anchor(item)))
    }

    /// Adds a column, unless all its cells would be empty.
    pub fn column<C: Into<Text>>(mut self, kind: Kind, title: &str, cell: impl Fn(T) -> C) -> Self {
        let cells = self.cells(&|item| cell(item).into());
        self.table.add(kind, title, cells);
        self
    }

    /// Adds a figure to each cell of the last column. In plain text that would spoil their alignment, so there it is a
    /// column.
    pub fn beside(mut self, medium: Medium, cell: impl Fn(T) -> Text) -> Self {
        let cells = self.cells(&cell);
        if medium == Medium::Text {
            self.table.add(Kind::Number, "", cells)
        } else {
            self.table.append(cells)
        }
        self
    }

    /// Puts a heading above the columns that follow.
    pub fn group(mut self, heading: Text) -> Self {
        self.table.groups.push((self.table.columns.len(), heading));
        self
    }

    /// The table, unless it has no rows.
    pub fn finish(self) -> Option<Content> {
        (!self.items.is_empty()).then_some(Content::Table(self.table))
    }

    fn cells(&self, cell: &dyn Fn(T) -> Text) -> Vec<Text> {
        self.items.iter().map(|&item| cell(item)).collect()
    }
}

impl Table {
    fn add(&mut self, kind: Kind, title: &str, cells: Vec<Text>) {
        if !cells.iter().all(Text::is_empty) {
            self.columns.push(Column { title: title.into(), kind });
            self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.cells.push(cell));
        }
    }

    fn append(&mut self, cells: Vec<Text>) {
        for (last, more) in self.rows.iter_mut().filter_map(|row| row.cells.last_mut()).zip(cells) {
            *last = std::mem::take(last).and(more);
        }
    }
}
