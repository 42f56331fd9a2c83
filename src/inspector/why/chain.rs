//! The chain behind a value: the tree of its origins in the game's own names and units, and what
//! that comes to in a sentence.

use super::formula::{self, Term};
use super::naming::{Named, Namer, in_sprite_table, in_variable};
use super::{Change, Why, Write};
use crate::console::Space;
use crate::console::address::Address;
use crate::debug::Moment;
use crate::debug::lineage::{Share, mask_of};
use crate::debug::provenance::{End, Holder, Origin, Origins, Storage};
use crate::debug::registers::CpuRegister;
use crate::engine::probes::ProfileProbes;
use crate::symbols::machine::Location;
use crate::symbols::types::{Kind, TypeId};
use crate::symbols::value::{Place, Value};
use bumpalo::Bump;
use serde::Serialize;

/// One value on the way, with the write that made it and the values that it was made of.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Link {
    /// Its address, where it has no name.
    pub name: String,
    /// `bus`, `vram`, `cram`, `vsram` or `register`.
    pub space: &'static str,
    pub address: Option<Address>,
    pub size: u8,
    pub value: Value,
    /// What it was multiplied by in the link above, unless that is no sum.
    pub factor: Option<f64>,
    /// How it was made of its inputs.
    pub formula: Option<String>,
    pub write: Option<Write>,
    pub end: Option<End>,
    pub inputs: Vec<Link>,
    /// `None` for a register.
    #[serde(skip)]
    pub place: Option<Place>,
    #[serde(skip)]
    pub read_at: Moment,
    #[serde(skip)]
    pub(super) is_typed: bool,
    /// The link above has less than a byte of it, so its factor says little.
    #[serde(skip)]
    gives_few_bits: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Chain {
    /// What the first link comes from, and who last changed that.
    pub summary: String,
    #[serde(flatten)]
    pub first: Link,
}

fn is_added(factor: Option<f64>) -> bool {
    factor.is_none_or(|factor| factor > 0.0)
}

impl Chain {
    /// Each with its depth, in the order in which they are read. A formula has already named a
    /// value's own earlier one.
    pub fn shown_links(&self) -> Vec<(usize, &Link)> {
        let mut links = Vec::new();
        let mut waiting = vec![(0, &self.first)];
        while let Some((depth, link)) = waiting.pop() {
            links.push((depth, link));
            let is_news = |it: &&Link| it.end != Some(End::Earlier) || it.name != link.name;
            waiting.extend(link.inputs.iter().rev().filter(is_news).map(|it| (depth + 1, it)));
        }
        links
    }
}

impl Link {
    /// Whether it can change as the game goes on, for all that the chain shows.
    fn may_vary(&self) -> bool {
        match self.end {
            None | Some(End::Rom) => {
                self.inputs.iter().any(|input| input.end != Some(End::Aside) && input.may_vary())
            }
            Some(End::Constant | End::Unwritten) => false,
            Some(_) => true,
        }
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        other.factor == Some(1.0) && other.value.number() == self.value.number()
    }

    /// The first value of which it is a plain copy, as far as those lie in RAM.
    fn original(&self) -> &Self {
        match (self.end, &self.inputs[..]) {
            (None, [only]) if self.is_copy_of(only) && only.write.is_some() => only.original(),
            _ => self,
        }
    }

    /// The values that it stands for, each with its factor: copies and offsets are passed through,
    /// up to the first link in which values that vary meet, or in which one is subtracted.
    fn sources(&self) -> Vec<(&Self, Option<f64>)> {
        let mut sources = vec![(self, Some(1.0))];
        loop {
            let varying = (0..sources.len()).filter(|&at| sources[at].0.may_vary());
            let at = match varying.collect::<Vec<_>>()[..] {
                // What stands still in a level is a constant minus the camera.
                [only] if sources.len() == 1 || is_added(sources[only].1) => only,
                [] if sources.len() == 1 => 0,
                _ => break,
            };
            let (link, factor) = sources[at];
            let is_offset = |it: &&Self| it.end == Some(End::Rom) && !it.may_vary();
            let has_more = !link.inputs.iter().all(|it| is_offset(&it));
            let is_open = link.end.is_none() || link.end == Some(End::Rom) && link.may_vary();
            if !is_open || link.inputs.is_empty() {
                break;
            }
            let inputs = link.inputs.iter().filter(|it| !has_more || !is_offset(it));
            let factor_of = |it: &Self| Some(factor? * it.factor.filter(|_| !it.gives_few_bits)?);
            sources.splice(at..=at, inputs.map(|it| (it, factor_of(it))));
        }
        sources.sort_by_key(|(link, _)| !link.may_vary());
        sources.into_iter().map(|(link, factor)| (link.original(), factor)).collect()
    }
}

/// Follows values back, sharing the frames that it traces among them.
pub(super) struct Follower<'a> {
    why: &'a Why<'a>,
    origins: Origins<'a, ProfileProbes>,
    namer: Namer<'a>,
}

impl Why<'_> {
    pub(super) fn with_follower<T>(&self, work: impl FnOnce(&mut Follower) -> T) -> T {
        let arena = Bump::new();
        let is_one_variable =
            |cell| in_variable(self.play, cell).is_some_and(|it| it.place.is_some());
        let origins = Origins::new(&self.play.session, &arena, &is_one_variable);
        work(&mut Follower { why: self, origins, namer: Namer::new(self.play) })
    }
}

impl Follower<'_> {
    /// The chains of some bytes as a write left them. A number has one, and a sprite's entry has one
    /// for each word. Of anything larger, the first word that the write changed is followed.
    pub fn chains(&mut self, storage: Storage, place: Option<&Place>, write: &Write) -> Vec<Chain> {
        let Storage::Memory(at, size) = storage else { return Vec::new() };
        if write.by == "debugger" || storage.is_on_sound_side() {
            return Vec::new();
        }
        let before = write.moment.just_after();
        let is_even = at.address.get().is_multiple_of(2);
        let is_number = match size {
            1 => true,
            2 => is_even || at.space == Space::Bus,
            _ => size == 4 && at.space == Space::Bus,
        };
        if is_number {
            return self.chain(at, size as u8, place, before).into_iter().collect();
        }
        let offsets = match (in_sprite_table(self.why.play, at), size) {
            (Some((_, 0)), 8) => vec![6, 0, 4, 2],
            _ => vec![write.first_changed_byte],
        };
        let word_at =
            |offset| Location { address: Address::new(at.address.offset(offset).get() & !1), ..at };
        offsets.into_iter().filter_map(|it| self.chain(word_at(it), 2, None, before)).collect()
    }

    fn chain(
        &mut self,
        at: Location,
        size: u8,
        place: Option<&Place>,
        before: Moment,
    ) -> Option<Chain> {
        let bits = place.and_then(|it| it.bits).map_or(mask_of(size), |bits| bits.mask() as u32);
        let origin = self.origins.of(at, size, bits, before)?;
        let mut named = self.name_of(&origin);
        let types = &self.why.play.profile().scope.types;
        let is_number = |it: &&Place| it.value_of_bytes(types, &[0; 4][..size.into()]).is_some();
        named.place = place.filter(is_number).copied().or(named.place);
        let first = self.link(&origin, named, bits, Some(1.0));
        Some(Chain { summary: self.summary(&first), first })
    }

    fn name_of(&mut self, Origin { operand, .. }: &Origin) -> Named {
        match operand.holder {
            Holder::Memory(at) => {
                self.namer.name(at, operand.size, operand.is_on_stack, operand.read_at.frame)
            }
            Holder::Register(number) => {
                let name = CpuRegister::all().nth(number).map(|it| format!("${}", it.name()));
                Named { name: name.unwrap_or_default(), place: None }
            }
        }
    }

    /// What the lowest bit of a place's bytes is worth in its type.
    fn unit_of(&self, place: Option<Place>) -> f64 {
        let Some(Place { type_id, bits, .. }) = place else { return 1.0 };
        let fraction_bits = match *self.why.play.profile().scope.types.kind(type_id) {
            Kind::Fixed { fraction_bits, .. } => fraction_bits,
            _ => 0,
        };
        0.5_f64.powi(i32::from(fraction_bits + bits.map_or(0, |bits| bits.shift)))
    }

    /// `bits` are those of it that were followed.
    fn link(&mut self, origin: &Origin, named: Named, bits: u32, factor: Option<f64>) -> Link {
        let Origin { operand, end, .. } = origin;
        let unit = self.unit_of(named.place);
        let mut inputs = Vec::new();
        let mut terms = Vec::new();
        let mut in_order: Vec<_> = origin.inputs.iter().collect();
        in_order.sort_by_key(|input| input.end != Some(End::Earlier));
        for input in in_order {
            let inner = self.name_of(input);
            let scale = Share::Linear(unit / self.unit_of(inner.place));
            let factor = input.operand.share.then(scale).factor();
            let is_earlier = input.end == Some(End::Earlier) && inner.name == named.name;
            let name = if is_earlier { "its earlier value".into() } else { inner.name.clone() };
            terms.push(Term { name, factor, operand: &input.operand });
            inputs.push(self.link(input, inner, mask_of(input.operand.size), factor));
        }
        let formula = (!terms.is_empty()).then(|| match end {
            Some(End::Rom) => format!("chosen by {}", formula::list(&terms, false)),
            _ => formula::of(operand.number, bits, unit, &terms, origin.is_incomplete),
        });
        let location = match operand.holder {
            Holder::Memory(at) => Some(at),
            Holder::Register(_) => None,
        };
        let plain = |location| {
            let type_id = [TypeId::U8, TypeId::U16, TypeId::U32][usize::from(operand.size / 2)];
            Place { location, size: operand.size.into(), type_id, bits: None }
        };
        let place = named.place.or(location.map(plain));
        let bytes = &operand.number.to_be_bytes()[4 - usize::from(operand.size)..];
        Link {
            space: location.map_or("register", |at| match at.space {
                Space::Vram => "vram",
                Space::Cram => "cram",
                Space::Vsram => "vsram",
                Space::Bus | Space::Z80Ram => "bus",
            }),
            address: location.map(|at| at.address),
            size: operand.size,
            value: match named.place {
                Some(place) => self.why.value_of_bytes(bytes, Some(&place)),
                None => Value::Integer(operand.number.into()),
            },
            factor,
            formula,
            write: origin.write.clone().map(|found| {
                let storage = location.map(|at| Storage::Memory(at, operand.size.into()));
                self.why.describe(found, storage, place.as_ref(), None)
            }),
            end: *end,
            inputs,
            place,
            read_at: operand.read_at,
            is_typed: named.place.is_some(),
            gives_few_bits: operand.bits.count_ones() < 8,
            name: named.name,
        }
    }

    fn summary(&self, first: &Link) -> String {
        let sources = first.sources();
        let rank = |(link, factor): &&(&Link, _)| (!is_added(*factor), !link.may_vary());
        let main = sources.iter().min_by_key(rank).map_or(first, |(link, _)| link);
        let change = self.last_change(main);
        let name = &first.name;
        if std::ptr::eq(main, first) {
            let what = match first.end {
                Some(End::State) => "is made from its own earlier value",
                Some(End::Constant) => "is a constant of the code that wrote it",
                Some(End::Debugger) => "was set in the debugger",
                _ => "cannot be followed further",
            };
            let change = change.filter(|_| first.end != Some(End::Debugger));
            let change = change.map(|change| format!(", {change}")).unwrap_or_default();
            return format!("{name} {what}{change}");
        }
        let named = sources.iter().map(|(link, factor)| (link.name.as_str(), *factor));
        let from = formula::in_words(named.collect());
        let end = match main.end.filter(|_| sources.len() == 1) {
            Some(End::Constant) => ", a constant",
            Some(End::Unwritten) => ", which history has no write to",
            Some(End::Limit) => ", which was followed no further",
            _ => "",
        };
        let change = match change {
            Some(change) if sources.len() == 1 => format!(", {change}"),
            Some(change) => format!(", with {} {change}", main.name),
            None if sources.iter().all(|(link, _)| link.end == Some(End::Rom)) => {
                " in the ROM".into()
            }
            None => String::new(),
        };
        format!("{name} comes from {from}{end}{change}")
    }

    fn last_change(&self, link: &Link) -> Option<Change> {
        let write = link.write.as_ref()?;
        if write.new.as_ref() != Some(&write.old) {
            return Some(Change::Made(write.clone().into()));
        }
        self.why.last_changes_before(&[link.place?], write.moment.just_after()).ok()?.pop()
    }
}
