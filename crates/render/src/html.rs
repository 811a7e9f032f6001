//! Draws a presentation as HTML, for embeds and the page. `www/styles/presentation.css` styles it for both.

use crate::present::{Action, Content, Figure, Item, Kind, Run, Style, Table, Text, Tone};
use crate::theme::Ink;
use crate::{Element, Node, Theme};

fn of_class(name: &'static str, class: &str) -> Element {
    Element::new(name).with("class", class)
}

/// Anything but a chart, which needs its analysis and its width, and for which this gives only the box.
pub fn content(content: &Content) -> Element {
    match content {
        Content::Figures(figures) => of_class("div", "figures").holding(figures.iter().map(figure)),
        Content::Paragraph(tone, sentence) => {
            let class = match tone {
                Tone::Verdict => "verdict",
                Tone::Note => "note",
                Tone::Warning => "note warning",
                Tone::Error => "note error",
            };
            of_class("p", class).holding(text(sentence))
        }
        Content::List(items) => of_class("ul", "notes").holding(items.iter().map(item)),
        Content::Table(rows) => table(rows),
        Content::Chart(_) | Content::Curves(_) => of_class("div", "chart"),
    }
}

fn figure(Figure { name, value, unit, aside, meaning }: &Figure) -> Element {
    let output = Element::new("output").with("aria-label", name).holding([value.as_deref().unwrap_or("–")]);
    of_class("div", if value.is_some() { "figure" } else { "figure absent" }).holding([
        of_class("p", "name").holding([*name]),
        of_class("p", "value").holding([output]).holding([&*format!(" {unit} ")]).holding([in_span(aside)]),
        of_class("p", "meaning").holding([&**meaning]),
    ])
}

fn item(item: &Item) -> Element {
    let sentence = Element::new("p").holding(text(&item.text));
    Element::new("li").with_some("data-line", item.line).holding([in_span(&item.label), sentence])
}

/// The class of the cells of a column.
pub fn class(kind: Kind) -> &'static str {
    match kind {
        Kind::Line => "line",
        Kind::Words => "text",
        Kind::Wide => "wide",
        Kind::Code => "wide code",
        Kind::Number => "number",
        Kind::Port => "number port",
    }
}

fn table(Table { name, columns, groups, rows }: &Table) -> Element {
    let cell = |tag, at: usize| {
        let first = if groups.iter().any(|group| group.0 == at) { " first" } else { "" };
        of_class(tag, &format!("{}{first}", class(columns[at].kind)))
    };
    let ends = groups.iter().skip(1).map(|group| group.0).chain([columns.len()]);
    let group_headings = groups.iter().zip(ends).map(|((start, heading), end)| {
        let th = of_class("th", "first").with("scope", "colgroup");
        th.with("colspan", &(end - start).to_string()).holding(text(heading))
    });
    let corner = groups.first().map(|group| Element::new("td").with("colspan", &group.0.to_string()));
    let above = corner.map(|corner| of_class("tr", "groups").holding([corner]).holding(group_headings));
    let headings = columns.iter().enumerate().map(|(at, column)| match &*column.title {
        "" => cell("td", at),
        title => cell("th", at).with("scope", "col").holding([title]),
    });
    let body = rows.iter().map(|row| {
        let cells = row.cells.iter().enumerate().map(|(at, content)| {
            let is_heading = at == 0 && !groups.is_empty();
            let cell = if is_heading { cell("th", at).with("scope", "row") } else { cell("td", at) };
            match content.0.first().and_then(|run| run.action.as_ref()) {
                Some(Action::Show(variant, cpu)) => {
                    let button = Element::new("button").with("data-variant", &variant.to_string());
                    cell.holding([button.with("data-cpu", cpu).holding(text(content))])
                }
                _ => cell.holding(text(content)),
            }
        });
        Element::new("tr").with_some("data-line", row.line).holding(cells)
    });
    let head = Element::new("thead").holding(above).holding([Element::new("tr").holding(headings)]);
    let table = Element::new("table").with("aria-label", name).holding([head, Element::new("tbody").holding(body)]);
    of_class("div", if groups.is_empty() { "table" } else { "table matrix" }).with("tabindex", "0").holding([table])
}

fn in_span(content: &Text) -> Element {
    Element::new("span").holding(text(content))
}

fn text(text: &Text) -> impl Iterator<Item = Node> {
    text.0.iter().map(run)
}

/// A run of text, without its action. Shapes are SVG because the content security policy forbids `style` attributes.
pub fn run(Run { text, style, hint, .. }: &Run) -> Node {
    let shape = |class, rect: Element| {
        of_class("svg", class).with("aria-hidden", "true").holding([rect.with("height", "100%").with("rx", "2")]).into()
    };
    let element = match *style {
        Style::Plain => return text.as_str().into(),
        Style::Bar(fraction) => {
            let width = format!("{}%", (fraction * 100.0).round() as u32);
            return shape("meter", Element::new("rect").with("width", &width));
        }
        Style::Swatch(index) => {
            let colour = index.map_or("none", |index| Ink::of_instruction(index).value(Theme::Page));
            return shape("swatch", Element::new("rect").with("width", "100%").with("fill", colour));
        }
        Style::Strong => Element::new("strong"),
        Style::Code => Element::new("code"),
        Style::Mark => Element::new("mark"),
        Style::Muted => of_class("span", "muted"),
        Style::Tag => of_class("span", "tag"),
        Style::Caution => of_class("span", "tag caution"),
        Style::Better => of_class("span", "difference better"),
        Style::Worse => of_class("span", "difference worse"),
        Style::Same => of_class("span", "difference"),
    };
    element.with_some("title", hint.as_ref()).holding([text.as_str()]).into()
}
