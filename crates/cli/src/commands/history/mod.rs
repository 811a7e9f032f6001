//! `cyclescope history`.

mod charts;
mod git;
mod html;
mod json;
mod wording;

use super::Status;
use crate::input::Input;
use crate::options::{self, LinkOptions};
use crate::text::{self, Page, dim};
use crate::{cores, output};
use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use cyclescope::report::link::{self, Link};
use cyclescope::report::text::{count, printable};
use cyclescope_history::{Addition, Changes, Gap, Report, Step, Store};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cyclescope history add libz.so --store cycles.txt --commit HEAD --cpu zen4,spr
  cyclescope history report --store cycles.txt --since v1.3
  cyclescope history report --store cycles.txt --html --base https://example.org/cyclescope/ > history.html";

const LONGEST_COMMIT_ID: usize = 200;

#[derive(Subcommand)]
#[command(after_help = EXAMPLES)]
pub enum History {
    /// Append a build to a store, which is created if it is missing
    #[command(after_help = EXAMPLES)]
    Add(Add),
    /// Show what changed and in which commits
    #[command(after_help = EXAMPLES)]
    Report(Show),
}

#[derive(Args)]
struct StoreOptions {
    /// The text file that holds the history of one binary
    #[arg(long, value_name = "FILE")]
    store: PathBuf,
    /// Cores by id or name, separated by commas, or `all` or `native` [default: those of the last build, or rkl]
    #[arg(long, value_name = "ID")]
    cpu: Option<String>,
}

#[derive(Args)]
pub struct Add {
    /// The build: a binary or a listing
    binary: PathBuf,
    #[command(flatten)]
    options: StoreOptions,
    /// Any name for the build. If git knows it here, its date, parent and subject are recorded too
    #[arg(long, value_name = "ID")]
    commit: String,
    /// Let it take the place of another build of the same commit
    #[arg(long)]
    replace: bool,
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    options: StoreOptions,
    /// The commit from which drift and steps are shown [default: the first]
    #[arg(long, value_name = "ID")]
    since: Option<String>,
    /// The most rows in each list of the text; 0 for all
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = options::most_rows)]
    top: usize,
    /// Print JSON, with every row and each function's figures
    #[arg(long, group = "format")]
    json: bool,
    /// Print a page with charts, which needs no other file
    #[arg(long, group = "format")]
    html: bool,
    #[command(flatten)]
    link: LinkOptions,
}

impl History {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Add(add) => add.run(),
            Self::Report(show) => show.run(),
        }
    }
}

impl Add {
    fn run(self) -> Result<Status> {
        let (store, id) = (&self.options.store, self.commit.trim());
        let is_plain = id.chars().all(|character| printable(character) == character);
        ensure!(
            is_plain && (1..=LONGEST_COMMIT_ID).contains(&id.len()),
            "--commit needs a name on one line, of at most {LONGEST_COMMIT_ID} bytes"
        );
        let cores = self.options.cpu.as_deref().map(cores::select).transpose()?;
        let (build, has_errors) = super::diff::build(&Input::read(&self.binary)?, &Default::default())?;
        ensure!(!has_errors, "nothing was added, as some lines could not be read");
        let commit = git::describe(id);
        let name = wording::label(&commit);
        let addition = Addition { build: &build, commit, cores, replaces: self.replace };
        let added = output::with_progress("commits", |progress| cyclescope_history::add(store, addition, progress))?;

        warn(&added.warnings);
        let (mut page, functions) = (Page::default(), count(added.functions as u32, "function"));
        page.line(text::plain(match added.was_there {
            true => format!("The store has this build of {name} already."),
            false => format!("Added {name}: {functions}, {} with new code.", added.new_functions),
        }));
        match added.is_first.then(|| git::merge_by_union(store)).transpose().map(Option::flatten) {
            Ok(None) => {}
            Ok(Some(file)) => page.line(dim(format!("Commit {} too: it lets git merge the store.", file.display()))),
            Err(error) => output::warn(&format!("cannot tell git how to merge the store: {error}")),
        }
        output::print(page)?;
        Ok(Status::Done)
    }
}

/// A report, as seen from one commit.
struct View<'a> {
    report: &'a Report<'a>,
    since: usize,
    /// Since that commit, and for a page since others too.
    drift: Changes,
    base: Option<&'a str>,
}

impl Show {
    fn run(self) -> Result<Status> {
        let store = Store::read(&self.options.store)?;
        warn(&store.warnings);
        ensure!(store.commits().len() > 0, "{} has no build yet", self.options.store.display());
        let cores = self.options.cpu.as_deref().map_or_else(|| store.cores(), cores::select)?;
        let since = self.since.as_deref().map_or(Ok(0), |name| git::find(&store, name))?;
        let report = output::with_progress("commits", |progress| Report::new(&store, &cores, progress));
        let name = wording::label(report.commits[since]);
        ensure!(report.main_line.contains(&since), "{name} is on a branch that does not lead to the last commit");

        let offered = if self.html { report.affordable(since, html::DRIFT_BYTES / cores.len()) } else { vec![since] };
        let view = View { report: &report, since, drift: report.drift(&offered), base: self.link.base() };
        match (self.json, self.html) {
            (true, _) => output::json(&json::of(&view))?,
            (_, true) => output::write(html::page(&view, offered).as_bytes())?,
            _ => output::print(view.page(self.top))?,
        }
        Ok(Status::Done)
    }
}

impl View<'_> {
    /// The steps after the chosen commit, the largest first.
    fn steps(&self) -> Vec<&Step> {
        self.report.changes.steps.iter().filter(|step| step.to > self.since).collect()
    }

    /// What could not be compared in those commits, the latest first.
    fn gaps(&self) -> Vec<&Gap> {
        self.report.changes.gaps.iter().rev().filter(|gap| gap.commit > self.since).collect()
    }

    /// The address of a step's comparison; without a playground, only its fragment.
    fn link(&self, step: &Step) -> Option<String> {
        let fragment = link::encode(&Link::new(self.report.state(step)?, None)).ok()?;
        Some(format!("{}#{fragment}", self.base.unwrap_or_default()))
    }

    fn page(&self, top: usize) -> Page {
        let (mut page, report) = (Page::default(), self.report);
        let (drift, steps, gaps) = (&self.drift.steps, self.steps(), self.gaps());
        let since = wording::label(report.commits[self.since]);
        let sections = [
            (wording::drift(report, &since, drift.iter().take(top)), drift.len()),
            (wording::steps(report, steps.iter().copied().take(top)), steps.len()),
            (wording::gaps(report, gaps.iter().copied().take(top)), gaps.len()),
        ];
        for (section, rows) in sections.iter().filter(|(_, rows)| *rows > 0) {
            text::section(&mut page, section, None);
            page.more(*rows, top);
        }
        page.heading("Summary", "");
        page.paragraph(&wording::summary(report));
        page.paragraph(&wording::changes(self));
        page
    }
}

fn warn(warnings: &[String]) {
    const MOST: usize = 5;
    warnings.iter().take(MOST).for_each(|warning| output::warn(warning));
    if warnings.len() > MOST {
        output::warn(&format!("and {} more", warnings.len() - MOST));
    }
}
