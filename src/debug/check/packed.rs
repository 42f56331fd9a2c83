//! All that a checker knows but its findings, kept beside a snapshot. With it, a play that goes on
//! from the snapshot is judged just as if it had been watched from its start.

use super::Checker;
use super::definedness::PackedDefinedness;
use super::memory::MemoryRules;
use super::site::CallChain;
use super::sound::SoundCheck;
use super::stack::PackedStackCheck;
use super::video::VideoCheck;
use crate::console::clock::MasterClock;
use crate::debug::pages::Ledger;

pub(crate) struct PackedChecker {
    definedness: PackedDefinedness,
    stack: PackedStackCheck,
    video: VideoCheck,
    sound: SoundCheck,
    memory: MemoryRules,
    chain: CallChain,
    seen_until: MasterClock,
}

impl Checker {
    /// It shares what has not changed with an `older` one.
    pub fn pack(&self, older: Option<&PackedChecker>, ledger: &Ledger) -> PackedChecker {
        PackedChecker {
            definedness: self.definedness.pack(older.map(|older| &older.definedness), ledger),
            stack: self.stack.pack(older.map(|older| &older.stack), ledger),
            video: self.video.clone(),
            sound: self.sound.clone(),
            memory: self.memory.clone(),
            chain: self.chain.clone(),
            seen_until: self.seen_until,
        }
    }

    /// The findings start afresh.
    pub fn unpack(&mut self, packed: &PackedChecker) {
        let PackedChecker { definedness, stack, video, sound, memory, chain, seen_until } = packed;
        self.definedness.unpack(definedness);
        self.stack.unpack(stack);
        self.video = video.clone();
        self.sound = sound.clone();
        self.memory = memory.clone();
        self.chain = chain.clone();
        self.seen_until = *seen_until;
        self.breaches.found.clear();
    }
}
