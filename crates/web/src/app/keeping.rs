//! Keeps the editor, the answers, the address and the drafts in step with the document.

use cyclescope_document::{Answer, Arrival, Change, Document, Effect, fits_address};
use cyclescope_report::State;
use js_sys::Date;
use web_sys::Element;
use yew::prelude::*;

use super::{App, Message, Notice, asking, send_later};
use crate::engine;
use crate::session::{self, drafts};
use crate::widgets::{Shared, flag};

impl App {
    pub(super) fn open(&mut self, context: &Context<Self>, Arrival { mut link, session, fault, set_aside }: Arrival) {
        self.complete_entry(context);
        self.document = Document::open(std::mem::take(&mut link.state));
        self.notices = fault.map(Notice::Link).into_iter().chain(set_aside.map(Notice::SetAside)).collect();
        (self.session, self.recorded, self.overlay) = (session, Some(link), None);
        (self.arrived, self.reveal_path, self.page.is_typing) = (true, true, false);
        if let Some(editor) = &self.editor {
            editor.open(self.document.active().0, &self.document.state().variant().source);
        }
        self.answers.forget();
        if self.session.is_unsaved() {
            self.save(context, Change::Setting);
        }
        self.ask(context);
    }

    /// Makes a change that does not come from the editor.
    pub(super) fn change(&mut self, context: &Context<Self>, kind: Change, change: impl FnOnce(&mut Document)) {
        let (active, loses_text) = (self.document.active(), kind != Change::Setting);
        if loses_text {
            self.complete_entry(context);
            self.answers.forget();
            self.notices.retain(Notice::outlasts_edits);
            self.overlay = None;
        }
        let region = self.document.state().variant().region.clone();
        change(&mut self.document);
        self.page.is_typing = false;
        self.reveal_path |= self.document.state().variant().region != region;
        if let Some(editor) = self.editor.as_ref().filter(|_| loses_text || self.document.active() != active) {
            editor.show(self.document.active().0, &self.document.state().variant().source);
            self.reveal_path = true;
        }
        self.save(context, kind);
        self.ask(context);
    }

    pub(super) fn save(&mut self, context: &Context<Self>, change: Change) {
        self.recorded = None;
        for effect in self.session.changed(self.document.state(), change, session::clock()) {
            perform(context, effect);
        }
    }

    /// Shows the document as it now is, and asks for what that needs.
    pub(super) fn ask(&mut self, context: &Context<Self>) {
        self.page.state = Shared::new(self.document.state().clone());
        let state = &self.page.state;
        let question = self.answers.ask(state, asking::detail(state), Date::now());
        self.asker.send(question, &self.answers);
        self.settle(context);
    }

    pub(super) fn take_answer(&mut self, context: &Context<Self>, answer: Answer) {
        let (state, awaited_headline) = (&self.page.state, self.answers.awaits_headline());
        let question = self.answers.take(answer, state, asking::detail(state), Date::now());
        self.asker.send(question, &self.answers);
        if awaited_headline {
            self.settle(context);
        }
        if self.page.cores.is_empty() && awaited_headline && self.answers.current().is_some() {
            Self::ask_for_cores(context);
        }
    }

    /// Does what has to wait until the report is that of the state, if it now is, or if there will be none.
    fn settle(&mut self, context: &Context<Self>) {
        if self.answers.awaits_headline() {
            return;
        }
        if let Some(report) = self.answers.current().cloned() {
            if self.document.anchor_region(&report) {
                self.page.state = Shared::new(self.document.state().clone());
                self.answers.restate(&self.page.state);
            }
            if let Some(drift) = self.recorded.take().and_then(|link| link.drift(&report)) {
                self.notify(Notice::Drift(drift));
            }
        }
        self.mark_up();
        self.update_address(context);
    }

    pub(super) fn update_address(&mut self, context: &Context<Self>) {
        let state = self.page.state.clone();
        if fits_address(&state) {
            self.write_address(context, &state);
        } else {
            send_later(context, async move {
                let part = engine::excerpt("address", &state).await.ok()?;
                Some(Message::Excerpt(state, part))
            });
        }
    }

    pub(super) fn write_address(&mut self, context: &Context<Self>, state: &State) {
        let effect = self.session.write_address(state, self.answers.current().map(|report| &**report));
        effect.into_iter().for_each(|effect| perform(context, effect));
    }

    /// Brings the history entry up to date before another is added, even if its analysis has not ended.
    fn complete_entry(&mut self, context: &Context<Self>) {
        self.write_address(context, &self.page.state.clone());
    }

    /// Shows the report in the editor, if it is that of the state.
    pub(super) fn mark_up(&mut self) {
        let (Some(editor), Some(report)) = (&self.editor, self.answers.current().cloned()) else { return };
        editor.mark_up(&report, self.answers.take_ignored(), std::mem::take(&mut self.reveal_path));
    }

    /// Tells screen readers and scripts whether an answer is due. It bypasses Yew, to spare a keystroke one rendering.
    pub(super) fn mark_busy(&self) {
        if let Some(results) = self.results_node.cast::<Element>() {
            let _ = results.set_attribute("aria-busy", flag(self.answers.is_due()));
        }
    }
}

fn perform(context: &Context<App>, effect: Effect) {
    match effect {
        Effect::WriteAddress { fragment, entry, push } => session::write_address(&fragment, entry.to_number(), push),
        Effect::Save(draft) => {
            let (id, saving) = (draft.summary.id, drafts::save(&draft));
            send_later(context, async move { Some(Message::Saved(id, saving.await)) });
        }
    }
}
