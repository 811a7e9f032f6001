//! The few statements that do not mean what they say, in one tool or another.

use super::cursor::Cursor;
use super::instruction::Statement;
use super::{Context, Dialect, keyword};
use crate::Syntax;
use crate::encoder::{Class, Memory, Mnemonic, Operand, Register, Value};

impl Statement<'_> {
    fn rename(&mut self, name: &str) {
        if let Some(mnemonic) = Mnemonic::find(name) {
            self.readings[0].0 = mnemonic;
        }
    }

    /// Takes from `operands` what belongs to the mnemonic, and returns the rest.
    pub(super) fn take_mnemonic_tail<'a>(&mut self, operands: &'a str) -> &'a str {
        let mut cursor = Cursor::new(operands);
        let name = self.readings[0].0.name();
        if name == "ret" && cursor.eat_word("far") {
            self.rename("retf");
        } else if matches!(name, "mul" | "imul" | "div" | "idiv")
            && let Some((pair, source)) = operands.split_once(',')
            && matches!(&*keyword(pair), "edx:eax" | "rdx:rax")
        {
            // .NET writes out the pair of registers.
            return source.trim_ascii_start();
        } else if name.starts_with('j') && cursor.eat(b',') {
            // A hint that the branch is taken, or not.
            let hint = match &*keyword(cursor.take(cursor.word().len())) {
                "pt" => 0x3e,
                "pn" => 0x2e,
                _ => return operands,
            };
            let _ = self.request.prefixes.try_push(hint);
        } else if let Some(target) = operands.strip_suffix("ecx").filter(|_| name.starts_with("loop"))
            && let Some(target) = target.trim_ascii_end().strip_suffix(',')
        {
            // NASM names the counter.
            self.readings[0].1 = 4;
            return target;
        }
        cursor.rest
    }

    pub(super) fn apply_conventions(&mut self, context: &Context) {
        let request = &mut self.request;
        // Intel's disassembler writes the mask of a gather or scatter as an operand.
        if request.memory().is_some_and(|memory| memory.index.is_some_and(Register::is_vector))
            && let Some(&Operand::Register(Register { class: Class::Mask, number })) = request.operands.get(1)
        {
            request.mask = number;
            request.operands.remove(1);
            self.operand_texts.remove(1);
        }

        match &*keyword(self.name) {
            "rex_jmp" | "rex.jmp" => request.rex |= 0x48,
            "rex_push" => request.rex |= 0x40,
            _ => {}
        }

        let is = |value: Value, number| value.known() == Some(number);
        match (self.readings[0].0.name(), &mut request.operands[..]) {
            ("ret" | "fatret", [Operand::Immediate(value)]) if is(*value, 0) && context.dialect == Dialect::Masm => {
                request.operands.clear();
            }
            ("int", [Operand::Immediate(value)]) if is(*value, 3) && context.syntax != Syntax::Nasm => {
                request.operands.clear();
                self.rename("int3");
            }
            ("xchg", [Operand::Register(a), Operand::Register(b)])
                if a == b && (a.class, a.number) == (Class::Qword, 0) =>
            {
                request.operands.clear();
                self.readings[0].1 = 0;
                self.rename("nop");
            }
            ("push", [Operand::Immediate(_)])
                if request.implied_size == 2 || request.prefixes.last() == Some(&0x66) =>
            {
                request.prefixes.retain(|prefix| *prefix != 0x66);
                self.readings[0].1 = 2;
            }
            // MSVC writes `lea rcx, OFFSET FLAT:name`.
            ("lea", [_, source]) if context.dialect != Dialect::Gnu && !request.att => {
                if let Operand::Immediate(displacement @ Value { symbol: Some(_), .. }) = *source {
                    *source = Operand::Memory(Memory { base: Some(Register::RIP), displacement, ..Memory::default() });
                }
            }
            // NASM takes the general register in any size.
            ("vpbroadcastb" | "vpbroadcastw", [_, Operand::Register(source)])
                if context.syntax == Syntax::Nasm && source.class.integer_size().is_some() && source.number < 16 =>
            {
                source.class = Class::Dword;
            }
            // .NET prints a 64-bit register where it encodes the 32-bit one.
            ("movzx", [Operand::Register(wide), _])
                if context.dialect == Dialect::DotNet && wide.class == Class::Qword =>
            {
                wide.class = Class::Dword;
            }
            (name @ ("call" | "jmp"), [Operand::Memory(memory)]) if self.far || matches!(memory.size, 4 | 6 | 10) => {
                // NASM's size leaves out the segment.
                if context.syntax == Syntax::Nasm {
                    memory.size = if memory.size == 0 { 10 } else { memory.size + 2 };
                }
                self.rename(if name == "call" { "lcall" } else { "ljmp" });
            }
            _ => {}
        }
    }
}
