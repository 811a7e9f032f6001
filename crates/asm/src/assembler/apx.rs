//! Recognises the statements of APX, which no core here has, so that one message covers them all.

use crate::parser::{keyword, readings, register, split_operands, split_word};
use crate::text::{is_listed, names};

pub const MESSAGE: &str = "this is APX, which Cyclescope does not model; compile without it, as with `-mno-apxf`";

/// How its own mnemonics and prefixes begin.
const STARTS: &str = "push2 pop2 pushp popp ccmp ctest cfcmov jmpabs setzu imulzu {nf} {rex2";

/// The operations that it gives a separate destination.
const BINARY: &str = "add adc sub sbb and or xor shl sal shr sar rol ror rcl rcr adcx adox imul";
const UNARY: &str = "inc dec neg not";

/// Whether `statement`, which does not assemble, would with APX.
pub fn is_needed_by(statement: &str) -> bool {
    let is_new_register = |name: &str| {
        let number = name.strip_prefix(['r', 'R']).map(|rest| rest.trim_end_matches(['d', 'w', 'b', 'l']).parse());
        matches!(number, Some(Ok(16..32_u8)))
    };
    let (word, operands) = split_word(statement);
    let name = readings(word).first().map_or("", |(mnemonic, _)| mnemonic.name());

    let operands: Vec<_> = split_operands(operands).take(4).collect();
    let registers = operands
        .iter()
        .filter(|it| register(it.trim_start_matches('%')).is_some_and(|it| it.class.integer_size().is_some()));
    let has_destination = match (operands.len(), registers.count()) {
        (2, 2) => is_listed(name, UNARY),
        (3, 3) => is_listed(name, BINARY) || name.starts_with("cmov"),
        (3, 2) => is_listed(name, BINARY) && name != "imul" || name.starts_with("cmov"),
        _ => false,
    };
    let start = if word.is_empty() { statement } else { &keyword(word) };
    has_destination || names(statement).any(is_new_register) || STARTS.split(' ').any(|known| start.starts_with(known))
}
