//! Turns pictures, maps and notes into what the console's chips take.

pub(crate) mod font;
pub(crate) mod image;
pub(crate) mod map;
pub(crate) mod palettes;
pub(crate) mod scene;
pub(crate) mod sheet;
pub(crate) mod sound;
pub(crate) mod tiles;
