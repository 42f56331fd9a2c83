//! The hardware viewers: the console's memories, video and sound, in the terms that a programmer thinks in.

pub(crate) mod beam_events;
pub(crate) mod channels;
pub(crate) mod memory;
pub(crate) mod ram_search;
pub(crate) mod register_words;
pub(crate) mod sheets;
pub(crate) mod sprites;
#[cfg(test)]
mod tests;
pub(crate) mod video;
pub(crate) mod vram_map;
