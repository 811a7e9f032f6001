//! Groups a set's errors by what the rows share, which points at the mechanism that a model lacks.

use std::collections::{BTreeMap, BTreeSet};

use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind};

use crate::score::{Row, Scored};

/// Prints the traits whose rows add most to the mean error, and then the worst rows.
pub fn print(rows: &Scored, count: usize) {
    println!("\n{:<32} {:>6} {:>8} {:>8} {:>7}", "Tuning rows with", "Rows", "Error", "Bias", "Points");
    for (name, sharing) in ranked(rows).iter().take(count) {
        let (error, bias) = (sharing.mean_error(), sharing.bias());
        let points = error * sharing.len() as f64 / rows.len() as f64;
        println!("{name:<32} {:>6} {error:>7.1}% {bias:>+7.1}% {points:>7.2}", sharing.len());
    }
    let mut worst = rows.0.clone();
    worst.sort_by(|one, other| other.error().abs().total_cmp(&one.error().abs()));
    println!("\n{:>8} {:>9}  Code", "Timed", "Predicted");
    for row in worst.iter().take(count) {
        let mut lines: Vec<String> = decode(row).iter().map(Instruction::to_string).collect();
        lines.dedup();
        println!("{:>8.2} {:>9.2}  {:.200}", row.cycles, row.predicted, lines.join("; "));
    }
}

/// By the error that a trait's rows have beyond the set's mean, so that a trait of every row ranks low.
fn ranked(rows: &Scored) -> Vec<(String, Scored)> {
    let mut by_trait: BTreeMap<String, Scored> = BTreeMap::new();
    for row in &rows.0 {
        traits(row).into_iter().for_each(|name| by_trait.entry(name).or_default().0.push(row.clone()));
    }
    let (mean, mut ranked) = (rows.mean_error(), Vec::from_iter(by_trait));
    let excess = |sharing: &Scored| (sharing.mean_error() - mean) * sharing.len() as f64;
    ranked.sort_by(|(_, one), (_, other)| excess(other).total_cmp(&excess(one)));
    ranked
}

fn traits(row: &Row) -> BTreeSet<String> {
    let code = decode(row);
    let mut traits = BTreeSet::from([format!("up to {} instructions", code.len().next_power_of_two())]);
    traits.extend((!row.group.is_empty()).then(|| format!("group {}", row.group)));
    for instruction in &code {
        let memory = instruction.op_kinds().position(|kind| kind == OpKind::Memory);
        let place = memory.map_or("", |operand| if operand == 0 { " to memory" } else { " from memory" });
        traits.insert(format!("{:?}{place}", instruction.mnemonic()).to_lowercase());
        traits.extend(instruction.has_op_mask().then(|| "a mask".into()));
        traits.extend(instruction.op0_register().is_zmm().then(|| "512 bits".into()));
    }
    traits
}

fn decode(row: &Row) -> Vec<Instruction> {
    Decoder::new(64, &hex::decode(&row.hex).unwrap_or_default(), DecoderOptions::NONE).into_iter().collect()
}

#[test]
fn the_instruction_that_the_wrong_rows_share_ranks_first() {
    let output = "hex,cycles,predicted\n90480fafc0,3,6\n480fafc04801c0,4,7\n904801c0,1,1\n90,1,1\n";
    assert_eq!(ranked(&Scored::read(output).unwrap().tuning())[0].0, "imul");
}
