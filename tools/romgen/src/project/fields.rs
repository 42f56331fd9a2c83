//! The properties that every actor has.

use super::Kind::{self, Actor, Fraction, Whole};

pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    /// C, with `@` for the actor.
    pub(crate) read: &'static str,
    pub(crate) write: Write,
    /// A static actor refuses a change to it.
    pub(crate) moves: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Write {
    Never,
    /// The word of `Actor` with the same name.
    Word,
    /// C, with `@` for the actor and `$` for the value.
    By(&'static str),
}

const fn shown(name: &'static str, kind: Kind, read: &'static str) -> Field {
    Field { name, kind, read, write: Write::Never, moves: false }
}

const fn plain(name: &'static str, read: &'static str, write: Write) -> Field {
    Field { write, ..shown(name, Whole, read) }
}

const fn moving(name: &'static str, kind: Kind, read: &'static str, write: Write) -> Field {
    Field { name, kind, read, write, moves: true }
}

use Write::{By, Word};

pub(crate) const FIELDS: &[Field] = &[
    moving("x", Whole, "@->x", Word),
    moving("y", Whole, "@->y", Word),
    moving("vx", Fraction, "@->vx", Word),
    moving("vy", Fraction, "@->vy", Word),
    moving("ax", Fraction, "@->ax", Word),
    moving("angle", Whole, "@->angle", Word),
    moving("scale_x", Fraction, "@->scale_x", Word),
    moving("scale_y", Fraction, "@->scale_y", Word),
    moving(
        "flip",
        Whole,
        "(@->scale_x < 0)",
        By("@->scale_x = ($) ? -magnitude(@->scale_x) : magnitude(@->scale_x)"),
    ),
    moving(
        "world_x",
        Whole,
        "located(@)->world_x",
        By("set_world_position(@, $, located(@)->world_y)"),
    ),
    moving(
        "world_y",
        Whole,
        "located(@)->world_y",
        By("set_world_position(@, located(@)->world_x, $)"),
    ),
    moving("world_angle", Whole, "located(@)->world_angle", By("set_world_angle(@, $)")),
    moving(
        "world_scale_x",
        Fraction,
        "located(@)->world_scale_x",
        By("set_world_scale(@, $, located(@)->world_scale_y)"),
    ),
    moving(
        "world_scale_y",
        Fraction,
        "located(@)->world_scale_y",
        By("set_world_scale(@, located(@)->world_scale_x, $)"),
    ),
    plain("team", "@->team", Word),
    plain("depth", "@->depth", By("set_depth(@, $)")),
    plain("visible", "@->visible", By("@->visible = ($) != 0")),
    plain("frame", "(s16)@->frame", By("set_frame(@, $)")),
    plain("animation", "(@->pose ? (s16)@->pose->animation : -1)", By("set_animation(@, $)")),
    shown("last_x", Whole, "@->last_x"),
    shown("last_y", Whole, "@->last_y"),
    shown("forward_x", Fraction, "sine_of(located(@)->world_angle + 90)"),
    shown("forward_y", Fraction, "sine_of(located(@)->world_angle)"),
    shown("right_x", Fraction, "sine_of(located(@)->world_angle + 180)"),
    shown("right_y", Fraction, "sine_of(located(@)->world_angle + 90)"),
    shown("on_floor", Whole, "!!(@->touching & ON_FLOOR)"),
    shown("on_ceiling", Whole, "!!(@->touching & ON_CEILING)"),
    shown("on_left_wall", Whole, "!!(@->touching & ON_LEFT_WALL)"),
    shown("on_right_wall", Whole, "!!(@->touching & ON_RIGHT_WALL)"),
    shown("active", Whole, "@->active"),
    shown("own_active", Whole, "@->own_active"),
    shown("simulated", Whole, "is_simulated(@)"),
    shown("dynamic", Whole, "@->dynamic"),
    shown("deleting", Whole, "@->deleting"),
    shown("parent", Actor, "@->parent"),
];

pub(crate) fn field(name: &str) -> Option<&'static Field> {
    FIELDS.iter().find(|field| field.name == name)
}
