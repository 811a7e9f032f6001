//! Keeps the settings that refer to lines with their lines as the text changes.

use cyclescope_report::Variant;

/// A change of text. Lines before `first` keep their numbers, lines after `last` move by `added`, and the rest, if
/// any, are rewritten.
pub struct Edit {
    /// The whole new text.
    pub text: String,
    /// The first rewritten line.
    pub first: u32,
    /// The last rewritten line.
    pub last: u32,
    /// How many more lines there are now.
    pub added: i32,
}

impl Edit {
    /// Whether other code takes the place of `old`, so that no setting made for that applies.
    pub fn replaces(&self, old: &str) -> bool {
        let last = self.last as usize;
        self.first == 1 && (last > 1 || self.added != 0) && old.lines().nth(last).is_none()
    }

    /// Gives `variant` the new text.
    pub fn apply(self, variant: &mut Variant) {
        if self.replaces(&variant.source) {
            *variant = Variant { name: std::mem::take(&mut variant.name), ..Variant::default() };
        }
        let follow = |line: &mut u32| self.follow(*line, &variant.source).map(|moved| *line = moved).is_some();
        for lines in [&mut variant.flipped, &mut variant.what_if.free_lines] {
            lines.retain_mut(follow);
        }
        variant.what_if.loads.retain_mut(|load| follow(&mut load.line));
        variant.what_if.mispredictions.retain_mut(|branch| follow(&mut branch.line));
        variant.lines = variant.lines.and_then(|[first, last]| {
            let first = self.moved(first).unwrap_or(self.first);
            let last = self.moved(last).unwrap_or(self.last.saturating_add_signed(self.added));
            (first <= last).then_some([first, last])
        });
        variant.source = self.text;
    }

    /// Where the statement on `line` of `old` is now. Among several rewritten lines, as when one is moved past another,
    /// it is known by its text.
    fn follow(&self, line: u32, old: &str) -> Option<u32> {
        if !(self.first..=self.last).contains(&line) || self.first == self.last && self.added == 0 {
            return self.moved(line);
        }
        let from_first = |text| (1..).zip(str::lines(text).map(str::trim_ascii)).skip(self.first as usize - 1);
        let (_, wanted) = from_first(old).find(|&(number, _)| number == line)?;
        let alike = |text, last| {
            from_first(text).take_while(move |&(number, _)| number <= last).filter(|&(_, text)| text == wanted)
        };
        let rank = alike(old, line - 1).count();
        alike(&self.text, self.last.saturating_add_signed(self.added)).nth(rank).map(|(number, _)| number)
    }

    /// Where `line` is now, unless it was removed or split.
    fn moved(&self, line: u32) -> Option<u32> {
        if line < self.first || self.added == 0 {
            Some(line)
        } else {
            line.checked_add_signed(self.added).filter(|_| line > self.last)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The flipped lines and the selected lines of a text of nine lines after an edit.
    fn after(first: u32, last: u32, added: i32) -> (Vec<u32>, Option<[u32; 2]>) {
        let source = "nop\n".repeat(9);
        let mut variant = Variant { source, flipped: vec![3, 6], lines: Some([3, 6]), ..Variant::default() };
        Edit { text: String::new(), first, last, added }.apply(&mut variant);
        (variant.flipped, variant.lines)
    }

    #[test]
    fn typing_within_a_line_moves_nothing() {
        assert_eq!(after(3, 3, 0), (vec![3, 6], Some([3, 6])));
    }

    #[test]
    fn settings_move_down_with_their_lines() {
        assert_eq!(after(5, 4, 2), (vec![3, 8], Some([3, 8])));
    }

    #[test]
    fn a_deleted_line_takes_its_settings_along() {
        assert_eq!(after(3, 3, -1), (vec![5], Some([3, 5])));
        assert_eq!(after(6, 7, -2), (vec![3], Some([3, 5])));
        assert_eq!(after(2, 7, -6), (vec![], None));
    }

    #[test]
    fn settings_stay_with_their_statements_when_lines_change_places() {
        let flipped_after = |text: &str| {
            let source = "top:\njz a\nnop\njz a\njc b\nret".into();
            let mut variant = Variant { source, flipped: vec![4, 5], ..Variant::default() };
            Edit { text: text.into(), first: 2, last: 5, added: 0 }.apply(&mut variant);
            variant.flipped
        };
        assert_eq!(flipped_after("top:\njc b\njz a\nnop\n  jz a\nret"), [5, 2]);
        assert_eq!(flipped_after("top:\njz a\nnop\njz a\njs c\nret"), [4], "another branch is not flipped");
    }

    #[test]
    fn other_code_starts_afresh() {
        assert_eq!(after(1, 9, 0), (vec![], None));
    }
}
