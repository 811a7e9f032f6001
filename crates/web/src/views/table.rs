//! A table that redraws only the rows that change and, once it is long, renders little more than is in sight.

use std::rc::Rc;

use cyclescope_render::html::class;
use cyclescope_render::present::{self, Column, Kind, Row};
use web_sys::Element;
use yew::prelude::*;

use super::Presenter;
use crate::widgets::Shared;

/// The height of a row until it has been measured. All rows of a table have the same.
const ROW_HEIGHT: usize = 30;

/// A table with more rows than this scrolls.
const SHORT: usize = 36;

/// Then it renders this many, of which at most 18 are in sight.
const WINDOW: usize = 28;

/// The window moves in steps of this many rows, and reaches at least as many above those in sight.
const STEP: usize = 3;

pub fn table(present::Table { name, columns, rows, .. }: present::Table, presenter: Presenter) -> Html {
    let name_column = columns.iter().position(|column| column.kind != Kind::Line).unwrap_or(0);
    let rows = Shared::new(rows.into_iter().map(Rc::new).collect::<Vec<_>>());
    html! { <Table key={name} {name} {rows} common={Rc::new(Common { columns, name_column, presenter })}/> }
}

/// What all rows need.
#[derive(PartialEq)]
struct Common {
    columns: Vec<Column>,
    /// The column that says what a row is. It gives way to the figures: see `www/styles/tables.css`.
    name_column: usize,
    presenter: Presenter,
}

#[derive(PartialEq, Properties)]
struct TableProps {
    name: &'static str,
    rows: Shared<Vec<Rc<Row>>>,
    common: Rc<Common>,
}

struct Table {
    node: NodeRef,
    row_height: usize,
    /// The first row of the window.
    scrolled: usize,
}

struct Scrolled;

impl Component for Table {
    type Message = Scrolled;
    type Properties = TableProps;

    fn create(_: &Context<Self>) -> Self {
        Self { node: NodeRef::default(), row_height: ROW_HEIGHT, scrolled: 0 }
    }

    fn update(&mut self, _: &Context<Self>, Scrolled: Scrolled) -> bool {
        let Some(frame) = self.node.cast::<Element>() else { return false };
        let row = frame.query_selector("tbody tr[aria-rowindex]").ok().flatten();
        let height = row.map(|row| row.client_height() as usize).filter(|&height| height > 0).unwrap_or(ROW_HEIGHT);
        let before = (self.row_height, self.scrolled);
        self.row_height = height;
        self.scrolled = (frame.scroll_top() as usize / height / STEP).saturating_sub(1) * STEP;
        (self.row_height, self.scrolled) != before
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let TableProps { name, rows, common } = context.props();
        let count = rows.len();
        let shown = if count > SHORT { WINDOW } else { count };
        let first = self.scrolled.min(count - shown);
        let end = first + shown;
        let spacer = |rows: usize| html! { <tbody aria-hidden="true"><tr height={(rows * self.row_height).to_string()}/></tbody> };
        let rows =
            (first..end).map(|index| html! { <TableRow key={index} {index} row={rows[index].clone()} {common}/> });
        html! {
            <div
                ref={self.node.clone()}
                class={if count > SHORT { "table named long" } else { "table named" }}
                tabindex="0"
                onscroll={context.link().callback(|_| Scrolled)}
            >
                <table aria-label={*name} aria-rowcount={(count + 1).to_string()}>
                    <thead>
                        <tr aria-rowindex="1">
                            for (at, Column { title, kind }) in common.columns.iter().enumerate() {
                                <th scope="col" class={classes!(class(*kind), (at == common.name_column).then_some("name"))}>{ title }</th>
                            }
                        </tr>
                    </thead>
                    if first > 0 { { spacer(first) } }
                    <tbody>{ for rows }</tbody>
                    if end < count { { spacer(count - end) } }
                </table>
            </div>
        }
    }
}

#[derive(PartialEq, Properties)]
struct TableRowProps {
    index: usize,
    row: Rc<Row>,
    common: Rc<Common>,
}

/// A component, because Yew passes over one whose properties have not changed.
#[component]
fn TableRow(TableRowProps { index, row, common }: &TableRowProps) -> Html {
    html! {
        <tr aria-rowindex={(index + 2).to_string()} data-line={row.line.map(|line| line.to_string())}>
            for (at, (cell, column)) in row.cells.iter().zip(&common.columns).enumerate() {
                if at == common.name_column {
                    <td class={classes!(class(column.kind), "name")}><div>{ common.presenter.cell(cell) }</div></td>
                } else {
                    <td class={class(column.kind)}>{ common.presenter.cell(cell) }</td>
                }
            }
        </tr>
    }
}
