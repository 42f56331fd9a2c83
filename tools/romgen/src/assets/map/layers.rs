//! Decides what each layer of a map is for, and which of the two planes shows it.

use super::model::{Layer, rgb_of};
use super::{Context, Wishes};
use crate::assets::image::{Colour, Steps, tinted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Front,
    Back,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Shown(Side),
    Collision,
    /// Where it has a tile, the layer of the same name before ` priority` is in front of sprites.
    PriorityMask(Side),
}

/// A layer, with what it has from the groups around it.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    pub(super) layer: &'a Layer,
    pub(super) role: Role,
    pub(super) offset: [f64; 2],
    pub(super) parallax: [f64; 2],
    pub(super) is_in_front: bool,
    pub(super) tint: Option<Colour>,
    chosen_side: Option<Side>,
}

impl<'a> Placed<'a> {
    pub(super) fn plain(layer: &'a Layer) -> Self {
        let role = Role::Shown(Side::Front);
        Self {
            layer,
            role,
            offset: [0.0; 2],
            parallax: [1.0; 2],
            is_in_front: false,
            tint: None,
            chosen_side: None,
        }
    }
}

/// Gives the layers from the lowest up, and the background's parallax.
pub(super) fn arrange<'a>(
    context: &Context,
    layers: &'a [Layer],
    wishes: &Wishes,
) -> (Vec<Placed<'a>>, [f64; 2]) {
    let mut placed = Vec::new();
    for layer in layers {
        flatten(context, Placed::plain(layer), &mut placed);
    }
    if context.project.is_format_1() {
        let is_special = |it: &Placed| {
            it.parallax != [1.0; 2] || it.is_in_front || masked_name(it.layer).is_some()
        };
        if placed.iter().any(|it| is_special(it) || it.layer.properties.get("plane").is_some()) {
            context.warn_of_format(
                "this map's layers are drawn on one plane, without their parallax or priority",
            );
        }
        placed.iter_mut().for_each(|it| it.is_in_front = false);
        return (placed, [0.0; 2]);
    }
    let names: Vec<_> = placed.iter().map(|it| plain_name(&it.layer.name)).collect();
    let masks: Vec<_> = placed
        .iter()
        .map(|it| {
            let masked = masked_name(it.layer).filter(|_| it.layer.kind == "tilelayer")?;
            names.iter().position(|name| *name == masked)
        })
        .collect();
    let is_picture = |&index: &usize| {
        let it = &placed[index];
        let has_scenery = it.layer.kind != "objectgroup"
            || (it.parallax != [1.0; 2] && it.layer.objects.iter().any(|object| object.gid != 0));
        it.role != Role::Collision && masks[index].is_none() && has_scenery
    };
    let pictures: Vec<_> = (0..placed.len()).filter(is_picture).collect();
    let behind = if wishes.has_background {
        0
    } else {
        count_behind(&pictures.iter().map(|&index| &placed[index]).collect::<Vec<_>>(), wishes)
    };
    let parallax = pictures[..behind].last().map_or([0.0; 2], |&index| placed[index].parallax);
    let last_behind = pictures[..behind].last().copied();
    for (index, it) in placed.iter_mut().enumerate().filter(|(_, it)| it.role != Role::Collision) {
        let is_behind = last_behind.is_some_and(|last| index <= last)
            && (it.layer.kind != "objectgroup" || it.parallax == parallax);
        it.role = Role::Shown(if is_behind { Side::Back } else { Side::Front });
        if masks[index].is_none() && it.parallax != if is_behind { parallax } else { [1.0; 2] } {
            context.leave_out(&format!("the parallax of the layer `{}`", it.layer.name), if wishes.has_background {
                "the scene's `background` has the only plane that can scroll apart"
            } else {
                "the console has two planes, and it shares one with a layer that scrolls otherwise"
            });
        }
    }
    for (index, masked) in masks.into_iter().enumerate() {
        if let Some(Role::Shown(side)) = masked.map(|masked| placed[masked].role) {
            placed[index].role = Role::PriorityMask(side);
        }
    }
    (placed, parallax)
}

/// How many of the lowest layers go to the background. If none asks to, the lowest still does,
/// since two layers that are drawn into one need more tiles and more colours.
fn count_behind(pictures: &[&Placed], wishes: &Wishes) -> usize {
    let before_front = pictures.iter().take_while(|it| it.chosen_side != Some(Side::Front)).count();
    let drifting = pictures[..before_front].iter().take_while(|it| it.parallax != [1.0; 2]).count();
    let chosen = pictures
        .iter()
        .rposition(|it| it.chosen_side == Some(Side::Back))
        .map_or(0, |last| last + 1);
    // A layer that only its name sends back must still scroll with the lowest.
    let is_asked = |count: usize| pictures[count - 1].layer.properties.get("plane").is_some();
    match (drifting, chosen) {
        (0, 0) => usize::from(
            pictures.len() > 1 && before_front > 0 && (!wishes.reads_tiles || wishes.has_parallax),
        ),
        (0, _) if chosen == pictures.len() && !is_asked(chosen) => chosen - 1,
        (_, _) if chosen > drifting && (drifting == 0 || is_asked(chosen)) => chosen,
        _ => drifting,
    }
}

fn flatten<'a>(context: &Context, outer: Placed<'a>, into: &mut Vec<Placed<'a>>) {
    let layer = outer.layer;
    let name = plain_name(&layer.name);
    let is_format_1 = context.project.is_format_1();
    let is_marked =
        |word: &str| layer.class.trim().eq_ignore_ascii_case(word) || layer.properties.is_set(word);
    let is_collision = name.starts_with("collision")
        || (!is_format_1 && (outer.role == Role::Collision || is_marked("collision")));
    if layer.visible == Some(false)
        && !is_collision
        && (is_format_1 || masked_name(layer).is_none())
    {
        return context.leave_out(&format!("the layer `{}`", layer.name), "it is hidden");
    }
    let is_shown =
        layer.kind != "objectgroup" || layer.objects.iter().any(|object| object.gid != 0);
    if is_shown
        && !is_collision
        && masked_name(layer).is_none()
        && layer.opacity.is_some_and(|it| it < 1.0)
    {
        context.leave_out(
            &format!("the opacity of the layer `{}`", layer.name),
            "the console cannot blend colours",
        );
    }
    let mut tint = rgb_of(layer.tintcolor.as_deref()).map(|rgb| Steps::Nearest.colour(rgb));
    if is_format_1 && tint.take().is_some() {
        context.warn_of_format("a layer's tint is not applied");
    }
    let plane = layer.properties.get("plane").and_then(|it| it.as_str()).map(plain_name);
    let chosen_side =
        match plane.as_deref().unwrap_or(name.trim_end_matches(" high").trim_end_matches(" low")) {
            "b" | "bg" | "bgb" | "bg b" | "background" | "layer b" | "plane b" => Some(Side::Back),
            "a" | "fg" | "bga" | "bg a" | "foreground" | "layer a" | "plane a" => Some(Side::Front),
            _ => outer.chosen_side,
        };
    let placed = Placed {
        layer,
        role: if is_collision { Role::Collision } else { Role::Shown(Side::Front) },
        offset: [outer.offset[0] + layer.offsetx, outer.offset[1] + layer.offsety],
        parallax: [
            outer.parallax[0] * layer.parallaxx.unwrap_or(1.0),
            outer.parallax[1] * layer.parallaxy.unwrap_or(1.0),
        ],
        is_in_front: outer.is_in_front || is_marked("priority") || name.ends_with(" high"),
        tint: tint.into_iter().chain(outer.tint).reduce(tinted),
        chosen_side,
    };
    if layer.kind == "group" {
        layer
            .layers
            .iter()
            .for_each(|inner| flatten(context, Placed { layer: inner, ..placed.clone() }, into));
    } else {
        into.push(placed);
    }
}

fn plain_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn masked_name(layer: &Layer) -> Option<String> {
    let name = plain_name(&layer.name);
    name.strip_suffix(" priority").or(name.strip_suffix(" prio")).map(str::to_owned)
}
