//! The plain data that flows through a run. Nothing here does I/O.

mod evidence;
mod probe;
mod record;
mod transcript;

pub use evidence::{Channel, Evidence, EvidenceKind};
pub use probe::{Check, Delivery, Need, Pattern, Probe, Surface};
pub use record::{
    Counts, Location, Outcome, PluginInfo, RECORD_VERSION, Run, Selection, Severity, Shard, Spend,
    TestRecord, Verdict,
};
pub use transcript::{
    Ending, Exchange, Fault, FaultKind, Message, Published, Reply, Speaker, Tool, ToolCall, ToolResult,
};
