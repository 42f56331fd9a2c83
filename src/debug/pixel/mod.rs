//! Works out which layer, tile and palette entry a pixel shows, from the VDP as it stands while the
//! pixel is drawn.

mod mode_4;
mod mode_5;

use super::actions::Moment;
use super::player::Watcher;
use super::provenance::Storage;
use super::session::Session;
use super::tracker::calls::Call;
use super::tracker::{Events, Probes};
use crate::console::address::Address;
use crate::console::observer::{Flow, Step};
use crate::console::vdp::Vdp;
use crate::console::{Console, Space};
use crate::symbols::machine::Location;
use serde::Serialize;

const BACKDROP_REGISTER: u8 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Layer {
    Backdrop,
    PlaneA,
    PlaneB,
    Window,
    Sprite,
}

/// Bytes that had a say in a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ingredient {
    pub what: &'static str,
    pub bytes: Storage,
}

fn ingredient(what: &'static str, space: Space, address: usize, size: u32) -> Ingredient {
    Ingredient {
        what,
        bytes: Storage::Memory(
            Location { space, address: Address::new(address as u32 & 0xFFFF) },
            size,
        ),
    }
}

fn register(what: &'static str, number: u8) -> Ingredient {
    Ingredient { what, bytes: Storage::VdpRegister(number) }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PixelSource {
    pub layer: Layer,
    /// Its number in the VDP's table.
    pub sprite: Option<usize>,
    pub tile: Option<u16>,
    /// From 0 to 63: sixteen to a palette.
    pub palette_entry: u8,
    pub priority: bool,
    pub ingredients: Vec<Ingredient>,
}

pub(crate) fn source_of_pixel(vdp: &Vdp, x: usize, y: usize) -> PixelSource {
    let registers = &vdp.registers;
    let is_blank = !registers.display_enabled() || registers.left_column_blanked() && x < 8;
    let front_layer = if registers.mode_4() { mode_4::front_layer } else { mode_5::front_layer };
    let mut source = front_layer(vdp, x, y).filter(|_| !is_blank).unwrap_or_else(|| PixelSource {
        layer: Layer::Backdrop,
        sprite: None,
        tile: None,
        palette_entry: registers.backdrop(),
        priority: false,
        ingredients: vec![register("backdrop", BACKDROP_REGISTER)],
    });
    let colour = 2 * usize::from(source.palette_entry);
    source.ingredients.push(ingredient("colour", Space::Cram, colour, 2));
    source
}

/// Stops once the beam is at a pixel.
struct Beam {
    x: usize,
    y: usize,
}

impl Watcher for Beam {
    fn stepped(&mut self, _: Step, _: Events, console: &Console, _: &[Call]) -> Flow {
        let vdp = &console.hardware().vdp;
        let wanted = (self.y >> u8::from(vdp.registers.double_resolution())) as u16;
        let line = console.scanline();
        let h_counter = usize::from(vdp.counter_at(console.now()) as u8);
        // A line starts in the blanking before it, and the H counter counts pairs of pixels.
        let is_at_column = (self.x / 2..=vdp.registers.active_width() / 2).contains(&h_counter);
        let is_past = line > wanted && line < vdp.registers.active_lines();
        if is_past || line == wanted && is_at_column { Flow::Stop } else { Flow::Continue }
    }
}

impl<P: Probes> Session<P> {
    /// What a pixel of a frame's picture showed, and when it was drawn. `None` without history.
    pub fn pixel(&self, frame: u64, x: usize, y: usize) -> Option<(PixelSource, Moment)> {
        let mut fork = self.fork(Moment::start_of(frame))?;
        fork.run_to(Moment::end_of(frame).min(self.head()), Some(&mut Beam { x, y }));
        Some((source_of_pixel(&fork.player.console.hardware().vdp, x, y), fork.player.moment()))
    }
}
