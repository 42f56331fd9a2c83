//! Using one of the engine's sprites after releasing it.
//!
//! That is any access to a sprite of the pool whose bit is clear, but for the engine's own: it fills
//! in a new sprite before it sets the bit, reads an old one after it clears it, and wipes the pool.

use super::blame::Evidence;
use super::facts::{EngineFacts, SpriteField, SpritePoolFacts};
use super::followed::Reading;
use super::suspicion::Suspicion;
use super::{Context, FRAME_TICKS, Touch, verb};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::Step;
use crate::debug::check::{Rule, address_in_ram};
use crate::debug::tracker::calls::Callee;
use std::collections::VecDeque;

const RELEASES_REMEMBERED: usize = 8;
/// How long the engine may take to finish with a sprite, if a long interrupt comes in between.
const GRACE_TICKS: u64 = 2 * FRAME_TICKS;

#[derive(Clone)]
struct Release {
    sprite: u32,
    evidence: Evidence,
    /// The sprite's own callback released it, and the engine has yet to finish updating it.
    is_by_callback: bool,
}

#[derive(Clone, Default)]
pub(super) struct ReleasedSprites {
    /// The pool's offset in RAM, and its length.
    start: u32,
    bytes: u32,
    stride: u32,
    /// The latest first.
    releases: VecDeque<Release>,
    /// A write, with its sprite and its offset in that. It is the engine's if the bit is then set.
    write: Option<Suspicion<(u32, u32)>>,
    /// Until then, the engine may be finishing a release that was not seen.
    unsure_until: MasterClock,
}

fn field_at(pool: &SpritePoolFacts, inset: u32) -> Option<&SpriteField> {
    pool.fields.iter().find(|field| field.bytes.contains(&inset))
}

fn is_in_callback(sprite: u32, pool: &SpritePoolFacts, context: &Context) -> bool {
    let ram = context.reporter.console.work_ram();
    let pointer = pool.callback_offset.and_then(|at| ram[(sprite + at) as usize..].first_chunk());
    pointer.is_some_and(|&pointer| {
        let callback = Callee::Function(Address::new(u32::from_be_bytes(pointer)));
        context.calls.iter().any(|call| call.callee == callback)
    })
}

impl ReleasedSprites {
    pub fn join_in_mid_play(&mut self, now: MasterClock) {
        self.unsure_until = MasterClock(now.0 + GRACE_TICKS);
    }

    pub fn locate(&mut self, facts: &EngineFacts, reading: &Reading) {
        let Some(pool) = &facts.sprite_pool else { return };
        let [first, stride, count] = reading.values(&pool.layout);
        let start = Address::new(first).in_work_ram().map(u32::from);
        let bytes = count.saturating_mul(stride);
        let fits = |start: &u32| stride >= pool.size && bytes <= 0x1_0000 - start;
        (self.start, self.bytes) = start.filter(fits).map_or((0, 0), |start| (start, bytes));
        // What lies between two sprites is not theirs, and nor is what follows the last.
        self.bytes = self.bytes.saturating_sub(stride.saturating_sub(pool.size));
        self.stride = stride;
    }

    #[inline(always)]
    pub fn holds(&self, offset: u32) -> bool {
        offset.wrapping_sub(self.start) < self.bytes
    }

    /// Returns whether it now has something to wait for.
    #[inline(always)]
    pub fn touched(&mut self, touch: Touch, context: &mut Context) -> bool {
        let facts = context.facts;
        let Some(pool) = &facts.sprite_pool else { return false };
        let inset = (touch.offset - self.start) % self.stride;
        let sprite = touch.offset - inset;
        let flag = context.reporter.console.work_ram()[(sprite + pool.flag_offset) as usize];
        let is_in_use = flag & pool.flag_mask != 0;
        if is_in_use && self.write.is_none() || inset >= pool.size {
            return false;
        }
        if is_in_use {
            self.write.take_if(|write| write.about.0 == sprite);
        } else {
            self.touched_unused(touch, sprite, pool, context);
        }
        self.write.is_some()
    }

    #[cold]
    fn touched_unused(
        &mut self,
        touch: Touch,
        sprite: u32,
        pool: &SpritePoolFacts,
        context: &mut Context,
    ) {
        let inset = touch.offset - sprite;
        if let Some(old) = touch.overwritten {
            let old = &old.to_be_bytes()[2 - usize::from(touch.access.bytes)..];
            let old_flag = pool.flag_offset.checked_sub(inset).and_then(|at| old.get(at as usize));
            if old_flag.is_some_and(|old| old & pool.flag_mask != 0) {
                let is_by_callback = is_in_callback(sprite, pool, context);
                self.releases.truncate(RELEASES_REMEMBERED - 1);
                self.releases.push_front(Release {
                    sprite,
                    evidence: context.evidence(),
                    is_by_callback,
                });
                return;
            }
        }
        let is_write = touch.overwritten.is_some();
        // An instruction that changes a field is judged by its write, which may be the release.
        if !is_write && touch.operands.modifies
            || self.is_engines(sprite, inset, is_write, pool, context)
        {
            return;
        }
        if !is_write || touch.operands.modifies {
            context.report(Rule::RELEASED_SPRITE, |it| self.describe(sprite, inset, is_write, it));
        } else if touch.access.value != 0 && self.write.is_none() {
            self.write = Some(Suspicion::new((sprite, inset), context));
        }
    }

    /// Whether the engine may be updating a sprite that is no longer in its list.
    pub fn is_any_being_finished(&self, now: MasterClock) -> bool {
        let is_recent = |release: &Release| now.0 < release.evidence.moment.clock.0 + GRACE_TICKS;
        self.releases.iter().any(|release| release.is_by_callback && is_recent(release))
    }

    fn release_of(&self, sprite: u32) -> Option<&Release> {
        self.releases.iter().find(|release| release.sprite == sprite)
    }

    /// Whether the engine may still be finishing with the sprite.
    fn is_engines(
        &self,
        sprite: u32,
        inset: u32,
        is_write: bool,
        pool: &SpritePoolFacts,
        context: &Context,
    ) -> bool {
        let now = context.reporter.console.now();
        let Some(release) = self.release_of(sprite) else { return now < self.unsure_until };
        let released_at = release.evidence.moment.clock.0;
        let running = context.calls.iter().rfind(|call| !matches!(call.callee, Callee::Inlined(_)));
        let is_part_of_release = !is_write
            && field_at(pool, inset).is_some_and(|field| field.is_read_on_release)
            && running.is_none_or(|call| call.started_at() < released_at);
        now.0 < released_at + GRACE_TICKS && (release.is_by_callback || is_part_of_release)
    }

    fn describe(&self, sprite: u32, inset: u32, is_write: bool, context: &Context) -> String {
        let field = context.facts.sprite_pool.as_ref().and_then(|pool| field_at(pool, inset));
        let field = field.map_or(format!("byte {inset}"), |field| format!("`{}`", field.name));
        let state = self.release_of(sprite).map_or("is not in use".into(), |release| {
            format!("was released {}", context.when_and_where(&release.evidence))
        });
        format!(
            "{} {field} of the sprite at {}, which {state}",
            verb(is_write),
            address_in_ram(sprite)
        )
    }

    /// Returns whether it must go on waiting.
    pub fn wait(&mut self, step: Step, context: &mut Context) -> bool {
        if let Some(write) = self.write.take_if(|write| write.count(step, context)) {
            let (sprite, inset) = write.about;
            context.report_earlier(Rule::RELEASED_SPRITE, &write.evidence, |context| {
                self.describe(sprite, inset, true, context)
            });
        }
        self.write.is_some()
    }
}
