//! `cyclescope batch`.

use super::Status;
use crate::input::Input;
use crate::sheet::{Block, Blocks, Row};
use crate::{cores, output};
use anyhow::{Context, Result, bail};
use clap::Args;
use cyclescope::predict::Predictor;
use cyclescope::range::Estimate;
use cyclescope::report::text::decimal;
use cyclescope_model::Core;
use rayon::prelude::*;
use std::path::PathBuf;

/// How many bad rows are explained.
const MAX_WARNINGS: usize = 10;

const EXAMPLES: &str = "\
The file needs a column `hex`, and may have the columns `mode` (loop, inline or unrolled) and `working_set` (bytes).
Every row is printed again with a column `predicted`: cycles per iteration, or nothing if the row is bad.

Example:
  printf 'hex,mode\\n480fafc0,inline\\n' | cyclescope batch - --cpu zen3";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Batch {
    /// A CSV file; `-` reads standard input
    file: PathBuf,
    /// A core by id or name, or `native`
    #[arg(long, value_name = "ID", default_value = Core::DEFAULT_ID)]
    cpu: String,
    #[command(flatten)]
    model: cores::ModelOption,
    /// Add the columns `low` and `high`, between which the hardware's figure is likely to lie
    #[arg(long)]
    range: bool,
    /// The size of the data, for rows without a `working_set` [default: all in L1]
    #[arg(long, value_name = "SIZE", value_parser = crate::options::size)]
    working_set: Option<f64>,
}

impl Batch {
    pub fn run(self) -> Result<Status> {
        let cpu = self.model.or(None)?.unwrap_or(&self.cpu);
        let [core] = cores::select(cpu)?[..] else { bail!("`batch` takes one core") };
        let input = Input::read(&self.file)?;
        let blocks = Blocks::parse(input.text()?)?;
        let blocks = blocks.with_context(|| format!("{} has no header with a column `hex`", input.name))?;
        let rows = &blocks.sheet.rows;

        let predict = |predictor: &mut Predictor, row: &Row| -> Result<Estimate> {
            let Block { bytes, mode, working_set } = blocks.block(row)?;
            predictor.working_set = working_set.or(self.working_set);
            let estimate = match self.range {
                true => predictor.estimate(&bytes, core, mode),
                false => predictor.throughput(&bytes, core, mode).map(|cycles| Estimate { cycles, range: [cycles; 2] }),
            };
            estimate.map_err(anyhow::Error::msg)
        };
        let predictions: Vec<_> = rows.par_iter().map_init(Predictor::default, predict).collect();

        let columns = &["predicted", "low", "high"][..if self.range { 3 } else { 1 }];
        let mut writer = blocks.sheet.rewrite(columns);
        let mut bad_rows = 0;
        for (row, prediction) in rows.iter().zip(predictions) {
            let figures = prediction.as_ref().map(|&Estimate { cycles, range: [low, high] }| [cycles, low, high]);
            let cell = |column: usize| figures.map_or(String::new(), |figures| decimal(figures[column], 3));
            writer.row(row, &Vec::from_iter((0..columns.len()).map(cell)));
            if let Err(error) = prediction {
                bad_rows += 1;
                if bad_rows <= MAX_WARNINGS {
                    output::warn(&format!("{}:{}: {error}", input.name, row.line));
                }
            }
        }
        if bad_rows > MAX_WARNINGS {
            output::warn(&format!("{bad_rows} of {} rows have no prediction", rows.len()));
        }
        writer.flush()?;
        Ok(Status::Done)
    }
}
