//! Sections, and which of them hold code.

use super::Assembler;

/// The sections so far, numbered in order of first use. Each subsection has a number of its own.
#[derive(Default)]
pub struct Sections {
    numbers: std::collections::HashMap<String, usize>,
    /// Those after the first, which is `.text`.
    list: Vec<Section>,
    pub previous: usize,
    /// The section and the previous one that each `.popsection` returns to.
    pub stack: Vec<[usize; 2]>,
}

struct Section {
    name: String,
    holds_code: bool,
    /// For a subsection, its section.
    parent: Option<usize>,
}

impl Sections {
    fn get(&self, section: usize) -> Option<&Section> {
        self.list.get(section.checked_sub(1)?)
    }

    pub fn holds_code(&self, section: usize) -> bool {
        self.get(section).is_none_or(|section| section.holds_code)
    }

    pub fn name(&self, section: usize) -> &str {
        self.get(section).map_or(".text", |section| &section.name)
    }

    /// The section that `section` is, or is a subsection of.
    pub fn parent(&self, section: usize) -> usize {
        self.get(section).and_then(|section| section.parent).unwrap_or(section)
    }

    pub fn is_subsection(&self, section: usize) -> bool {
        self.parent(section) != section
    }

    pub fn has_subsections(&self) -> bool {
        self.list.iter().any(|section| section.parent.is_some())
    }

    fn add(&mut self, name: &str, holds_code: impl FnOnce() -> bool, parent: Option<usize>) -> usize {
        *self.numbers.entry(name.to_owned()).or_insert_with(|| {
            self.list.push(Section { name: name.to_owned(), holds_code: holds_code(), parent });
            self.list.len()
        })
    }

    /// The number of the section that the operands of a directive describe.
    fn number(&mut self, description: &str) -> usize {
        let name = description.split([' ', '\t', ',']).next().unwrap_or_default().trim_matches('"');
        // Mach-O names a segment and then a section.
        let name = if name.starts_with("__") { description } else { name };
        let holds_code = || {
            let lower = description.to_ascii_lowercase();
            let is_text = if name.starts_with("__") {
                lower.contains("__text,__text")
            } else {
                lower.trim_start_matches(['.', '_', '"']).starts_with("text")
            };
            is_text || ["\"ax", "\"xr", "'code'", " exec"].iter().any(|mark| lower.contains(mark))
        };
        if name == ".text" { 0 } else { self.add(name, holds_code, None) }
    }
}

impl Assembler {
    pub(super) fn is_in_code_section(&self) -> bool {
        self.sections.holds_code(self.program.section)
    }

    pub(super) fn enter_section(&mut self, description: &str) {
        let section = self.sections.number(description);
        // `.pushsection .text, 1`
        let number = description.split(',').nth(1).and_then(|number| number.trim_ascii().parse().ok());
        self.enter_subsection(section, number.unwrap_or(0));
    }

    pub(super) fn enter_subsection(&mut self, section: usize, number: u64) {
        let (parent, sections) = (self.sections.parent(section), &mut self.sections);
        let (name, holds_code) = (format!("{} {number}", sections.name(parent)), sections.holds_code(parent));
        let section = if number == 0 { parent } else { sections.add(&name, || holds_code, Some(parent)) };
        self.switch_section(section);
    }

    pub(super) fn switch_section(&mut self, section: usize) {
        self.end_run(false);
        self.sections.previous = std::mem::replace(&mut self.program.section, section);
    }
}
