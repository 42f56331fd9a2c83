//! A debugger's layer switches. They change the picture alone: hidden sprites still collide.

use super::blocks::{Layers, Span};
use super::compose::compose;
use super::patterns::PRIORITY;
use crate::console::vdp::VdpRegisters;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct HiddenLayers {
    pub plane_a: bool,
    pub plane_b: bool,
    pub window: bool,
    pub sprites: bool,
}

impl HiddenLayers {
    /// For a span that starts at pixel `left` of a line. A hidden pixel keeps its priority, so
    /// that the shadows on the other layers stay as they are.
    #[cold]
    #[inline(never)]
    pub(super) fn compose(self, registers: &VdpRegisters, span: Span, (left, line): (usize, u16)) {
        let layers = span.layers;
        let without = |layer: &[u8], is_hidden: &dyn Fn(usize) -> bool| -> Vec<u8> {
            let shown = |(&pixel, x)| if is_hidden(x) { pixel & PRIORITY } else { pixel };
            layer.iter().zip(left..).map(shown).collect()
        };
        let window = registers.window_columns(line);
        let hides_a = |x| if window.contains(&(x / 16)) { self.window } else { self.plane_a };
        let layers = Layers {
            sprites: &without(layers.sprites, &|_| self.sprites),
            a: &without(layers.a, &hides_a),
            b: &without(layers.b, &|_| self.plane_b),
        };
        compose(registers, Span { layers, kept: None, ..span });
    }
}
