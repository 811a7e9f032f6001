//! Asks the analyser for what the page shows, and no more: the headline first, then what the open tab needs.

use cyclescope_report::{Comparison, Report, Request, State, View};
use gloo::timers::callback::Timeout;
use js_sys::Date;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::engine::{self, Failure};
use crate::views::Tab;
use crate::widgets::Shared;

/// After this long without an answer, what is showing is marked as out of date. Sooner would flicker.
const PATIENCE_MS: u32 = 150;

/// A tab that took longer than this to compute would hold up the next keystroke, so it waits for a pause in typing.
const FRAME_MS: f64 = 16.0;
const PAUSE_MS: u32 = 120;

/// What the analyser says.
pub enum Answer {
    /// The number of a question, and its report without optional views.
    Headline(u32, Report),
    /// The report with these views.
    Detail(&'static [View], Report),
    /// The variants against the cores.
    Comparison(Comparison),
    /// Typing has paused.
    Paused,
    /// Nothing yet.
    Slow,
    /// It crashed, with this message.
    Crashed(String),
}

/// The latest answers, and the questions that are open.
#[derive(Default)]
pub struct Answers {
    deliver: Callback<Answer>,
    /// What the headline was last asked for, without views.
    asked: Option<Request>,
    /// Its number. A quick answer may already be on its way when the next question is asked.
    question: u32,
    /// Whether the editor has yet to hear which parts of this text are ignored. The list can be long.
    ignored_due: bool,
    headline_due: bool,
    /// The views that were last asked for with `asked`.
    asked_views: &'static [View],
    detail_due: bool,
    /// When the tab's content was last asked for, and how long it took the last time that it came.
    detail_asked_at: f64,
    detail_took: f64,
    pause: Option<Timeout>,
    patience: Option<Timeout>,
    report: Option<Shared<Report>>,
    detail: Option<(&'static [View], Shared<Report>)>,
    /// Whether an answer has been due for a while.
    pub slow: bool,
    /// The last report that had a result. It stays, greyed out, while there are errors, so that the page holds still.
    pub last_good: Option<Shared<Report>>,
    pub comparison: Option<Comparison>,
    /// Why the worker crashed, until it next answers.
    pub crash: Option<String>,
}

impl Answers {
    pub fn new(deliver: Callback<Answer>) -> Self {
        Self { deliver, ..Self::default() }
    }

    pub fn is_due(&self) -> bool {
        self.headline_due || self.detail_due || self.pause.is_some()
    }

    /// The report of the present state, once it is here.
    pub fn current(&self) -> Option<&Shared<Report>> {
        self.report.as_ref().filter(|_| !self.headline_due)
    }

    /// The report to show: the last one, unless the next is long in coming.
    pub fn shown(&self) -> Option<&Shared<Report>> {
        self.report.as_ref().filter(|_| !(self.headline_due && self.slow))
    }

    /// The last report with `views`.
    pub fn detail(&self, views: &[View]) -> Option<&Shared<Report>> {
        match &self.detail {
            _ if views.is_empty() => self.last_good.as_ref(),
            Some((held, report)) if *held == views => Some(report),
            _ => None,
        }
    }

    /// Drops what belongs to other code, so that it does not show for a moment.
    pub fn forget_details(&mut self) {
        (self.detail, self.comparison, self.asked_views) = (None, None, &[]);
        self.detail_took = 0.0;
    }

    /// Asks for whatever `state` needs that is not here. Returns whether the headline is on its way.
    pub fn ask(&mut self, state: &State) -> bool {
        let request = state.request();
        if self.asked.as_ref() != Some(&request) {
            let same_text = |asked: &Request| asked.source == request.source && asked.syntax == request.syntax;
            self.ignored_due |= !self.asked.as_ref().is_some_and(same_text);
            let views = self.ignored_due.then_some(View::Ignored).into_iter().collect();
            self.question += 1;
            let (number, question) = (self.question, Request { views, ..request.clone() });
            (self.asked, self.asked_views, self.headline_due) = (Some(request), &[], true);
            self.pause = None;
            engine::cancel("detail");
            self.wait_for(async move { Ok(Answer::Headline(number, engine::analyze("headline", &question).await?)) });
        } else if !self.headline_due {
            self.ask_for_tab(state);
        }
        self.headline_due
    }

    pub fn ask_again(&mut self, state: &State) {
        self.asked = None;
        self.ask(state);
    }

    /// Takes in an answer. If the headline is now settled, returns whether its report lists the ignored text.
    pub fn take(&mut self, answer: Answer, state: &State) -> Option<bool> {
        let mut settled = None;
        match answer {
            Answer::Slow => self.slow = true,
            Answer::Headline(number, _) if number != self.question => {}
            Answer::Headline(_, report) => {
                let report = Shared::new(report);
                if !report.results.is_empty() {
                    self.last_good = Some(report.clone());
                }
                (self.report, self.crash, self.headline_due, self.detail_due) = (Some(report), None, false, false);
                settled = Some(std::mem::take(&mut self.ignored_due));
                if self.detail_took > FRAME_MS {
                    let deliver = self.deliver.clone();
                    self.pause = Some(Timeout::new(PAUSE_MS, move || deliver.emit(Answer::Paused)));
                } else {
                    self.ask_for_tab(state);
                }
            }
            Answer::Paused => self.ask_for_tab(state),
            Answer::Detail(views, report) => {
                self.note_detail();
                if !report.results.is_empty() || views == [View::Regions] {
                    self.detail = Some((views, Shared::new(report)));
                }
            }
            Answer::Comparison(comparison) => {
                self.note_detail();
                self.comparison = Some(comparison);
            }
            Answer::Crashed(message) => {
                (self.report, self.comparison, self.asked, self.crash) = (None, None, None, Some(message));
                (self.headline_due, self.detail_due, settled) = (false, false, Some(false));
            }
        }
        if !self.is_due() {
            (self.patience, self.slow) = (None, false);
        }
        settled
    }

    fn note_detail(&mut self) {
        (self.detail_due, self.detail_took) = (false, Date::now() - self.detail_asked_at);
    }

    fn ask_for_tab(&mut self, state: &State) {
        (self.pause, self.detail_asked_at) = (None, Date::now());
        let views = Tab::views(state);
        let asked_before = std::mem::replace(&mut self.asked_views, views) == views;
        if Tab::of(state).0 == Tab::Compare {
            let state = state.clone();
            self.detail_due = true;
            self.wait_for(async move { engine::compare("detail", &state).await.map(Answer::Comparison) });
        } else if views.is_empty() {
            engine::cancel("detail");
            (self.detail_due, self.detail_took, self.patience, self.slow) = (false, 0.0, None, false);
        } else if !asked_before {
            let request = Request { views: views.into(), ..state.request() };
            self.detail_due = true;
            self.wait_for(async move { Ok(Answer::Detail(views, engine::analyze("detail", &request).await?)) });
        }
    }

    fn wait_for(&mut self, answer: impl Future<Output = Result<Answer, Failure>> + 'static) {
        let (deliver, remind) = (self.deliver.clone(), self.deliver.clone());
        self.patience.get_or_insert_with(|| Timeout::new(PATIENCE_MS, move || remind.emit(Answer::Slow)));
        spawn_local(async move {
            match answer.await {
                Ok(answer) => deliver.emit(answer),
                Err(Failure::Crashed(message)) => deliver.emit(Answer::Crashed(message)),
                Err(Failure::Superseded) => {}
            }
        });
    }
}
