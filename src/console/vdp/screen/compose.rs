//! Merging the three layers by priority, with shadow and highlight.
//!
//! The functions on single pixels have no branches, so that the loops over them vectorise.

use super::blocks::{Span, Vectors, draw_singly};
use super::hiding::HiddenLayers;
use super::palette::{HIGHLIGHT, SHADOW};
use super::patterns::PRIORITY;
use crate::console::vdp::VdpRegisters;
use crate::console::vdp::mode_4::IN_FRONT;
use crate::console::vdp::registers::Layer;

const COLOUR_INDEX: u8 = 0x3F;
/// In shadow and highlight mode these two sprite colours brighten and darken what is under them.
const BRIGHTEN: u8 = 0x3E;
const DARKEN: u8 = 0x3F;

#[inline(always)]
fn pick(condition: bool, yes: u8, no: u8) -> u8 {
    if condition { yes } else { no }
}

/// An upper layer shows unless it is transparent, or only the lower one has priority.
#[inline(always)]
fn covers(upper: u8, lower: u8) -> bool {
    (upper & 15 != 0) & (lower & !upper & PRIORITY == 0)
}

#[inline(always)]
fn background(a: u8, b: u8, backdrop: u8) -> u8 {
    let lower = pick(b & 15 != 0, b, backdrop);
    pick(covers(a, lower), a, lower)
}

#[inline(always)]
fn plain(sprite: u8, a: u8, b: u8, backdrop: u8) -> u8 {
    let lower = background(a, b, backdrop);
    pick(covers(sprite, lower), sprite, lower) & COLOUR_INDEX
}

/// A pixel is in shadow unless a plane has priority there, even a transparent one. A sprite with
/// priority is never shadowed, nor is colour 14 of any sprite.
#[inline(always)]
fn shaded(sprite: u8, a: u8, b: u8, backdrop: u8) -> u8 {
    let lower = background(a, b, backdrop);
    let is_lit = (a | b) & PRIORITY != 0;
    let under = lower & COLOUR_INDEX;
    let colour = sprite & COLOUR_INDEX;
    let sprite_is_lit = is_lit | (sprite & PRIORITY != 0) | (sprite & 15 == 14);
    let mut with_sprite = colour | pick(sprite_is_lit, 0, SHADOW);
    with_sprite = pick(colour == BRIGHTEN, under | pick(is_lit, HIGHLIGHT, 0), with_sprite);
    with_sprite = pick(colour == DARKEN, under | SHADOW, with_sprite);
    pick(covers(sprite, lower), with_sprite, under | pick(is_lit, 0, SHADOW))
}

/// With the debug register, a forced layer fights whatever else drives the colour bus: zeros win.
fn debugged(registers: &VdpRegisters, sprite: u8, a: u8, b: u8) -> u8 {
    let forced = registers.forced_layer().map(|layer| match layer {
        Layer::Sprites => sprite,
        Layer::PlaneA => a,
        Layer::PlaneB => b,
    });
    let Some(forced) = forced else { return registers.backdrop() };
    let other = match (registers.layers_hidden(), registers.shadow_and_highlight()) {
        (true, _) => COLOUR_INDEX,
        (false, true) => shaded(sprite, a, b, COLOUR_INDEX),
        (false, false) => plain(sprite, a, b, COLOUR_INDEX),
    };
    other & (forced | !COLOUR_INDEX)
}

#[inline(always)]
pub(super) fn compose(registers: &VdpRegisters, span: Span) {
    let backdrop = registers.backdrop();
    if registers.layers_hidden() || registers.forced_layer().is_some() {
        draw_singly(span, |sprite, a, b| debugged(registers, sprite, a, b));
    } else if registers.shadow_and_highlight() {
        Vectors::widest().draw::<true>(span, move |sprite, a, b| shaded(sprite, a, b, backdrop));
    } else {
        Vectors::widest().draw::<false>(span, move |sprite, a, b| plain(sprite, a, b, backdrop));
    }
}

/// Its plane has no transparent colour.
#[inline(never)]
pub(super) fn compose_mode_4(registers: &VdpRegisters, span: Span, hidden: HiddenLayers) {
    draw_singly(span, |sprite, plane, _| {
        let plane = pick(hidden.plane_a, registers.backdrop(), plane);
        pick(sprite != 0 && plane & IN_FRONT == 0 && !hidden.sprites, sprite, plane) & COLOUR_INDEX
    });
}
