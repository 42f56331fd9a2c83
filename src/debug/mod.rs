//! The debug session: a console, what was done to it, what it did, and the way back.

pub(crate) mod actions;
mod battery;
pub(crate) mod check;
pub(crate) mod code_log;
pub(crate) mod code_set;
pub(crate) mod code_survey;
mod data_flow;
pub(crate) mod disassembly;
pub(crate) mod excerpt;
mod fork;
mod history;
pub(crate) mod input_edit;
mod kdebug;
pub(crate) mod lineage;
pub(crate) mod outputs;
pub(crate) mod pages;
pub(crate) mod pixel;
pub(crate) mod player;
pub(crate) mod press;
pub(crate) mod provenance;
pub(crate) mod recording;
pub(crate) mod registers;
mod retelling;
pub(crate) mod save_state;
mod session;
pub(crate) mod timeline;
pub(crate) mod tracker;
pub(crate) mod trial;
pub(crate) mod watchpoint;
mod written;
pub(crate) mod z80_calls;

pub(crate) use actions::Moment;
pub(crate) use battery::read_copy_of_save;
pub(crate) use history::DEFAULT_HISTORY_BYTES;
pub(crate) use retelling::Retelling;
pub(crate) use session::{Session, Start};
