//! The root component. It owns the document, and turns what happens in the browser into changes to it.

mod asking;
mod chips;
mod keeping;
mod layout;
mod notice;
mod source_pane;

use std::rc::Rc;

use cyclescope_document::drafts::DraftId;
use cyclescope_document::{Answer, Answers, Arrival, Change, Document, Session};
use cyclescope_report::link::Link;
use cyclescope_report::{CoreInfo, State};
use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::File;
use yew::prelude::*;

use crate::controls::{self, Controls};
use crate::editor::{Editor, EditorEvent};
use crate::session::{self, drafts};
use crate::views::{self, Page, Tab};
use crate::widgets::Shared;
use crate::{engine, files, theme};
use asking::Asker;
use notice::Notice;

/// The playground.
pub struct App {
    document: Document,
    /// What the views get. Its state is a copy of the document's.
    page: Page,
    /// Whether the state has been read from the address yet.
    arrived: bool,
    session: Session,
    answers: Answers,
    asker: Asker,
    editor: Option<Editor>,
    editor_node: NodeRef,
    results_node: NodeRef,
    /// The lines that are selected in the editor.
    selection: Option<[u32; 2]>,
    editor_has_focus: bool,
    /// Whether the text or the region is new, so that the editor should scroll to the analysed code once that is known.
    reveal_path: bool,
    /// The figures of the link that was just opened, until they have been held against today's.
    recorded: Option<Link>,
    notices: Vec<Notice>,
    overlay: Option<Overlay>,
    _navigation: EventListener,
}

/// A dialog.
pub enum Overlay {
    /// The examples and the drafts.
    Gallery,
    /// The functions of a binary.
    Functions(File),
    /// Links, embeds and exports.
    Share,
}

/// Something that happened.
pub enum Message {
    /// The browser has gone to another history entry.
    Navigated,
    /// A state takes the place of the present one.
    Arrived(Box<Arrival>),
    /// A view changes the state.
    Changed(controls::Change, String),
    /// The browser has stored this draft, or has refused to.
    Saved(DraftId, bool),
    /// The user acted in the editor.
    Editor(EditorEvent),
    /// The analyser answered.
    Answered(Answer),
    /// The list of cores is here.
    Cores(Vec<CoreInfo>),
    /// A long state, and the part of it that goes in the address.
    Excerpt(Shared<State>, State),
    /// The user wants a saved draft.
    OpenDraft(DraftId),
    /// The user chose or dropped a file.
    OpenFile(File),
    /// The binary from before a reload is back.
    BinaryRestored,
    /// The file cannot be read, for this reason.
    Unreadable(String),
    /// The user wants this text in a history entry of its own, and perhaps a region of it.
    OpenText(String, Option<String>),
    /// The user wants a copy of the variant in the editor.
    AddVariant,
    /// The user wants the variant in the editor gone.
    CloseVariant,
    /// The user wants the cursor at this line and column.
    GoTo(u32, u32),
    /// The user wants to ask again after a crash.
    Retry,
    /// A dialog opens or closes.
    Overlay(Option<Overlay>),
    /// The user has read this.
    Dismiss(Notice),
    /// The user has read which settings were removed.
    DismissRemoved,
}

/// Sends the message that `future` ends with, if any. Boxing keeps one copy of the executor's code in the module.
fn send_later(context: &Context<App>, future: impl Future<Output = Option<Message>> + 'static) {
    let future: std::pin::Pin<Box<dyn Future<Output = Option<Message>>>> = Box::pin(future);
    context.link().send_future_batch(future);
}

async fn arrive() -> Message {
    Message::Arrived(Box::new(session::arrive().await))
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        theme::restore();
        let link = context.link().clone();
        link.send_future(arrive());
        Self::ask_for_cores(context);
        send_later(context, async { files::restore_binary().await.ok().map(|_| Message::BinaryRestored) });
        let controls = Controls(link.callback(|(change, value)| Message::Changed(change, value)));
        Self {
            document: Document::default(),
            page: Page { state: Shared::new(State::default()), cores: Shared(Rc::new([])), controls, is_typing: false },
            arrived: false,
            session: Session::default(),
            answers: Answers::default(),
            asker: Asker::new(link.callback(Message::Answered)),
            editor: None,
            editor_node: NodeRef::default(),
            results_node: NodeRef::default(),
            selection: None,
            editor_has_focus: false,
            reveal_path: false,
            recorded: None,
            notices: Vec::new(),
            overlay: None,
            _navigation: EventListener::new(&window(), "popstate", move |_| link.send_message(Message::Navigated)),
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Navigated => {
                self.session.leave();
                context.link().send_future(arrive());
            }
            Message::Arrived(arrival) => self.open(context, *arrival),
            Message::Changed(change, value) => {
                self.change(context, Change::Setting, |it| it.change(|state| change(state, &value)))
            }
            Message::Saved(id, is_stored) => return self.note_save(context, id, is_stored),
            Message::Editor(event) => return self.follow_editor(context, event),
            Message::Answered(answer) => self.take_answer(context, answer),
            Message::Cores(cores) => self.page.cores = Shared(cores.into()),
            Message::Excerpt(whole, part) if whole == self.page.state => self.write_address(context, &part),
            Message::Excerpt(..) => {}
            Message::OpenDraft(id) => {
                send_later(context, async move {
                    Some(Message::Arrived(Box::new(Arrival::from_draft(drafts::load(id).await?))))
                });
            }
            Message::OpenFile(file) => send_later(context, async move {
                Some(match files::text_of(&file).await {
                    Ok(Some(text)) => Message::OpenText(text, None),
                    Ok(None) => Message::Overlay(Some(Overlay::Functions(file))),
                    Err(reason) => Message::Unreadable(reason),
                })
            }),
            Message::BinaryRestored => {}
            Message::OpenText(text, region) => self.change(context, Change::OpenedText, |document| {
                document.replace_text(text);
                document.change(|state| state.variant_mut().pick_region(region));
            }),
            Message::AddVariant => self.change(context, Change::Setting, |document| {
                document.add_variant();
                document.change(|state| Tab::COMPARE.open(state, ""));
            }),
            Message::CloseVariant => self.change(context, Change::ClosedVariant, Document::close_variant),
            Message::GoTo(line, column) => self.editor.iter().for_each(|editor| editor.go_to(line, column)),
            Message::Retry => self.ask(context),
            Message::Overlay(overlay) => self.overlay = overlay,
            Message::Unreadable(reason) => {
                self.overlay = None;
                self.notify(Notice::File(reason));
            }
            Message::Dismiss(notice) => self.notices.retain(|known| *known != notice),
            Message::DismissRemoved => self.document.dismiss_removed(),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.layout(context.link())
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        if self.editor.is_none()
            && let Some(parent) = self.editor_node.cast()
        {
            let (state, events) = (&self.page.state, context.link().callback(Message::Editor));
            self.editor = Some(Editor::inside(&parent, self.document.active().0, &state.variant().source, events));
            // A brief analysis may have ended before there was an editor to mark up.
            self.mark_up();
        }
        self.mark_busy();
    }
}

impl App {
    fn ask_for_cores(context: &Context<Self>) {
        send_later(context, async { engine::cores().await.ok().map(Message::Cores) });
    }

    /// Returns whether the page must be drawn again. After an edit, that waits for the answer.
    fn follow_editor(&mut self, context: &Context<Self>, event: EditorEvent) -> bool {
        match event {
            EditorEvent::Edited(edit) => {
                self.page.is_typing = edit.inserted.is_some_and(|[from, to]| to <= from + 1);
                let edited = self.document.edit(edit);
                self.reveal_path |= edited.is_other_code;
                self.notices.retain(Notice::outlasts_edits);
                self.save(context, if edited.discards_text { Change::DiscardedText } else { Change::Text });
                self.ask(context);
                self.mark_busy();
                false
            }
            EditorEvent::Selected(lines) => std::mem::replace(&mut self.selection, lines) != lines,
            EditorEvent::Focused(has_focus) => std::mem::replace(&mut self.editor_has_focus, has_focus) != has_focus,
            EditorEvent::Directed(anchor, typed) => {
                let Some(path) = self.answers.shown().and_then(|report| report.path.clone()) else { return false };
                let direct = |state: &mut State| views::direct(state.variant_mut(), &path, anchor, typed.as_deref());
                self.change(context, Change::Setting, |document| document.change(direct));
                true
            }
        }
    }

    /// Returns whether the page must be drawn again.
    fn note_save(&mut self, context: &Context<Self>, id: DraftId, is_stored: bool) -> bool {
        let was_unsaved = self.session.is_unsaved();
        self.session.saved(id, is_stored);
        if is_stored && !was_unsaved {
            return false;
        }
        self.notices.retain(|notice| !matches!(notice, Notice::NotSaved { .. }));
        if !is_stored || self.session.is_unsaved() {
            self.notify(Notice::NotSaved { is_in_address: cyclescope_document::fits_address(&self.page.state) });
        }
        self.update_address(context);
        true
    }

    fn notify(&mut self, notice: Notice) {
        self.notices.retain(|known| std::mem::discriminant(known) != std::mem::discriminant(&notice));
        self.notices.push(notice);
    }
}
