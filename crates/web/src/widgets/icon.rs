//! The page's icons.

use yew::prelude::*;

/// A line drawing on a grid of 16 by 16, given by its path.
#[derive(Clone, Copy)]
pub struct Icon(&'static str);

impl Icon {
    pub const ADD: Self = Self("M8 3v10M3 8h10");
    pub const CLOSE: Self = Self("M4 4l8 8M12 4l-8 8");
    /// A circle, half of it hatched.
    pub const THEME: Self = Self("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h5M8 8h6M8 11h5");
    pub const SUBTRACT: Self = Self("M3 8h10");
    pub const SEARCH: Self = Self("M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3 14 14");

    /// The icon, hidden from screen readers.
    pub fn draw(self) -> Html {
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.0}/></svg> }
    }
}
