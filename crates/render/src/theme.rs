//! The charts' colours.

/// How a chart gets its colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// For use inside a page: no background, and colours that follow the page's `color-scheme`. Custom properties such
    /// as `--cs-accent` override them.
    Page,
    /// A file for light surroundings.
    Light,
    /// A file for dark surroundings.
    Dark,
    /// A file that is light, and dark where the viewer prefers that.
    #[default]
    Auto,
}

/// A colour inside a page, and in files with the light and the dark theme.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ink(&'static str, &'static str, &'static str);

/// The colour with this custom property, and these values if the page does not set it.
macro_rules! ink {
    ($name:literal, $both:literal) => {
        Ink(concat!("var(--cs-", $name, ",", $both, ")"), $both, $both)
    };
    ($name:literal, $light:literal, $dark:literal) => {
        Ink(concat!("var(--cs-", $name, ",light-dark(", $light, ",", $dark, "))"), $light, $dark)
    };
}

impl Ink {
    pub const PAPER: Self = ink!("paper", "#ffffff", "#14171c");
    pub const TEXT: Self = ink!("text", "#1c2330", "#e6e9ef");
    pub const MUTED: Self = ink!("muted", "#5b6575", "#9ba5b4");
    pub const TRACK: Self = ink!("track", "#f0f2f6", "#20252d");
    pub const GRID: Self = ink!("grid", "#dde1e8", "#303742");
    pub const NEUTRAL: Self = ink!("neutral", "#a9b3c3", "#5d6879");
    /// Blue and orange stay apart under every common form of colour blindness.
    pub const ACCENT: Self = ink!("accent", "#2563c9", "#6ea8fe");
    pub const ACCENT_SOFT: Self = ink!("accent-soft", "#b9d2f7", "#2f4b78");
    pub const HOT: Self = ink!("hot", "#c2500a", "#f5a05a");
    /// Text on an instruction's colour.
    pub const ON_SERIES: Self = ink!("on-series", "#10151d");

    const THEMED: [Self; 9] = [
        Self::PAPER,
        Self::TEXT,
        Self::MUTED,
        Self::TRACK,
        Self::GRID,
        Self::NEUTRAL,
        Self::ACCENT,
        Self::ACCENT_SOFT,
        Self::HOT,
    ];

    /// Neighbours differ in lightness as well as in hue, and dark text is legible on all of them.
    pub const SERIES: [Self; 7] = [
        ink!("series-0", "#77aadd"),
        ink!("series-1", "#eedd88"),
        ink!("series-2", "#44bb99"),
        ink!("series-3", "#ffb8c6"),
        ink!("series-4", "#9f94e0"),
        ink!("series-5", "#a6e1fa"),
        ink!("series-6", "#ee8866"),
    ];

    pub fn of_instruction(index: usize) -> Self {
        Self::SERIES[index % Self::SERIES.len()]
    }

    pub fn value(self, theme: Theme) -> &'static str {
        match theme {
            Theme::Page => self.0,
            Theme::Light | Theme::Auto => self.1,
            Theme::Dark => self.2,
        }
    }
}

/// Turns a light chart dark. A viewer that ignores style sheets still shows the light one.
pub(crate) fn dark_style_sheet() -> String {
    let mut rules = String::new();
    for Ink(_, light, dark) in Ink::THEMED {
        for property in ["fill", "stroke"] {
            rules += &format!(".cs-auto [{property}='{light}']{{{property}:{dark}}}");
        }
    }
    format!("@media(prefers-color-scheme:dark){{{rules}}}")
}
