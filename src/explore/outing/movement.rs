//! Whether the player is moving, and when its position has jumped to another room or a checkpoint.

use crate::explore::archive::Situation;
use crate::explore::learning::{Position, Senses, Strides, Wrap};

/// In squares of the grid.
const SHORTEST_JUMP: f64 = 3.0;
const SHORTEST_WRAP: f64 = 1.0;
/// In squares. A player who is stuck may still tremble.
const SHORTEST_MOVE: f64 = 0.4;
const FRAMES_IN_CONTROL: u32 = 20;

pub(super) struct Movement {
    position: Option<Position>,
    /// Where it was at `last_move`.
    anchor: Option<Position>,
    last_move: Option<u32>,
    /// The frames of the outing in which it jumped.
    pub jumps: Vec<u32>,
    pub wraps: Vec<Wrap>,
    moves: Vec<u32>,
    pub frames_lasted: u32,
    /// Zero unless the player is known.
    pub frames_at_rest: u32,
}

impl Movement {
    pub fn new(from: &Situation, position: Option<Position>) -> Self {
        Self {
            position,
            anchor: position,
            last_move: from.is_in_control.then_some(0),
            jumps: Vec::new(),
            wraps: Vec::new(),
            moves: Vec::new(),
            frames_lasted: from.frames_lasted,
            frames_at_rest: 0,
        }
    }

    pub fn follow(
        &mut self,
        frame: u32,
        now: Option<Position>,
        senses: &Senses,
        strides: &mut Strides,
    ) {
        let before = std::mem::replace(&mut self.position, now);
        let Some(now) = now else { return };
        let is_same_kind = |other: &Position| other.is_players == now.is_players;
        let before = before.filter(is_same_kind);
        before.into_iter().for_each(|before| strides.add(before, now));
        if let Some(before) = before.filter(|it| it.is_players) {
            let leaps = [0, 1].map(|axis| {
                (now.at[axis] - before.at[axis]).abs() >= SHORTEST_WRAP * senses.square
            });
            if leaps[0] != leaps[1] {
                let axis = usize::from(leaps[1]);
                self.wraps.push(Wrap { frame, axis, is_upward: now.at[axis] > before.at[axis] });
            }
        }
        self.frames_at_rest =
            if before == Some(now) && now.is_players { self.frames_at_rest + 1 } else { 0 };
        let squares_from = |other: Position| other.distance_to(now) / senses.square_for(now);
        // The player may be gone for some frames while a room is loaded.
        let is_jump = before
            .or(self.anchor.filter(is_same_kind))
            .is_none_or(|it| squares_from(it) > SHORTEST_JUMP);
        if is_jump {
            self.jumps.extend(now.is_players.then_some(frame));
            (self.anchor, self.frames_lasted) = (Some(now), 0);
        } else if self.anchor.is_some_and(|anchor| squares_from(anchor) >= SHORTEST_MOVE) {
            (self.anchor, self.last_move) = (Some(now), Some(frame));
            self.moves.push(frame);
        }

        self.frames_lasted += u32::from(self.is_in_control(frame));
    }

    pub fn is_in_control(&self, frame: u32) -> bool {
        self.has_moved_since(frame.saturating_sub(FRAMES_IN_CONTROL))
    }

    pub fn has_moved_since(&self, frame: u32) -> bool {
        self.last_move.is_some_and(|last| last >= frame)
    }

    /// Whether it was seen to move again soon after a frame of the outing.
    pub fn moves_on_from(&self, frame: u32) -> bool {
        let next = self.moves.get(self.moves.partition_point(|&moved| moved <= frame));
        next.is_some_and(|next| next - frame <= FRAMES_IN_CONTROL)
    }

    pub fn has_jumped_near(&self, frame: u32, within: u32) -> bool {
        self.jumps.iter().any(|jump| jump.abs_diff(frame) <= within)
    }
}
