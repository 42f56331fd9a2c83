//! Turns pictures, maps and notes into what the console's chips take.

mod built_in_font;
mod canvas;
pub(crate) mod font;
pub(crate) mod image;
pub(crate) mod layout;
pub(crate) mod lettering;
pub(crate) mod map;
pub(crate) mod palettes;
mod picture;
pub(crate) mod scenery;
pub(crate) mod sheet;
pub(crate) mod sound;
mod tiles;
pub(crate) mod walls;
