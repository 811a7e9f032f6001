//! Builds the elements of a chart.

use crate::theme::{Ink, dark_style_sheet};
use crate::{Canvas, Element, Theme};
use cyclescope_report::text::{capitalised, number};
use cyclescope_report::{Analysis, Instruction};

/// The advance of a monospaced character, and a generous average for proportional ones, at the charts' 12 pixels.
pub const MONO_ADVANCE: f64 = 7.3;
pub const TEXT_ADVANCE: f64 = 6.6;
pub const SMALL_MONO_ADVANCE: f64 = 6.7;

/// How far the baseline of a text is below its middle.
const BASELINE: f64 = 4.2;

const SANS: &str = "Inter,system-ui,sans-serif";
const MONO: &str = "ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace";

/// A file has a background, a margin and a heading, which a page provides by itself.
const MARGIN: f64 = 14.0;
const HEADING: f64 = 26.0;

/// The curves of one chart differ in their dashes as well as their colours.
pub const CURVES: [(Ink, &str); 4] =
    [(Ink::ACCENT, "none"), (Ink::HOT, "7 3"), (Ink::SERIES[2], "2 3"), (Ink::SERIES[4], "9 3 2 3")];

pub struct Svg {
    /// The room for the chart itself.
    pub width: f64,
    theme: Theme,
    caption: String,
    /// The chart, then the groups in it that are still open.
    open: Vec<Element>,
}

/// An element that is still taking attributes.
#[must_use]
pub struct Pending<'a> {
    svg: &'a mut Svg,
    element: Element,
}

/// A line or a box in a legend.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub label: &'a str,
    pub ink: Ink,
    pub thickness: f64,
}

impl Svg {
    pub fn new(canvas: &Canvas) -> Self {
        let (theme, caption) = (canvas.theme, canvas.caption.clone());
        Self { width: inner_width(canvas), theme, caption, open: vec![Element::new("svg")] }
    }

    pub fn element(&mut self, name: &'static str) -> Pending<'_> {
        Pending { svg: self, element: Element::new(name) }
    }

    pub fn rect(&mut self, frame: [f64; 4], ink: Ink) -> Pending<'_> {
        self.frame(frame).fill(ink)
    }

    /// A rectangle without a colour of its own.
    pub fn frame(&mut self, [x, y, width, height]: [f64; 4]) -> Pending<'_> {
        self.element("rect").at("x", x).at("y", y).at("width", width.max(0.0)).at("height", height)
    }

    pub fn path(&mut self, commands: &[(char, &[f64])], ink: Ink) -> Pending<'_> {
        let mut data = String::new();
        for (command, coordinates) in commands {
            data.push(*command);
            data += &coordinates.iter().map(|&value| number(value)).collect::<Vec<_>>().join(" ");
        }
        let stroke = ink.value(self.theme);
        self.element("path").with("d", &data).with("fill", "none").with("stroke", stroke)
    }

    pub fn vertical(&mut self, x: f64, top: f64, bottom: f64, ink: Ink) -> Pending<'_> {
        self.path(&[('M', &[x.round() + 0.5, top]), ('V', &[bottom])], ink)
    }

    /// A line of the grid across the chart at the height `y`, and the text to the left of it.
    pub fn level(&mut self, [left, right]: [f64; 2], y: f64) -> Pending<'_> {
        let y = y.round() + 0.5;
        self.path(&[('M', &[left, y]), ('H', &[right])], Ink::GRID).end();
        self.remark(left - 8.0, y).right()
    }

    /// Text whose middle is at the height `y`.
    pub fn text(&mut self, x: f64, y: f64, ink: Ink) -> Pending<'_> {
        self.element("text").at("x", x).at("y", y + BASELINE).fill(ink)
    }

    /// The same, small and muted, as on an axis.
    pub fn remark(&mut self, x: f64, y: f64) -> Pending<'_> {
        self.text(x, y, Ink::MUTED).small()
    }

    /// Small monospaced texts at the height `y`, each after the place of its middle.
    ///
    /// In a page they are one element that places each character, which is quicker to update. Not every viewer of
    /// files can do that.
    pub fn labels(&mut self, y: f64, labels: &[(f64, String)], ink: Ink) {
        if self.theme != Theme::Page {
            return labels.iter().for_each(|(x, label)| self.text(*x, y, ink).mono().small().centred().content(label));
        }
        let (mut places, mut characters) = (Vec::new(), String::new());
        for (middle, label) in labels {
            for (at, character) in label.chars().enumerate().filter(|&(_, it)| it != ' ') {
                places.push(number(middle + SMALL_MONO_ADVANCE * (at as f64 - label.len() as f64 / 2.0)));
                characters.push(character);
            }
        }
        let text = self.element("text").with("x", &places.join(" ")).at("y", y + BASELINE);
        text.fill(ink).mono().small().content(&characters);
    }

    /// A dot with a tooltip, and perhaps a `data-target` for a page to act on.
    pub fn dot(&mut self, [x, y]: [f64; 2], radius: f64, ink: Ink, tooltip: &str, target: Option<&str>) {
        let group = self.element("g");
        Pending { element: group.element.with_some("data-target", target), ..group }.open_with_tooltip(tooltip);
        self.element("circle").at("cx", x).at("cy", y).at("r", radius).fill(ink).end();
        self.end_group();
    }

    /// Opens a group with a tooltip, for one line of the input.
    pub fn group(&mut self, line: u32, tooltip: &str) {
        self.element("g").at("data-line", line.into()).open_with_tooltip(tooltip);
    }

    pub fn end_group(&mut self) {
        let group = self.open.pop().expect("a group is open");
        self.add(group);
    }

    fn add(&mut self, element: Element) {
        self.open.last_mut().expect("the chart stays open").children.push(element.into());
    }

    /// Opens a group for the row of an instruction, and writes its line and text within `width`.
    pub fn instruction_row(&mut self, instruction: &Instruction, tooltip: &str, [top, height, width]: [f64; 3]) {
        self.group(instruction.line, tooltip);
        // Makes the whole row answer to the pointer, and gives a page something to light up.
        self.rect([0.0, top, self.width, height], Ink::ACCENT).with("fill-opacity", "0").with("class", "cs-row").end();
        let line = if instruction.line > 0 { instruction.anchor().to_string() } else { String::new() };
        let indent = MONO_ADVANCE * line.len().max(2) as f64;
        self.text(indent, top + height / 2.0, Ink::MUTED).mono().right().content(&line);
        let text = clip(&instruction.text.replace(" ptr ", " "), (width - indent - 8.0) / MONO_ADVANCE);
        self.text(indent + 8.0, top + height / 2.0, Ink::TEXT).mono().content(&text);
    }

    /// Lays keys out in as many rows as they need from `top` on, and returns the bottom.
    pub fn legend(&mut self, top: f64, keys: &[Key]) -> f64 {
        let (mut x, mut y) = (0.0, top + 10.0);
        for key in keys {
            let width = 22.0 + TEXT_ADVANCE * key.label.len() as f64;
            if x > 0.0 && x + width > self.width {
                (x, y) = (0.0, y + 19.0);
            }
            self.rect([x, y - key.thickness / 2.0, 16.0, key.thickness], key.ink).rounded(1.5).end();
            self.text(x + 22.0, y, Ink::MUTED).content(key.label);
            x += width + 10.0;
        }
        y + 10.0
    }

    /// The same for curves, which have the inks of [`CURVES`].
    pub fn legend_of_curves(&mut self, top: f64, labels: &[String]) -> f64 {
        let keys = labels.iter().zip(CURVES).map(|(label, (ink, _))| Key { label, ink, thickness: 4.0 });
        self.legend(top, &keys.collect::<Vec<_>>())
    }

    /// What has been drawn, as a group for another chart.
    pub fn into_layer(mut self) -> Element {
        Element::new("g").holding(self.open.remove(0).children)
    }

    /// The whole document. `summary` is what a screen reader says in place of it.
    pub fn finish(self, height: f64, title: &str, analysis: &Analysis, summary: &str) -> Element {
        self.finish_as(height, format!("{title} on {}", analysis.cpu_name), !analysis.assumptions.is_empty(), summary)
    }

    /// The same, for a chart that is not of one analysis.
    pub fn finish_as(mut self, height: f64, title: String, is_what_if: bool, summary: &str) -> Element {
        let height = self.add_caption(height);
        let in_page = self.theme == Theme::Page;
        let (margin, heading) = if in_page { (0.0, 0.0) } else { (MARGIN, HEADING) };
        let frame = [-margin, -margin - heading, self.width + 2.0 * margin, height.ceil() + 2.0 * margin + heading];
        let (body, theme) = (self.open.remove(0).children, self.theme);
        (self.element("svg").with("xmlns", "http://www.w3.org/2000/svg"))
            .with("class", if theme == Theme::Auto { "cs-chart cs-auto" } else { "cs-chart" })
            .at("width", frame[2])
            .at("height", frame[3])
            .with("viewBox", &frame.map(number).join(" "))
            .with("font-family", SANS)
            .with("font-size", "12")
            .with("role", "img")
            .with("aria-label", &format!("{title}. {summary}"))
            .open();
        if self.theme == Theme::Auto {
            self.element("style").content(&dark_style_sheet());
        }
        if !in_page {
            self.rect(frame, Ink::PAPER).rounded(8.0).end();
            let assumed = if is_what_if { " (what-if)" } else { "" };
            self.text(0.0, 6.0 - heading, Ink::TEXT).bold_if(true).with("font-size", "13").content(&(title + assumed));
        }
        self.open.remove(0).holding(body)
    }

    /// Writes the caption in as many lines as it needs from `top` on, and returns the bottom.
    fn add_caption(&mut self, top: f64) -> f64 {
        let (caption, room) = (std::mem::take(&mut self.caption), (self.width / TEXT_ADVANCE) as usize);
        let (mut rest, mut bottom) = (caption.as_str(), top + 8.0);
        while !rest.is_empty() {
            let end = match rest.char_indices().nth(room) {
                Some((full, _)) => rest[..full].rfind(' ').map_or(full, |space| space + 1),
                None => rest.len(),
            };
            self.remark(0.0, bottom + 8.0).content(&rest[..end]);
            (rest, bottom) = (&rest[end..], bottom + 16.0);
        }
        if caption.is_empty() { top } else { bottom }
    }
}

impl Pending<'_> {
    pub fn with(self, attribute: &'static str, value: &str) -> Self {
        Self { element: self.element.with(attribute, value), ..self }
    }

    pub fn at(self, attribute: &'static str, value: f64) -> Self {
        self.with(attribute, &number(value))
    }

    pub fn fill(self, ink: Ink) -> Self {
        let value = ink.value(self.svg.theme);
        self.with("fill", value)
    }

    pub fn rounded(self, radius: f64) -> Self {
        self.at("rx", radius)
    }

    pub fn dashed(self, dashes: &str) -> Self {
        self.with("stroke-dasharray", dashes)
    }

    pub fn mono(self) -> Self {
        self.with("font-family", MONO)
    }

    pub fn bold_if(self, bold: bool) -> Self {
        if bold { self.with("font-weight", "600") } else { self }
    }

    pub fn small(self) -> Self {
        self.with("font-size", "11")
    }

    pub fn right(self) -> Self {
        self.with("text-anchor", "end")
    }

    pub fn centred(self) -> Self {
        self.with("text-anchor", "middle")
    }

    pub fn open(self) {
        self.svg.open.push(self.element);
    }

    pub fn open_with_tooltip(self, tooltip: &str) {
        self.svg.open.push(self.element.holding([Element::new("title").holding([tooltip])]));
    }

    pub fn end(self) {
        self.svg.add(self.element);
    }

    pub fn content(self, text: &str) {
        self.svg.add(self.element.holding([text]));
    }
}

pub fn inner_width(canvas: &Canvas) -> f64 {
    f64::from(canvas.width.clamp(280, 4000)) - if canvas.theme == Theme::Page { 0.0 } else { 2.0 * MARGIN }
}

/// `text`, cut short with an ellipsis if it has more than `room` characters.
pub fn clip(text: &str, room: f64) -> String {
    let room = room as usize;
    match text.chars().nth(room) {
        Some(_) => text.chars().take(room.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}

/// The smallest of 1, 2, 5, 10, 20 and so on that keeps ticks `gap` pixels apart, at `unit` pixels each.
pub fn tick_step(unit: f64, gap: f64) -> u32 {
    let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u32.pow(power)));
    steps.find(|&step| f64::from(step) * unit >= gap).unwrap_or(u32::MAX)
}

/// How an instruction is named in a tooltip.
pub fn describe(instruction: &Instruction) -> String {
    match instruction.line {
        0 => instruction.text.clone(),
        _ => format!("{}: {}", capitalised(&instruction.anchor().place()), instruction.text),
    }
}
