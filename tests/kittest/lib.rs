//! Gives the window's tests `egui_kittest`. As a plain dependency it would be built for release, and
//! as a plain dev-dependency it would bring all of egui into the tests that have no window.

#[cfg(feature = "egui_kittest")]
pub use egui_kittest::*;
