//! What a profile tells the checker of a game's engine. A rule that is told nothing stays silent.

use crate::symbols::expression::Expression;
use crate::symbols::expression::rows::Rows;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct EngineFacts {
    /// The engine's functions, whose mistakes are their callers'.
    pub library: FunctionNames,
    pub heap: Option<HeapFacts>,
    pub sprite_pool: Option<SpritePoolFacts>,
    pub sprite_tiles: Option<SpriteTileFacts>,
}

/// Whole names, and beginnings of names with a `*` after them.
#[derive(Clone, Debug, Default)]
pub(crate) struct FunctionNames(pub Vec<String>);

impl FunctionNames {
    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|known| match known.strip_suffix('*') {
            Some(beginning) => name.starts_with(beginning),
            None => name == known,
        })
    }
}

/// Blocks that lie end to end, each behind a word that holds its size. A word of 0 ends them.
#[derive(Clone, Debug)]
pub(crate) struct HeapFacts {
    /// The offset in RAM of the first header.
    pub start: u16,
    /// A chain of headers that ends before this offset is half made, or broken.
    pub least_end: u16,
    /// The bits of a header that give the distance to the next.
    pub size_mask: u16,
    pub in_use_mask: u16,
    /// These may read a header that has since been merged into a larger free block.
    pub allocate: FunctionNames,
    pub free: FunctionNames,
}

/// An array of sprites, each with a bit that is set while it is in use.
#[derive(Clone, Debug)]
pub(crate) struct SpritePoolFacts {
    /// The first sprite's address, the distance to the next, and their number.
    pub layout: [Expression; 3],
    pub size: u32,
    pub fields: Vec<SpriteField>,
    /// The byte of a sprite that holds the bit.
    pub flag_offset: u32,
    pub flag_mask: u8,
    /// Where a sprite points to a function that may release it while the engine is at work on it.
    pub callback_offset: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct SpriteField {
    pub name: Arc<str>,
    pub bytes: Range<u32>,
    /// The engine reads it as it finishes releasing a sprite.
    pub is_read_on_release: bool,
}

/// The part of VRAM that the engine keeps for its sprites' tiles.
#[derive(Clone, Debug)]
pub(crate) struct SpriteTileFacts {
    /// The first tile, and the number of tiles.
    pub region: [Expression; 2],
    pub sprites: Arc<Rows>,
    /// The same two numbers for one of those sprites.
    pub tiles: [Expression; 2],
    /// True of a sprite whose tiles the game is meant to load.
    pub game_loads: Option<Expression>,
    /// The functions within which the engine loads tiles, of those that the ROM has.
    pub loaders: FunctionNames,
}
