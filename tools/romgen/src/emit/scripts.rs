//! Compiles every script, and gives those that are alike one function.

use super::Emitter;
use super::data::rows;
use crate::compile::code::Code;
use crate::compile::{Thing, compile};
use crate::mistakes::Result;
use crate::names::c_string;
use crate::source::Span;
use crate::syntax::{Node, Verb};
use std::collections::HashMap;

/// Whose list a script is in: an actor's, a scene's or a trigger's, by the place of its declaration.
type Holder = Span;

struct Script {
    holder: Holder,
    event: String,
    component: u16,
    name: String,
    code: Code,
    first_step: usize,
    function: String,
    values: String,
}

#[derive(Default)]
pub(super) struct Scripts {
    all: Vec<Script>,
    steps: Vec<String>,
    pub(super) text: String,
    pub(super) functions: Vec<String>,
    pub(super) count: usize,
}

impl Scripts {
    /// The bits of the components that have an `on update`.
    pub(super) fn frame_events(&self, holder: &Node) -> u16 {
        let updates = self
            .all
            .iter()
            .filter(|script| script.holder == holder.span && script.event == "EVENT_UPDATE");
        updates.fold(0, |bits, script| bits | script.component)
    }
}

/// In `on update`, an event that waits is a script of its own, so that the others go on meanwhile.
fn parts(handler: &Node) -> Vec<&[Node]> {
    let is_apart = |line: &Node| line.verb == Verb::When && line.waits();
    let is_one_piece = handler.verb != Verb::OnUpdate
        || handler.body.is_empty()
        || handler
            .body
            .iter()
            .any(|line| !is_apart(line) && (line.waits() || line.verb == Verb::Let));
    if is_one_piece {
        vec![&handler.body]
    } else {
        handler.body.chunk_by(|a, b| !is_apart(a) && !is_apart(b)).collect()
    }
}

impl Emitter<'_> {
    pub(super) fn scripts(&mut self) -> Result<Scripts> {
        let project = self.project;
        let mut scripts = Scripts::default();
        for (index, actor) in project.types.iter().enumerate() {
            for (bit, component) in actor.value.components.iter().enumerate() {
                let name = if bit == 0 {
                    actor.name.clone()
                } else {
                    format!("{}.{}", actor.name, component["name"].name()?)
                };
                self.compile_all(
                    &mut scripts,
                    Thing::Type(index),
                    actor.value.node.span,
                    component,
                    1 << bit,
                    &name,
                )?;
            }
        }
        for (index, scene) in project.scenes.iter().enumerate() {
            for node in [scene.value].into_iter().chain(scene.value.children(Verb::Trigger)) {
                self.compile_all(
                    &mut scripts,
                    Thing::Scene(index),
                    node.span,
                    node,
                    1,
                    node["name"].name()?,
                )?;
            }
        }
        for (index, trigger) in project.triggers.iter().enumerate() {
            self.compile_all(
                &mut scripts,
                Thing::Trigger(index),
                trigger.value.span,
                trigger.value,
                1,
                &trigger.name,
            )?;
        }
        self.merge(&mut scripts);
        scripts.count = scripts.all.len();
        let steps = rows(scripts.steps.iter().map(String::as_str).chain(["{NULL, NULL, NULL}"]), 1);
        self.tables +=
            &format!("/* For the overlay alone. */\nUSED const Step event_steps[] = {steps};\n\n");
        Ok(scripts)
    }

    fn compile_all(
        &mut self,
        scripts: &mut Scripts,
        owner: Thing,
        holder: Holder,
        node: &Node,
        component: u16,
        name: &str,
    ) -> Result {
        let project = self.project;
        let sources = self.project.sources;
        let quoted =
            |span| c_string(sources.text(span).split_whitespace().collect::<Vec<_>>().join(" "));
        for handler in &node.body {
            let event = match handler.verb {
                Verb::OnUpdate => "EVENT_UPDATE",
                Verb::OnStart => "EVENT_START",
                Verb::OnExit => "EVENT_EXIT",
                Verb::OnPause => "EVENT_PAUSE",
                Verb::OnActivate => "EVENT_ACTIVATE",
                Verb::OnDeactivate => "EVENT_DEACTIVATE",
                Verb::OnEnter => "EVENT_ENTER",
                Verb::OnLeave => "EVENT_LEAVE",
                Verb::OnMessage => &project.messages.find(&handler["name"])?.c,
                Verb::OnTimer => &project.timers.find(&handler["name"])?.c,
                Verb::OnCollide => &project.groups.find(&handler["group"])?.c,
                Verb::OnHit => &project.groups.find(&handler["projectile"])?.c,
                _ => continue,
            };
            let name = format!(
                "{name} {}",
                sources.text(handler.span).split_whitespace().collect::<Vec<_>>().join(" ")
            );
            for (number, lines) in parts(handler).into_iter().enumerate() {
                let mut code = compile(project, &mut self.needs, owner, handler, lines)?;
                if number > 0 {
                    code.span = lines[0].span;
                }
                // A component that several types use has one set of steps.
                let twin = scripts
                    .all
                    .iter()
                    .find(|other| other.code.span == code.span && other.code.steps == code.steps);
                let first_step = twin.map_or(scripts.steps.len(), |twin| twin.first_step);
                if twin.is_none() {
                    scripts.steps.extend(code.steps.iter().map(|step| {
                        format!(
                            "{{{}, \"{}\", {}}}",
                            c_string(sources.place(step.event)),
                            step.kind,
                            quoted(step.span)
                        )
                    }));
                }
                let event = event.into();
                let name = name.clone();
                let function = String::new();
                let values = "NULL".into();
                scripts.all.push(Script {
                    holder,
                    event,
                    component,
                    name,
                    code,
                    first_step,
                    function,
                    values,
                });
            }
        }
        Ok(())
    }

    fn merge(&mut self, scripts: &mut Scripts) {
        let mut families = Vec::<Vec<usize>>::new();
        let mut by_outline = HashMap::new();
        for (index, script) in scripts.all.iter().enumerate() {
            // Scripts for different events stay apart, so that a function's name tells when it runs.
            let family = *by_outline
                .entry((script.event.clone(), script.code.outline()))
                .or_insert(families.len());
            families.resize_with(families.len().max(family + 1), Vec::new);
            families[family].push(index);
        }
        for family in families {
            let name = self.names.fresh(&scripts.all[family[0]].name);
            let codes: Vec<_> = family
                .iter()
                .map(|&index| (&scripts.all[index].code, scripts.all[index].first_step))
                .collect();
            let function = Code::merge(self.project.sources, &name, &codes);
            scripts.text += &format!("\n{}", function.text);
            let blocks: Vec<_> =
                function.blocks.iter().flatten().map(|block| format!("{{{block}}}")).collect();
            let table = (!blocks.is_empty())
                .then(|| self.table(&format!("struct {name}"), &format!("{name}_values"), &blocks));
            for (position, index) in family.into_iter().enumerate() {
                scripts.all[index].function = name.clone();
                if let Some(table) = &table {
                    scripts.all[index].values = format!("&{table}[{position}]");
                }
            }
            scripts.functions.push(name);
        }
    }

    /// The name of the list of `holder`'s update scripts, or of its other scripts.
    pub(super) fn script_list(
        &mut self,
        scripts: &Scripts,
        holder: &Node,
        updates: bool,
    ) -> Result<String> {
        let row = |script: &Script| {
            let Script { event, component, function, values, .. } = script;
            let name = c_string(&script.name);
            let source = c_string(self.project.sources.place(script.code.span));
            format!("{{{event}, {component}, {function}, {values}, {name}, {source}}}")
        };
        let listed = scripts.all.iter().filter(|script| {
            script.holder == holder.span && (script.event == "EVENT_UPDATE") == updates
        });
        let mut items: Vec<_> = listed.map(row).collect();
        if items.is_empty() {
            return Ok("no_scripts".into());
        }
        items.push("{0}".into());
        Ok(self.table(
            "Script",
            &format!("{}_{}", holder["name"].name()?, if updates { "updates" } else { "scripts" }),
            &items,
        ))
    }
}
