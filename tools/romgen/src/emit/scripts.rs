//! Compiles every script, and gives those that are alike one function.

use super::data::rows;
use super::files::LONGEST_FILE;
use super::sharing::{self, Sharer};
use super::{Emitter, joined};
use crate::compile::code::{Code, Place, place_of};
use crate::compile::merging::{Function, merge, script_heading};
use crate::compile::{Thing, compile};
use crate::mistakes::Result;
use crate::names::c_string;
use crate::project::Project;
use crate::source::Span;
use crate::syntax::{Node, Verb};
use std::collections::{BTreeSet, HashMap};

/// In lines of C. One `on update` of this length could not run in a frame if all its events held.
const LONG_SCRIPT: usize = 1500;

/// Whose list a script is in: an actor's, a scene's or a trigger's, by the place of its declaration.
type Holder = Span;

struct Script {
    holder: Holder,
    event: String,
    component: u16,
    name: String,
    code: Code,
    /// Whether it is all or part of a very long block.
    is_long: bool,
    first_step: usize,
    function: String,
    values: String,
}

#[derive(Default)]
pub(super) struct Scripts {
    all: Vec<Script>,
    steps: Vec<String>,
    /// Those of the scripts and of the project's own functions, each with whether it is long.
    pub(super) functions: Vec<(Function, bool)>,
    /// Of the scripts' functions.
    pub(super) names: Vec<String>,
    pub(super) count: usize,
    pub(super) are_spread: bool,
    pub(super) sharers: Vec<Sharer>,
    /// Where the scripts and their events start.
    pub(super) events: BTreeSet<Place>,
}

impl Scripts {
    /// The bits of the components that have an `on update`.
    pub(super) fn frame_events(&self, holder: &Node) -> u16 {
        self.listed(holder, true).iter().fold(0, |bits, script| bits | script.component)
    }

    /// A holder's update scripts, or its others. Those for one event are next to one another.
    fn listed(&self, holder: &Node, updates: bool) -> Vec<&Script> {
        let is_listed = |script: &&Script| {
            script.holder == holder.span && (script.event == "EVENT_UPDATE") == updates
        };
        let mut listed: Vec<_> = self.all.iter().filter(is_listed).collect();
        listed.sort_by_key(|script| &script.event);
        listed
    }

    /// The place of an event's first script among a holder's other scripts.
    pub(super) fn position_of(&self, holder: &Node, event: &str) -> Option<usize> {
        self.listed(holder, false).iter().position(|script| script.event == event)
    }

    /// Gives the number of the first.
    fn add_steps(&mut self, project: &Project, code: &Code) -> usize {
        let first = self.steps.len();
        for step in &code.steps {
            if step.kind == "condition" && step.event != code.span {
                self.events.insert(place_of(project.sources, step.event));
            }
            let [event, source] =
                [step.event, step.span].map(|span| c_string(project.sources.place(span)));
            let text = c_string(on_one_line(project, step.span));
            self.steps.push(format!(
                "{{{event}, {source}, \"{}\", {text}, {}}}",
                step.kind,
                u8::from(step.has_scope)
            ));
        }
        first
    }
}

fn on_one_line(project: &Project, span: Span) -> String {
    project.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// In `on update` and `on pause`, an event that waits is a script of its own, so that the others go
/// on meanwhile.
fn parts<'a>(project: &Project, handler: &'a Node) -> Vec<&'a [Node]> {
    let is_apart = |line: &Node| line.verb == Verb::When && project.waits(line);
    let is_one_piece = !matches!(handler.verb, Verb::OnUpdate | Verb::OnPause)
        || handler.body.is_empty()
        || handler
            .body
            .iter()
            .any(|line| !is_apart(line) && (project.waits(line) || line.verb == Verb::Let));
    if is_one_piece {
        vec![&handler.body]
    } else {
        handler.body.chunk_by(|a, b| !is_apart(a) && !is_apart(b)).collect()
    }
}

impl Project<'_> {
    /// Of any one type, which counts as a component itself.
    pub(super) fn most_components(&self) -> usize {
        self.types.iter().map(|actor| actor.value.components.len()).max().unwrap_or(1)
    }
}

impl Emitter<'_> {
    /// In a debug build none share a function, so that any debugger has the lines of each.
    pub(super) fn scripts(&mut self, is_debug: bool) -> Scripts {
        let project = self.project;
        let name_of = |node: &Node| project.sources.text(node["name"].span).to_owned();
        let mut scripts = Scripts::default();
        for (index, actor) in project.types.iter().enumerate() {
            for (bit, component) in actor.value.components.iter().enumerate() {
                let name = if bit == 0 {
                    actor.name.clone()
                } else {
                    format!("{}.{}", actor.name, name_of(component))
                };
                self.compile_all(
                    &mut scripts,
                    Thing::Type(index),
                    actor.value.node.span,
                    component,
                    1 << bit,
                    &name,
                );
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
                    &name_of(node),
                );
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
            );
        }
        self.merge_scripts(&mut scripts, is_debug);
        self.component_names();
        self.own_functions(&mut scripts);
        scripts.count = scripts.all.len();
        if scripts.steps.len() > usize::from(u16::MAX) {
            let message = format!(
                "too many conditions and actions: a game has up to {}; put what is repeated in functions",
                u16::MAX
            );
            project.sources.mistakes.add(project.settings.span.mistake(message));
        }
        let steps = rows(scripts.steps.iter().map(String::as_str).chain(["{0}"]), 1);
        self.tables +=
            &format!("/* For the overlay alone. */\nUSED const Step event_steps[] = {steps};\n\n");
        if self.needs.modules.contains("animation_ends") {
            let event_of =
                |name| project.animation_ends.get(name).map_or("EVENT_NONE", |end| &end.c);
            let events = rows(project.animations.names().map(event_of).chain(["EVENT_NONE"]), 4);
            self.tables += &format!("const Event animation_end_events[] = {events};\n\n");
        }
        scripts
    }

    /// `None` for a line that is no script.
    fn event_of(&mut self, handler: &Node) -> Result<Option<String>> {
        let project = self.project;
        if matches!(handler.verb, Verb::OnAnimationEnd | Verb::OnEndOf) {
            self.needs.modules.insert("animation_ends");
        }
        let event = match handler.verb {
            Verb::OnUpdate => "EVENT_UPDATE",
            Verb::OnStart => "EVENT_START",
            Verb::OnExit => "EVENT_EXIT",
            Verb::OnPause => "EVENT_PAUSE",
            Verb::OnActivate => "EVENT_ACTIVATE",
            Verb::OnDeactivate => "EVENT_DEACTIVATE",
            Verb::OnEnter => "EVENT_ENTER",
            Verb::OnLeave => "EVENT_LEAVE",
            Verb::OnAnimationEnd => "EVENT_ANIMATION_END",
            Verb::OnEndOf => {
                project.animations.find(&handler["animation"])?;
                &project.animation_ends.find(&handler["animation"])?.c
            }
            Verb::OnMessage => &project.messages.find(&handler["name"])?.c,
            Verb::OnTimer => &project.timers.find(&handler["name"])?.c,
            Verb::OnCollide => &project.groups.find(&handler["group"])?.c,
            Verb::OnHit => {
                project.projectiles.find(&handler["projectile"])?;
                &project.groups.find(&handler["projectile"])?.c
            }
            _ => return Ok(None),
        };
        Ok(Some(event.into()))
    }

    fn compile_all(
        &mut self,
        scripts: &mut Scripts,
        owner: Thing,
        holder: Holder,
        node: &Node,
        component: u16,
        name: &str,
    ) {
        let project = self.project;
        for handler in &node.body {
            let event = project.sources.mistakes.note(self.event_of(handler));
            let Some(event) = event.unwrap_or(Some("EVENT_NONE".into())) else { continue };
            let first = scripts.all.len();
            for (number, lines) in parts(project, handler).into_iter().enumerate() {
                let mut code =
                    compile(project, &mut self.needs, &mut self.names, owner, handler, lines);
                if number > 0 {
                    code.span = lines[0].span;
                }
                // A component that several types use has one set of steps.
                let twin = scripts
                    .all
                    .iter()
                    .find(|other| other.code.span == code.span && other.code.steps == code.steps);
                let first_step = twin
                    .map(|twin| twin.first_step)
                    .unwrap_or_else(|| scripts.add_steps(project, &code));
                scripts.events.insert(place_of(project.sources, code.span));
                scripts.all.push(Script {
                    holder,
                    event: event.clone(),
                    component,
                    name: format!("{name} {}", on_one_line(project, handler.span)),
                    code,
                    is_long: false,
                    first_step,
                    function: String::new(),
                    values: "NULL".into(),
                });
            }
            let is_long =
                scripts.all[first..].iter().map(|script| script.code.line_count()).sum::<usize>()
                    > LONG_SCRIPT;
            scripts.all[first..].iter_mut().for_each(|script| script.is_long = is_long);
        }
    }

    /// For each type, by the number of the component's bit.
    fn component_names(&mut self) {
        let project = self.project;
        let most = project.most_components();
        let name =
            |node: &&Node| format!("{{{}}}", c_string(project.sources.text(node["name"].span)));
        let types = project
            .types
            .iter()
            .map(|actor| format!("{{{}}}", joined(actor.value.components.iter().map(name))));
        if most > 1 {
            self.tables += &format!(
                "/* For the overlay alone. */\nUSED const Module component_names[][{most}] = {};\n\n",
                rows(types, 1)
            );
        }
    }

    fn merge_scripts(&mut self, scripts: &mut Scripts, is_debug: bool) {
        let sources = self.project.sources;
        let mut families = Vec::<Vec<usize>>::new();
        let mut by_outline = HashMap::new();
        for (index, script) in scripts.all.iter().enumerate() {
            // Scripts for different events stay apart, so that a function's name tells when it runs.
            let family = *by_outline
                .entry((script.event.clone(), script.code.outline(), is_debug.then_some(index)))
                .or_insert(families.len());
            families.resize_with(families.len().max(family + 1), Vec::new);
            families[family].push(index);
        }
        let places: Vec<_> = scripts.all.iter().map(|script| script.code.places(sources)).collect();
        let families: Vec<_> =
            families.into_iter().flat_map(|alike| sharing::families(alike, &places)).collect();
        let firsts = families.iter().map(|family| &scripts.all[family[0]]);
        scripts.are_spread = firsts.clone().any(|it| it.is_long)
            || firsts.map(|it| it.code.line_count()).sum::<usize>() > LONGEST_FILE;
        for family in families {
            let name = self.names.fresh(&scripts.all[family[0]].name);
            let codes: Vec<_> = family
                .iter()
                .map(|&index| (&scripts.all[index].code, scripts.all[index].first_step))
                .collect();
            let function = merge(
                self.project.sources,
                &name,
                &script_heading(&name, !scripts.are_spread),
                &codes,
            );
            let blocks: Vec<_> =
                function.blocks.iter().flatten().map(|block| format!("{{{block}}}")).collect();
            let table = (!blocks.is_empty())
                .then(|| self.table(&format!("struct {name}"), &format!("{name}_values"), &blocks));
            scripts.functions.push((function, scripts.all[family[0]].is_long));
            for &index in &family[1..] {
                let script = &scripts.all[index];
                scripts.sharers.push(Sharer {
                    name: self.names.fresh(&script.name),
                    function: name.clone(),
                    running: format!("{} ({})", script.name, sources.place(script.code.span)),
                    lines: sharing::runs(&places[family[0]], &places[index]),
                });
            }
            for (position, index) in family.into_iter().enumerate() {
                scripts.all[index].function = name.clone();
                if let Some(table) = &table {
                    scripts.all[index].values = format!("&{table}[{position}]");
                }
            }
            scripts.names.push(name);
        }
    }

    fn own_functions(&mut self, scripts: &mut Scripts) {
        let project = self.project;
        for instance in &self.needs.functions {
            let Some((heading, code)) = &instance.compiled else { continue };
            let first_step = scripts.add_steps(project, code);
            let is_long = code.line_count() > LONG_SCRIPT;
            scripts.functions.push((
                merge(project.sources, &instance.name, heading, &[(code, first_step)]),
                is_long,
            ));
        }
        // What it is given decides what its lines mean, so one that is never called cannot be checked.
        for (index, function) in project.functions.iter().enumerate() {
            if !self.needs.functions_called.contains(&index)
                && !project.sources.mistakes.has_errors()
            {
                project.sources.mistakes.warn(
                    function.node.span,
                    "nothing calls this function, so it is left out, and not checked",
                );
            }
        }
    }

    /// The name of the list of `holder`'s update scripts, or of its other scripts.
    pub(super) fn script_list(
        &mut self,
        scripts: &Scripts,
        holder: &Node,
        updates: bool,
    ) -> String {
        let sources = self.project.sources;
        let listed = scripts.listed(holder, updates);
        let row = |script: &&Script| {
            let is_alone = u8::from(
                listed.iter().filter(|other| other.event == script.event).nth(1).is_none(),
            );
            let Script { event, component, function, values, .. } = script;
            let (name, source) =
                (c_string(&script.name), c_string(sources.place(script.code.span)));
            format!("{{{event}, {component}, {function}, {values}, {name}, {source}, {is_alone}}}")
        };
        let mut items: Vec<_> = listed.iter().map(row).collect();
        if items.is_empty() {
            return "no_scripts".into();
        }
        items.push("{0}".into());
        let hint = format!(
            "{}_{}",
            sources.text(holder["name"].span),
            if updates { "updates" } else { "scripts" }
        );
        self.table("Script", &hint, &items)
    }
}
