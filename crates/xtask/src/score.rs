//! Predictions beside their timings, as `cyclescope batch` prints them.

use std::rc::Rc;

use anyhow::{Context, Result};

/// One timed block.
pub struct Row {
    pub hex: String,
    /// The set's own label for what the row probes; empty if it has none.
    pub group: String,
    pub cycles: f64,
    /// 0 if there is no prediction, which makes the row wholly wrong.
    pub predicted: f64,
    /// Both 0 if there is no prediction, or ranges were not asked for.
    pub range: [f64; 2],
}

impl Row {
    /// In percent; negative if the prediction is too fast.
    pub fn error(&self) -> f64 {
        100.0 * (self.predicted / self.cycles - 1.0)
    }
}

/// The rows of a set, or some of them, in their order. All figures are in percent.
#[derive(Default)]
pub struct Scored(pub Vec<Rc<Row>>);

impl Scored {
    pub fn read(output: &str) -> Result<Scored> {
        let mut reader = csv::Reader::from_reader(output.as_bytes());
        let header = reader.headers()?.clone();
        let column =
            |name| header.iter().position(|title| title == name).with_context(|| format!("no column `{name}`"));
        let (hex, cycles, predicted, group) =
            (column("hex")?, column("cycles")?, column("predicted")?, column("group").ok());
        let range = ["low", "high"].map(|name| column(name).ok());
        let row = |record: csv::Result<csv::StringRecord>| {
            let record = record?;
            Ok(Rc::new(Row {
                hex: record[hex].into(),
                group: group.map_or("", |group| &record[group]).into(),
                cycles: record[cycles].parse()?,
                predicted: record[predicted].parse().unwrap_or(0.0),
                range: range.map(|column| column.and_then(|column| record[column].parse().ok()).unwrap_or(0.0)),
            }))
        };
        Ok(Scored(reader.records().map(row).collect::<Result<_>>()?))
    }

    /// The rows that may guide a change to a model.
    pub fn tuning(&self) -> Self {
        self.part(false)
    }

    /// Every fifth row. Nothing is chosen by these, so they show how a model does on rows that it was not tuned on.
    pub fn held_out(&self) -> Self {
        self.part(true)
    }

    fn part(&self, held_out: bool) -> Self {
        let rows = self.0.iter().enumerate().filter(|(index, _)| (index % 5 == 4) == held_out);
        Self(rows.map(|(_, row)| row.clone()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn mean_error(&self) -> f64 {
        self.mean(|row| row.error().abs())
    }

    pub fn bias(&self) -> f64 {
        self.mean(Row::error)
    }

    pub fn share_within(&self, limit: f64) -> f64 {
        self.share(|row| row.error().abs() <= limit + 1e-7)
    }

    /// The share of rows that are in their range, give or take the 2% by which timings scatter.
    pub fn covered(&self) -> f64 {
        self.share(|row| (0.98 * row.range[0]..=1.02 * row.range[1]).contains(&row.cycles))
    }

    pub fn mean_width(&self) -> f64 {
        self.mean(|row| 100.0 * (row.range[1] - row.range[0]) / row.cycles)
    }

    fn share(&self, holds: impl Fn(&Row) -> bool) -> f64 {
        self.mean(|row| if holds(row) { 100.0 } else { 0.0 })
    }

    fn mean(&self, of_row: impl Fn(&Row) -> f64) -> f64 {
        self.0.iter().map(|row| of_row(row)).sum::<f64>() / self.len().max(1) as f64
    }
}

#[test]
fn the_fifth_row_is_held_out_and_a_missing_prediction_is_wholly_wrong() {
    let scored = Scored::read("hex,cycles,predicted\n90,2,2.5\n90,2,1.5\n90,2,2\n90,2,2\nzz,2,\n90,2,2\n").unwrap();
    assert_eq!([&scored, &scored.tuning(), &scored.held_out()].map(|rows| rows.mean_error()), [25.0, 10.0, 100.0]);
}

#[test]
fn a_range_covers_a_timing_that_is_within_two_percent_of_it() {
    let scored =
        Scored::read("hex,cycles,predicted,low,high\n90,2,1,1,1.97\n90,2,1,1,1.95\n90,2,,,\n90,2,2,2,2\n").unwrap();
    assert_eq!((scored.covered(), scored.mean_width()), (50.0, 24.0));
}
