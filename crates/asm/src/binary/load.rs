//! Takes the code, functions and imports out of one file, and links an object file enough to analyse it.

use super::debug::DebugInfo;
use super::{Binary, BinaryError, Function, unwind};
use object::read::{ExportTarget, NameOrOrdinal};
use object::{
    Architecture, BinaryFormat, File, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol,
    ObjectSymbolTable, Relocation, RelocationKind, RelocationTarget, Section, SectionIndex, SectionKind, Symbol,
    SymbolFlags, SymbolKind,
};
use std::collections::{BTreeMap, HashMap};

/// Sections and stand-ins for imports start on a cache line.
const ALIGNMENT: u64 = 64;

/// The most room that a section of an object file takes, so that all stay within reach of a 32-bit displacement.
const LARGEST_DATA: u64 = 1 << 24;

struct Loader<'a, 'data> {
    binary: &'a mut Binary,
    file: &'a File<'data>,
    /// How far each section of an object file was moved.
    shifts: HashMap<SectionIndex, u64>,
    /// The stand-in address of each import or slot, by symbol.
    stand_ins: HashMap<usize, u64>,
}

impl Binary {
    /// Adds `file`, with the debug information and the symbols of `debug`, which may be the same file.
    pub(super) fn load<'data>(&mut self, file: &File<'data>, debug: Option<&File<'data>>) -> Result<(), BinaryError> {
        let other = match file.architecture() {
            Architecture::X86_64 => None,
            Architecture::I386 => Some("32-bit x86".to_owned()),
            Architecture::Aarch64 => Some("ARM64".to_owned()),
            Architecture::Arm => Some("ARM".to_owned()),
            Architecture::Riscv32 | Architecture::Riscv64 => Some("RISC-V".to_owned()),
            other => Some(format!("{other:?}")),
        };
        other.map_or(Ok(()), |name| Err(BinaryError::Architecture(name)))?;
        self.format = match file.format() {
            BinaryFormat::Elf => "ELF",
            BinaryFormat::MachO => "Mach-O",
            BinaryFormat::Pe => "PE",
            _ => "COFF",
        };
        self.build_id = file.build_id().ok().flatten().unwrap_or_default().to_vec();
        self.segments.extend(file.segments().map(|segment| {
            let (offset, size) = segment.file_range();
            (offset..offset.saturating_add(size), segment.address())
        }));
        let first_address = self.free_address;
        let mut loader = Loader { binary: self, file, shifts: HashMap::new(), stand_ins: HashMap::new() };
        loader.place_sections();
        let sections = loader.copy_code()?;
        loader.list_functions(&sections, debug.filter(|&debug| !std::ptr::eq(debug, file)));
        loader.list_imports();
        let is_object = file.kind() == ObjectKind::Relocatable;
        let addresses = if is_object { first_address..loader.binary.free_address } else { 0..u64::MAX };
        let relocate = |section: &Section, bytes: &mut [u8]| {
            if is_object {
                loader.relocate_debug(section, bytes)
            }
        };
        let info = debug.and_then(|debug| DebugInfo::new(debug, addresses, &relocate));
        self.debug.extend(info);
        Ok(())
    }

    fn reserve(&mut self, size: u64) -> u64 {
        let address = self.free_address;
        self.free_address += size.max(1).next_multiple_of(ALIGNMENT);
        address
    }
}

impl<'a, 'data> Loader<'a, 'data> {
    fn place_sections(&mut self) {
        if self.file.kind() != ObjectKind::Relocatable {
            return;
        }
        // Code goes first, so that the first section's addresses are those that objdump shows.
        let (code, data): (Vec<_>, Vec<_>) = self.file.sections().partition(|s| s.kind() == SectionKind::Text);
        for section in code.iter().chain(&data).filter(|section| section.size() > 0) {
            let size = section.data().map_or(0, <[u8]>::len) as u64;
            let address = self.binary.reserve(size.max(section.size().min(LARGEST_DATA)));
            self.shifts.insert(section.index(), address.wrapping_sub(section.address()));
        }
    }

    fn shift(&self, section: SectionIndex) -> u64 {
        self.shifts.get(&section).copied().unwrap_or(0)
    }

    fn address_of(&self, symbol: &Symbol) -> Option<u64> {
        Some(symbol.address().wrapping_add(self.shift(symbol.section_index()?)))
    }

    fn name_of(&self, symbol: &Symbol) -> String {
        let name = String::from_utf8_lossy(symbol.name_bytes().unwrap_or_default());
        let is_prefixed = self.file.format() == BinaryFormat::MachO;
        name.strip_prefix('_').filter(|_| is_prefixed).unwrap_or(&name).to_owned()
    }

    /// Returns where each section of code now lies.
    fn copy_code(&mut self) -> Result<BTreeMap<u64, u64>, BinaryError> {
        let mut ends = BTreeMap::new();
        for section in self.file.sections().filter(|section| section.kind() == SectionKind::Text) {
            let address = section.address().wrapping_add(self.shift(section.index()));
            let mut code = section.data()?.to_vec();
            let Some(end) = address.checked_add(code.len() as u64).filter(|&end| end > address) else { continue };
            for (offset, relocation) in section.relocations().filter(|_| self.file.kind() == ObjectKind::Relocatable) {
                let field = usize::try_from(offset).ok().and_then(|offset| code.get_mut(offset..)?.first_chunk_mut());
                if let Some(field) = field {
                    self.relocate(field, address + offset, section.index(), &relocation);
                }
            }
            // The stubs of imports are no functions of this file.
            if !section.name().is_ok_and(|name| name.starts_with(".plt") || name.starts_with("__stub")) {
                ends.insert(address, end);
            }
            self.binary.code.insert(address, code);
        }
        Ok(ends)
    }

    /// Fills in a 32-bit field, so that calls reach their callee and references to one variable agree.
    fn relocate(&mut self, field: &mut [u8; 4], place: u64, section: SectionIndex, relocation: &Relocation) {
        let is_macho = self.file.format() == BinaryFormat::MachO;
        let is_relative = match relocation.kind() {
            _ if relocation.size() != 32 => return,
            RelocationKind::Relative | RelocationKind::PltRelative | RelocationKind::GotRelative => true,
            RelocationKind::Absolute | RelocationKind::ImageOffset => false,
            // Mach-O's forms for a displacement that an immediate follows.
            _ if is_macho => true,
            _ => return,
        };
        let stored = if relocation.has_implicit_addend() { i32::from_le_bytes(*field).into() } else { 0 };
        let value = match relocation.target() {
            RelocationTarget::Symbol(index) => {
                let Ok(symbol) = self.file.symbol_by_index(index) else { return };
                let defined = self.address_of(&symbol).filter(|_| relocation.kind() != RelocationKind::GotRelative);
                let target = defined.unwrap_or_else(|| self.stand_in(&symbol));
                let addend = if is_macho && is_relative { -4 } else { relocation.addend() };
                target.wrapping_add_signed(addend).wrapping_sub(if is_relative { place } else { 0 })
            }
            // The field is right for the file's own layout.
            RelocationTarget::Section(target) if is_relative => self.shift(target).wrapping_sub(self.shift(section)),
            _ => return,
        };
        *field = (value.wrapping_add_signed(stored) as u32).to_le_bytes();
    }

    /// Fills in the addresses of code in a section of debug information, and its offsets into the others.
    fn relocate_debug(&self, section: &Section, bytes: &mut [u8]) {
        let shift = |index| {
            let is_code = self.file.section_by_index(index).is_ok_and(|it| it.kind() == SectionKind::Text);
            if is_code { self.shift(index) } else { 0 }
        };
        for (offset, relocation) in section.relocations() {
            let base = match relocation.target() {
                _ if !matches!(relocation.kind(), RelocationKind::Absolute | RelocationKind::SectionOffset) => continue,
                RelocationTarget::Symbol(index) => (self.file.symbol_by_index(index))
                    .map_or(0, |symbol| symbol.address().wrapping_add(symbol.section_index().map_or(0, shift))),
                RelocationTarget::Section(index) => shift(index),
                _ => continue,
            };
            let size = usize::from(relocation.size() / 8).min(8);
            let field = usize::try_from(offset).ok().and_then(|offset| bytes.get_mut(offset..)?.get_mut(..size));
            let Some(field) = field else { continue };
            let mut stored = [0; 8];
            if relocation.has_implicit_addend() {
                stored[..size].copy_from_slice(field);
            }
            let value = base.wrapping_add_signed(relocation.addend()).wrapping_add(u64::from_le_bytes(stored));
            field.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }

    fn stand_in(&mut self, symbol: &Symbol) -> u64 {
        if let Some(&address) = self.stand_ins.get(&symbol.index().0) {
            return address;
        }
        let address = self.binary.reserve(ALIGNMENT);
        self.stand_ins.insert(symbol.index().0, address);
        self.binary.imports.insert(address, self.name_of(symbol));
        address
    }

    fn list_functions(&mut self, sections: &BTreeMap<u64, u64>, separate: Option<&'a File<'data>>) {
        let mut starts: BTreeMap<u64, Function> = BTreeMap::new();
        let mut add = |address, size: u64, name: Option<String>| {
            let start = starts.entry(address).or_default();
            start.size = start.size.max(size);
            start.symbols.extend(name.filter(|name| !start.symbols.contains(name)));
        };
        let mut resolvers = Vec::new();
        let moved_out = separate.into_iter().flat_map(|file| file.symbols());
        for symbol in self.file.symbols().chain(self.file.dynamic_symbols()).chain(moved_out) {
            // Assembly source often leaves a function's symbol without a type.
            let is_function = symbol.kind() == SymbolKind::Text || symbol.is_global() && symbol.is_definition();
            if let Some(address) = self.address_of(&symbol).filter(|_| is_function) {
                let name = self.name_of(&symbol);
                if !name.is_empty() && !name.starts_with("ltmp") {
                    add(address, symbol.size(), Some(name));
                    resolvers.extend(is_indirect(&symbol).then_some(address));
                }
            }
        }
        let exports = self.file.exports().ok().filter(|_| self.file.format() == BinaryFormat::Pe);
        for export in exports.into_iter().flatten().map_while(Result::ok) {
            if let (ExportTarget::Address { address }, NameOrOrdinal::Name(name)) = (export.target(), export.name()) {
                add(address, 0, Some(String::from_utf8_lossy(name).into_owned()));
            }
        }
        unwind::functions(self.file).into_iter().for_each(|(address, size)| add(address, size, None));
        resolvers.into_iter().for_each(|address| starts.entry(address).or_default().is_resolver = true);

        for (&section, &section_end) in sections {
            if starts.range(section..section_end).next().is_none() {
                starts.insert(section, Function::default());
            }
            let mut inside = starts.range_mut(section..section_end).peekable();
            while let Some((&address, start)) = inside.next() {
                let room = inside.peek().map_or(section_end, |(next, _)| **next) - address;
                let size = if start.size == 0 { room } else { start.size.min(section_end - address) };
                // Of several names, the plainest is the one that people call.
                start.symbols.sort_by_key(|name| (name.starts_with('_'), name.len()));
                let name = start.symbols.first().map_or_else(|| format!("sub_{address:x}"), |s| crate::demangle(s));
                self.binary.functions.push(Function { name, address, size, ..std::mem::take(start) });
            }
        }
    }

    /// Names the slots that the dynamic linker fills in.
    fn list_imports(&mut self) {
        let (Some(relocations), Some(symbols)) = (self.file.dynamic_relocations(), self.file.dynamic_symbol_table())
        else {
            return;
        };
        for (slot, relocation) in relocations {
            if let RelocationTarget::Symbol(index) = relocation.target()
                && let Ok(symbol) = symbols.symbol_by_index(index)
            {
                self.binary.imports.insert(slot, self.name_of(&symbol));
            }
        }
    }
}

fn is_indirect(symbol: &Symbol) -> bool {
    matches!(symbol.flags(), SymbolFlags::Elf { st_info, .. } if st_info.st_type() == object::elf::STT_GNU_IFUNC)
}
