//! Actions on actors: their creation, their place in the tree, their flags and their messages.

use super::code::hole;
use super::scope::Scope;
use super::{Compiler, Thing};
use crate::mistakes::Result;
use crate::project::Kind;
use crate::syntax::{Expression, Node, Shape, Verb};

impl Compiler<'_> {
    pub(super) fn action(&mut self, node: &Node) -> Result {
        let subject = node.get("actor");
        let pattern = match node.verb {
            Verb::Create => return self.create(node),
            Verb::SendTo | Verb::SendDown | Verb::SendUp => return self.send(node),
            Verb::Activate | Verb::Deactivate => {
                return self.activate(&node["actor"], node.verb == Verb::Activate);
            }
            Verb::Attach => return self.attach(node),
            Verb::SetBox => return self.set_box(node),
            Verb::PlayAnimation => {
                let animation = hole("u16", &self.project.animations.find(&node["animation"])?.c);
                format!("start_animation(@, {animation});")
            }
            Verb::Destroy => "destroy_actor(@);".into(),
            Verb::Detach => "detach_actor(@);".into(),
            Verb::Key => format!("set_key(@, {});", self.label(node["key"].text()?)),
            Verb::SetFrame => "@->frame_events |= script->component;".into(),
            Verb::ClearFrame => "@->frame_events &= ~script->component;".into(),
            Verb::SetActive => "@->active_flag = 1;".into(),
            Verb::ClearActive => "clear_active_flag(@, script);".into(),
            Verb::CameraFollow => {
                self.use_module("camera");
                "follow_with_camera(@);".into()
            }
            _ => return self.service(node),
        };
        self.apply(subject, &pattern)
    }

    /// `pattern` is C, with `@` for each actor.
    fn apply(&mut self, subject: Option<&Expression>, pattern: &str) -> Result {
        self.act_on(subject, |compiler, actor| {
            compiler.write(pattern.replace('@', actor));
            Ok(())
        })
    }

    fn set_box(&mut self, node: &Node) -> Result {
        self.act_on(node.get("actor"), |compiler, actor| {
            let size = format!(
                "{}, {}",
                compiler.whole(&node["width"])?,
                compiler.whole(&node["height"])?
            );
            let (x, y) = (compiler.whole_or(node, "x", "0")?, compiler.whole_or(node, "y", "0")?);
            compiler.write(format!("set_box({actor}, {size}, {x}, {y});"));
            Ok(())
        })
    }

    fn parent(&mut self, node: &Node, child: Option<usize>) -> Result<String> {
        match node.get("parent") {
            Some(parent) if parent.as_name() != Some("scene") => {
                self.needs
                    .children
                    .extend(child.into_iter().flat_map(|child| self.project.members(child)));
                Ok(self.value_as(parent, Kind::Actor)?.c)
            }
            _ => Ok("NULL".into()),
        }
    }

    fn attach(&mut self, node: &Node) -> Result {
        let child = self.named_type(&node["actor"]);
        self.act_on(node.get("actor"), |compiler, actor| {
            let parent = compiler.parent(node, child)?;
            compiler.write(format!("attach_actor({actor}, {parent});"));
            Ok(())
        })
    }

    /// An actor, or a component: `Blink` of the script's own actor, or `Hero.Blink`.
    fn activate(&mut self, written: &Expression, active: bool) -> Result {
        let (subject, name, owner) = match &written.shape {
            Shape::Field(subject, name) if subject.as_name() == Some("self") => {
                (None, name.as_name(), self.own_type())
            }
            Shape::Field(subject, name) => {
                (Some(&**subject), name.as_name(), self.named_type(subject))
            }
            _ => (None, written.as_name(), self.own_type()),
        };
        let active = u8::from(active);
        let members = owner.map_or(Vec::new(), |owner| self.project.members(owner));
        let bit_in = |&member: &usize| {
            Some((member, self.project.types[member].value.component_bit(name?)?))
        };
        let bits: Vec<_> = members.iter().filter_map(bit_in).collect();
        let switch = |bit: u16| format!("set_component_active(@, {}, {active});", hole("u16", bit));
        match bits.as_slice() {
            [] => self.apply(Some(written), &format!("set_active(@, {active});")),
            [(_, bit)] if members.len() == 1 => self.apply(subject, &switch(*bit)),
            // Each type of a group has the component at a place of its own.
            _ => {
                let case = |&(member, bit): &(usize, u16)| {
                    format!("if (@->type == {}) {}", self.type_constant(member), switch(bit))
                };
                self.apply(subject, &bits.iter().map(case).collect::<Vec<_>>().join(" else "))
            }
        }
    }

    fn send(&mut self, node: &Node) -> Result {
        let function = match node.verb {
            Verb::SendTo => "send_to",
            Verb::SendDown => "send_down",
            _ => "send_up",
        };
        let message = hole("Event", &self.project.messages.find(&node["message"])?.c);
        let send = |compiler: &mut Self, actor: &str| {
            let value = compiler.whole_or(node, "value", "0")?;
            compiler.write(format!("{function}({actor}, {message}, self, {value});"));
            Ok(())
        };
        match node.get("actor") {
            Some(scene) if scene.as_name() == Some("scene") => send(self, "NULL"),
            None if self.own_type().is_none() => send(self, "NULL"),
            subject => self.act_on(subject, send),
        }
    }

    /// Afterwards the type's scope is what was created. If that is nothing it is empty, or under
    /// the old rule as it was.
    fn create(&mut self, node: &Node) -> Result {
        let index = self.required_type(&node["type"])?;
        if index >= self.project.types.len() {
            return node["type"].span.fail("this is a group; name the type of actor to create");
        }
        self.needs.made_in_play.insert(Thing::Type(index));
        self.bring(Thing::Type(index));
        let driver = ["x", "y", "parent"].iter().find_map(|name| self.first_type(node.get(name)?));
        let step = self.step("action", node.span, true);
        let call = |compiler: &mut Self| -> Result<String> {
            let x = compiler.whole_or(node, "x", "0")?;
            let y = compiler.whole_or(node, "y", "0")?;
            let parent = compiler.parent(node, Some(index))?;
            Ok(format!("create_actor({}, {x}, {y}, {parent}, self)", compiler.type_constant(index)))
        };
        let keeps_scope = self.project.settings.failed_create_keeps_scope;
        if driver.is_none() && !keeps_scope {
            let call = call(self)?;
            let created = self.declare(Kind::Actor, "created", None, &call);
            self.write(format!("MARK({step}, {created});"));
            self.scopes.insert(index, Scope::One(created));
            return Ok(());
        }
        let list = self.declare_list();
        self.write(format!("{list}.count = 0;"));
        self.block("", |compiler| {
            // What is created may be of the type that is being walked.
            if let Some(driver) = driver.filter(|driver| !compiler.scopes.contains_key(driver)) {
                let walked = compiler.copy_scope(driver);
                compiler.scopes.insert(driver, Scope::List(walked));
            }
            compiler.repeat_for(driver, |compiler| {
                let call = call(compiler)?;
                let created = compiler.fresh("created");
                compiler.write(format!("Actor *{created} = {call};"));
                compiler.write(format!("MARK({step}, {created});"));
                compiler
                    .write(format!("if ({created}) {list}.actors[{list}.count++] = {created};"));
                Ok(())
            })
        })?;
        if keeps_scope {
            self.block(&format!("if (!{list}.count)"), |compiler| {
                compiler.fill_list(&list, index);
                Ok(())
            })?;
        }
        self.scopes.insert(index, Scope::List(list));
        Ok(())
    }
}
