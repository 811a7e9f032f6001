//! The user's own work, as a browser stores it.
//!
//! A draft is written only by the [`Session`](crate::Session) that started it, so no tab or visit can overwrite
//! another's. To go on with a draft is to start one that continues it, and the list shows the two as one.

use cyclescope_report::State;
use cyclescope_report::link::{self, Link};
use serde::Serialize;

use crate::fingerprint;

/// How many earlier versions are kept, of all drafts together.
pub const EARLIER_VERSIONS: usize = 20;

const TITLE_CHARACTERS: usize = 100;

/// Names a draft, in the store and in the browser's history. It is positive.
pub type DraftId = f64;

/// A draft at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Revision {
    /// The draft.
    pub id: DraftId,
    /// Its [`DraftSummary::saved`] then.
    pub saved: f64,
}

/// A draft without its texts. This is stored: every later release must read each field, and do without new ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DraftSummary {
    /// Its key.
    pub id: DraftId,
    /// The start of its text. Empty if it has none.
    pub title: String,
    /// When it was last saved, in milliseconds since 1970.
    pub saved: f64,
    /// A permalink's fragment with everything but the texts, and so with a version.
    pub settings: String,
    /// The draft that this one goes on from.
    pub continues: Option<Revision>,
    /// Equal for drafts with the same texts and settings.
    pub fingerprint: Option<u64>,
}

/// A saved state.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Draft {
    /// All but the texts.
    pub summary: DraftSummary,
    /// The text of each variant.
    pub texts: Vec<String>,
}

impl Draft {
    pub(crate) fn new(mut state: State, Revision { id, saved }: Revision, continues: Option<Revision>) -> Self {
        let texts: Vec<_> = state.variants.iter_mut().map(|variant| std::mem::take(&mut variant.source)).collect();
        let active_first = texts.get(state.active as usize).into_iter().chain(&texts);
        let title = active_first.map(|text| title_of(text)).find(|title| !title.is_empty()).unwrap_or_default();
        let settings = link::encode(&Link::new(state, None)).unwrap_or_default();
        let fingerprint = Some(fingerprint((&settings, &texts)));
        Self { summary: DraftSummary { id, title, saved, settings, continues, fingerprint }, texts }
    }

    /// What it holds. The texts open even if the settings cannot, as when a newer release wrote them.
    pub fn into_state(self) -> State {
        let mut state = link::decode(&self.summary.settings).unwrap_or_default().state;
        state.variants.resize_with(self.texts.len(), Default::default);
        state.variants.iter_mut().zip(self.texts).for_each(|(variant, text)| variant.source = text);
        state
    }
}

/// The first words of a text, without the addresses and bytes that a disassembler puts before each line.
fn title_of(text: &str) -> String {
    let is_hex = |word: &&str| {
        let digits = word.trim_start_matches("0x").trim_end_matches(':');
        // `add` and `dec` are hex too.
        let is_number = digits.len() <= 2 || digits.bytes().any(|digit| digit.is_ascii_digit());
        is_number && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    let start = text.trim_ascii_start();
    let start = &start[..start.floor_char_boundary(20 * TITLE_CHARACTERS)];
    let mut words: Vec<_> = start.lines().flat_map(|line| line.split_whitespace().skip_while(is_hex)).collect();
    if words.is_empty() {
        words.extend(start.split_whitespace());
    }
    words.join(" ").chars().take(TITLE_CHARACTERS).collect::<String>().trim_end().into()
}

/// One piece of work.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedDraft {
    /// Its newest draft.
    pub latest: DraftSummary,
    /// The drafts that it continues or repeats, newest first. One that has changed since is listed by itself.
    pub earlier: Vec<DraftSummary>,
}

impl DraftSummary {
    /// Whether this continues or repeats an older draft.
    fn supersedes(&self, older: &Self) -> bool {
        self.continues == Some(Revision { id: older.id, saved: older.saved })
            || self.fingerprint.is_some() && self.fingerprint == older.fingerprint
    }
}

/// The drafts that have any text, newest first.
pub fn list(stored: &[DraftSummary]) -> Vec<ListedDraft> {
    let mut newest_first: Vec<&DraftSummary> = Vec::new();
    for draft in stored.iter().rev().filter(|draft| !draft.title.is_empty()) {
        newest_first.insert(newest_first.partition_point(|newer| newer.saved >= draft.saved), draft);
    }
    let mut listed: Vec<ListedDraft> = Vec::new();
    for draft in newest_first {
        let takes_in =
            |work: &&mut ListedDraft| work.earlier.iter().chain([&work.latest]).any(|it| it.supersedes(draft));
        match listed.iter_mut().find(takes_in) {
            Some(work) => work.earlier.push(draft.clone()),
            None => listed.push(ListedDraft { latest: draft.clone(), earlier: Vec::new() }),
        }
    }
    listed
}

/// The drafts that can go: blank ones, and all but the newest [`EARLIER_VERSIONS`].
pub fn expired(stored: &[DraftSummary]) -> Vec<DraftId> {
    let earlier: Vec<_> = list(stored).into_iter().flat_map(|work| work.earlier).collect();
    let is_old = |draft: &&DraftSummary| earlier.iter().filter(|it| it.saved > draft.saved).count() >= EARLIER_VERSIONS;
    let blank = stored.iter().filter(|draft| draft.title.is_empty());
    earlier.iter().filter(is_old).chain(blank).map(|draft| draft.id).collect()
}
