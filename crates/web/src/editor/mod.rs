//! The Rust side of the CodeMirror editor in `www/editor/`.

mod annotations;

use cyclescope_document::Edit;
use cyclescope_report::{Anchor, Report};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::Callback;

use annotations::Annotations;

#[wasm_bindgen(raw_module = "#www/editor/index.ts")]
extern "C" {
    /// The editor. It lasts as long as the page.
    pub type Editor;

    #[wasm_bindgen(constructor)]
    fn new(parent: &Element, variant: u32, text: &str, edited: JsValue, selected: JsValue, direct: JsValue) -> Editor;

    /// Shows a variant of another document, and forgets every undo history.
    #[wasm_bindgen(method)]
    pub fn open(this: &Editor, variant: u32, text: &str);

    /// Shows a variant's text. Each variant has its own undo history.
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, variant: u32, text: &str);

    #[wasm_bindgen(method)]
    fn annotate(this: &Editor, annotations: JsValue, ignored: Option<Vec<u32>>, reveal_path: bool);

    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Editor, line: u32, column: u32);
}

/// What the user did in the editor.
pub enum EditorEvent {
    /// Changed the text.
    Edited(Edit),
    /// Selected text in these lines, or none.
    Selected(Option<[u32; 2]>),
    /// Came to the editor, or left it.
    Focused(bool),
    /// Asked for this branch or call to go the other way, or typed how often it is taken.
    Directed(Anchor, Option<String>),
}

impl Editor {
    /// Puts an editor with a variant's text into `parent`.
    pub fn inside(parent: &Element, variant: u32, text: &str, events: Callback<EditorEvent>) -> Self {
        let (on_edit, on_select) = (events.clone(), events.clone());
        let edited = Closure::<dyn Fn(String, usize, usize)>::new(move |text, from, to| {
            on_edit.emit(EditorEvent::Edited(Edit { text, inserted: Some([from, to]) }));
        });
        let selected = Closure::<dyn Fn(u32, u32)>::new(move |first, last| {
            on_select.emit(EditorEvent::Selected((first < last).then_some([first, last])));
        });
        let direct = Closure::<dyn Fn(u32, u32, Option<String>)>::new(move |line, nth, percent| {
            events.emit(EditorEvent::Directed(Anchor { line, nth }, percent));
        });
        Self::new(parent, variant, text, edited.into_js_value(), selected.into_js_value(), direct.into_js_value())
    }

    /// Marks up the text with its report, and scrolls to the analysed code if `reveal_path`. Unless the report
    /// `lists_ignored` text, what an earlier one listed stays dimmed.
    pub fn mark_up(&self, report: &Report, lists_ignored: bool, reveal_path: bool) {
        let spans = report.ignored.iter().flat_map(|span| [span.line, span.column, span.length]);
        let annotations = serde_wasm_bindgen::to_value(&Annotations::of(report)).unwrap_throw();
        self.annotate(annotations, lists_ignored.then(|| spans.collect()), reveal_path);
    }
}
