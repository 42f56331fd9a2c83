//! What becomes of a map's objects: actors, the areas of triggers, or a warning.

use super::Emitter;
use super::placements::{Placement, Request};
use crate::assets::map::{Object, Property, listed};
use crate::compile::Thing;
use crate::mistakes::{Result, suggestion};
use crate::project::{Constant, Kind};
use crate::source::Span;
use crate::syntax::{Node, Verb};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Whether an object gives a trigger its area: by its name, or by its class.
pub(super) fn is_area_of(trigger: &Node, object: &Object) -> bool {
    let named = if object.class.is_empty() { &object.name } else { &object.class };
    !trigger.has("size") && trigger["name"].as_name() == Some(named)
}

impl Emitter<'_> {
    /// `span` is that of the map's file name.
    pub(super) fn drawn_placements(
        &mut self,
        scene: usize,
        objects: &[Object],
        span: Span,
    ) -> Vec<Placement> {
        let project = self.project;
        let mistakes = &project.sources.mistakes;
        let mut placements = Vec::new();
        let mut unplaced = BTreeMap::<_, Vec<&Object>>::new();
        let mut unused = BTreeSet::new();
        for object in objects {
            if let Some(type_index) = project.type_like(&object.class) {
                let placed = self
                    .drawn_request(object, type_index, span, &mut unused)
                    .and_then(|request| self.placement(request, Thing::Scene(scene)));
                placements.extend(mistakes.note(placed.map_err(|mistake| match mistake.span {
                    Some(place) if place == span => {
                        span.mistake(format!(
                            "object {} of this map: {}",
                            object.id, mistake.message
                        ))
                    }
                    _ => mistake,
                })));
                continue;
            }
            let is_area = project.scenes[scene]
                .value
                .children(Verb::Trigger)
                .any(|trigger| is_area_of(trigger, object));
            let is_scenery = object.is_drawn && object.class.is_empty();
            if !is_area && !is_scenery && !mistakes.is_doubted(&object.class) {
                unplaced.entry((&object.class, object.is_drawn)).or_default().push(object);
            }
        }
        for ((class, is_drawn), objects) in unplaced {
            let fate = if is_drawn { "drawn as scenery" } else { "left out" };
            let cause = if class.is_empty() {
                "no class, and no trigger has their name; give them an actor's name as their class"
                    .into()
            } else {
                let cure = suggestion(class, project.types.names())
                    .unwrap_or_else(|| "declare it, or clear the class".into());
                format!("the class `{class}`, which is no actor; {cure}")
            };
            let names = objects.iter().map(|object| {
                if object.name.is_empty() {
                    object.id.to_string()
                } else {
                    format!("{} `{}`", object.id, object.name)
                }
            });
            mistakes.warn(
                span,
                format!(
                    "{} of this map's objects are {fate} ({}): they have {cause}",
                    objects.len(),
                    listed(names)
                ),
            );
        }
        if !unused.is_empty() {
            mistakes.warn(span, format!("these properties of the map's objects are left out: {}; to use one, declare it in its actor with `var`", listed(unused)));
        }
        placements
    }

    fn drawn_request(
        &self,
        object: &Object,
        type_index: usize,
        span: Span,
        unused: &mut BTreeSet<String>,
    ) -> Result<Request> {
        let [left, top, right, bottom] = object.area;
        let name = Some(object.name.clone()).filter(|name| !name.is_empty());
        let mut request = Request {
            span,
            type_index,
            name,
            position: ((left + right) / 2, (top + bottom) / 2),
            ..Request::default()
        };
        let flipped = ["scale_x", "scale_y"].into_iter().zip(object.flips).filter(|flip| flip.1);
        request.values.extend(flipped.map(|(name, _)| (name.into(), Constant::whole(-1), span)));
        for property in &object.properties {
            let name = property.name.trim();
            match (name, &property.value, self.settable_kind(type_index, name)) {
                ("key", Value::String(key), _) => request.key = Some(key.clone()),
                ("inactive", &Value::Bool(flag), _) => request.inactive = flag,
                ("detached", &Value::Bool(flag), _) => request.detached = flag,
                (_, _, None | Some(Kind::Actor)) => {
                    unused.insert(format!("`{}.{name}`", self.project.types[type_index].name));
                }
                (_, _, Some(kind)) => request.values.push((
                    name.into(),
                    self.property_value(property, kind, span)?,
                    span,
                )),
            }
        }
        Ok(request)
    }

    /// Old maps have only text, so text that spells a number is one.
    fn property_value(&self, property: &Property, kind: Kind, span: Span) -> Result<Constant> {
        let text =
            property.value.as_str().map_or_else(|| property.value.to_string(), str::to_owned);
        if kind == Kind::Text {
            return self.project.text(&text.replace("\r\n", "\n"), span);
        }
        let constant = self.project.constants.get(text.trim()).map(|known| known.value);
        match (
            text.trim().to_lowercase().as_str(),
            text.trim().parse::<i32>(),
            text.trim().parse::<f64>(),
        ) {
            (flag @ ("true" | "false"), ..) => Ok(Constant::whole((flag == "true").into())),
            (_, Ok(whole), _) => Ok(Constant::whole(whole)),
            (_, _, Ok(real @ -32768.0..32768.0)) => {
                Ok(Constant { kind: Kind::Fraction, bits: (real * 256.0).round() as i32 })
            }
            _ => constant.ok_or_else(|| {
                span.mistake(format!(
                    "`{}` must be a bool, a number or the name of a `const`, and is `{text}`",
                    property.name
                ))
            }),
        }
    }
}
