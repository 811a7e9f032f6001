//! `cyclescope functions`.

use super::Status;
use crate::input::Input;
use crate::text::{Page, Table, dim, plain};
use crate::{binary, output};
use anyhow::{Result, bail};
use clap::Args;
use cyclescope_asm::Binary;
use serde_json::json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cyclescope functions libz.so
  cyclescope functions libz.so crc
  cyclescope functions libz.so adler32_z --disassemble   the lines that `analyze` refers to";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Functions {
    /// An ELF, Mach-O or PE file; `-` reads standard input
    file: PathBuf,
    /// List only the names that hold all of these words
    query: Option<String>,
    /// Print the code of the function that the query names, or that holds its source line
    #[arg(long, requires = "query", conflicts_with = "json")]
    disassemble: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Functions {
    pub fn run(self) -> Result<Status> {
        let input = Input::read(&self.file)?;
        if !input.is_binary() {
            bail!("{} is not a binary; `cyclescope analyze --view regions` lists the parts of a listing", input.name);
        }
        let binary = input.binary(Binary::open)?;
        let query = self.query.as_deref().unwrap_or_default();
        let found = binary.search(query);
        if self.disassemble {
            output::document(&binary::disassemble(&binary, Some(query), false)?.0.text)?;
        } else if self.json {
            let describe = found
                .iter()
                .map(|it| json!({"name": it.name, "symbols": it.symbols, "address": it.address, "bytes": it.size}));
            output::json(&describe.collect::<Vec<_>>())?;
        } else if found.is_empty() {
            bail!("no function's name holds `{query}`");
        } else {
            let mut table = Table::new([">Address", ">Bytes", "Name"]);
            found.iter().for_each(|it| table.row([dim(format!("{:x}", it.address)), plain(it.size), plain(&it.name)]));
            let mut page = Page::default();
            page.table(table);
            output::print(page)?;
        }
        Ok(Status::Done)
    }
}
