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
    /// Format 1 was released without it, so a name of the project's own hides it.
    pub(crate) yields: bool,
    pub(crate) module: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Write {
    Never,
    /// The word of `Actor` that it is read from.
    Word,
    /// C, with `@` for the actor and `$` for the value.
    By(&'static str),
}

const fn shown(name: &'static str, kind: Kind, read: &'static str) -> Field {
    Field { name, kind, read, write: Write::Never, moves: false, yields: false, module: None }
}

const fn plain(name: &'static str, read: &'static str, write: Write) -> Field {
    Field { write, ..shown(name, Whole, read) }
}

const fn moving(name: &'static str, kind: Kind, read: &'static str, write: Write) -> Field {
    Field { write, moves: true, ..shown(name, kind, read) }
}

const fn yielding(name: &'static str, kind: Kind, read: &'static str, write: Write) -> Field {
    Field { write, yields: true, ..shown(name, kind, read) }
}

impl Field {
    const fn of(self, module: &'static str) -> Self {
        Self { module: Some(module), ..self }
    }

    /// The field of `Actor` that holds it, if a first value can be put there.
    pub(crate) fn word(&self) -> Option<&'static str> {
        match self.name {
            "depth" | "frame" => Some(self.name),
            "pad" => Some("steering_pad"),
            _ => self.read.strip_prefix("@->").filter(|_| self.write == Word),
        }
    }
}

use Write::{By, Never, Word};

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
    yielding("gravity", Fraction, "@->own_gravity", Word),
    yielding("jump", Fraction, "@->own_jump", Word),
    yielding("speed", Fraction, "@->own_speed", Word),
    yielding("acceleration", Fraction, "@->own_acceleration", Word),
    yielding("friction", Fraction, "@->own_friction", Word),
    yielding(
        "box_width",
        Whole,
        "width_of(&@->own_box)",
        By(
            "set_box(@, $, height_of(&@->own_box), centre_x_of(&@->own_box), centre_y_of(&@->own_box))",
        ),
    ),
    yielding(
        "box_height",
        Whole,
        "height_of(&@->own_box)",
        By(
            "set_box(@, width_of(&@->own_box), $, centre_x_of(&@->own_box), centre_y_of(&@->own_box))",
        ),
    ),
    yielding(
        "box_x",
        Whole,
        "centre_x_of(&@->own_box)",
        By(
            "set_box(@, width_of(&@->own_box), height_of(&@->own_box), $, centre_y_of(&@->own_box))",
        ),
    ),
    yielding(
        "box_y",
        Whole,
        "centre_y_of(&@->own_box)",
        By(
            "set_box(@, width_of(&@->own_box), height_of(&@->own_box), centre_x_of(&@->own_box), $)",
        ),
    ),
    yielding(
        "sprite",
        Whole,
        "(@->own_sprite ? (s16)@->own_sprite->index : -1)",
        By("set_sprite(@, $)"),
    ),
    yielding(
        "pad",
        Whole,
        "(s16)@->steering_pad",
        By("stop_moving_plainly(@), @->steering_pad = $"),
    ),
    yielding(
        "climbing",
        Whole,
        "@->is_climbing",
        By("stop_moving_plainly(@), @->is_climbing = 0 != $"),
    )
    .of("ladders"),
    yielding("on_ladder", Whole, "is_at_ladder(@)", Never).of("ladders"),
    yielding("standing_on", Actor, "look_up(@->carrier_handle)", Never).of("solids"),
    yielding("crushed", Whole, "!!(@->touching & IS_CRUSHED)", Never),
];

pub(crate) fn field(name: &str) -> Option<&'static Field> {
    FIELDS.iter().find(|field| field.name == name)
}
