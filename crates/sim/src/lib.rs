//! A cycle-level simulator of out-of-order x86-64 pipelines: uops in, events and cycle counts out.
//!
//! Every stage of these cores serves the oldest uop first, so nothing that a uop does can delay an older one. The
//! simulator therefore walks the uops once, in program order, and books each into the exact cycle in which it is
//! delivered, renamed, dispatched and retired. That gives the schedule of a loop over cycles without any wake-up
//! lists, and idle cycles cost next to nothing.

mod back_end;
mod event;
mod front_end;
mod history;
mod machine;
pub mod pipeline;
mod prepared;
mod program;
mod range;
mod rare_mispredictions;
mod simulator;
mod steady_state;

pub use event::{Event, Stall};
pub use front_end::{Delivery, Source, Uncached, deliveries};
pub use pipeline::{MAX_PORTS, Pipeline, Ports};
pub use program::{Access, Branch, Holds, Input, Instruction, Mode, Program, Role, Slot, Unit, Uop};
pub use simulator::Simulator;
pub use steady_state::SteadyState;

/// A point in simulated time.
pub type Cycle = u32;

/// The members of a set of ports, lowest first.
pub fn each_port(mut ports: Ports) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let port = (ports != 0).then(|| ports.trailing_zeros() as usize);
        ports &= ports.wrapping_sub(1);
        port
    })
}
