//! Decides which of a ROM's routines and addresses are a library's.
//!
//! A long routine that is very like a fingerprint takes its name, and its references then name the
//! variables and the functions that it uses. Those are the evidence for or against short routines
//! and looser likenesses, in the next round. Whatever two names fit equally well gets neither.

use super::fingerprints::{Fingerprints, NameId, Print, Target, Versions};
use super::mark_index::MarkIndex;
use super::outline::Outline;
use crate::console::address::Address;
use crate::symbols::names::Rewrite;
use foldhash::fast::FixedState;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A routine with fewer marks, about a dozen instructions, could be anyone's.
const DISTINCTIVE_MARKS: usize = 24;
/// The percentages of likeness that suffice. A game's function in which one of the library's is
/// inlined often comes to 70.
const LIKENESS_ALONE: usize = 85;
const LIKENESS_WITH_TWO_REFERENCES: usize = 78;
const LIKENESS_WITH_MANY_REFERENCES: usize = 60;
const LIKENESS_WHEN_CALLED: usize = 60;
/// A name that is less like a routine than this is not even a rival.
const LIKENESS_OF_RIVALS: usize = 35;
/// Scores that are closer than this are a tie, which only a far commoner fingerprint wins.
const CLEAR_LEAD: usize = 10;
const FAR_COMMONER: usize = 4;
/// A few routines, such as division, are shared with other kits. These many of its own are not.
const FEWEST_OWN_FUNCTIONS: usize = 4;
const ROUNDS: usize = 2;

type Addresses = HashSet<Address, FixedState>;
type Votes = BTreeMap<(Address, NameId), usize>;

pub(super) struct FoundFunction {
    pub name: NameId,
    pub size: u32,
    pub rewrite: Rewrite,
}

#[derive(Default)]
pub(super) struct Findings {
    pub functions: BTreeMap<Address, FoundFunction>,
    pub variables: BTreeMap<Address, NameId>,
    /// Those that have the most of the names found.
    pub versions: Versions,
    /// The names by which the functions found refer to routines.
    called: HashSet<(Address, NameId), FixedState>,
    placed_variables: HashSet<NameId, FixedState>,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    print: &'a Print,
    likeness: usize,
}

/// A candidate that the versions have, with the starts and names that it gives the references.
struct Reading<'a> {
    candidate: Candidate<'a>,
    references: Vec<(Address, NameId)>,
}

/// A candidate, with what the last round's findings say of it.
struct Weighed<'a> {
    candidate: Candidate<'a>,
    references: &'a [(Address, NameId)],
    agreeing_references: usize,
    is_called_so: bool,
    score: usize,
}

/// `None` if the ROM was not made with the library.
pub(super) fn find(known: &Fingerprints, outlines: &[Outline]) -> Option<Findings> {
    let main = known.names.iter().position(|name| name.text == "main");
    let matcher = Matcher { known, outlines, candidates: candidates(known, outlines), main };
    let findings = matcher.settle(Findings { versions: Versions::MAX, ..Findings::default() });
    // Versions differ in their names for the same code.
    let versions = matcher.likeliest_versions(&findings);
    let mut findings = matcher.settle(Findings { versions, ..findings });
    let names = findings.functions.values().map(|function| &*known.names[function.name].text);
    let own: BTreeSet<_> = names.filter(|name| has_module_prefix(name)).collect();
    matcher.add_main(&mut findings);
    (own.len() >= FEWEST_OWN_FUNCTIONS).then_some(findings)
}

/// As in `VDP_init` and `Z80_upload`.
pub(super) fn has_module_prefix(name: &str) -> bool {
    name.split_once('_').is_some_and(|(module, _)| {
        !module.is_empty()
            && module.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
    })
}

/// For each routine, the likest print of each name that it resembles.
fn candidates<'a>(known: &'a Fingerprints, outlines: &[Outline]) -> Vec<Vec<Candidate<'a>>> {
    let mut index = MarkIndex::new(outlines);
    let mut all = vec![Vec::<Candidate>::new(); outlines.len()];
    for print in &known.prints {
        let fewest = (LIKENESS_OF_RIVALS * print.sample.len()).div_ceil(100) as u8;
        index.for_each_sharing(&print.sample, fewest, |routine, shared| {
            let outline = &outlines[routine];
            if outline.likeness_in_length(print.mark_count) < LIKENESS_OF_RIVALS {
                return;
            }
            let likeness = outline.likeness(&print.sample, print.mark_count, shared);
            let new = Candidate { print, likeness };
            match all[routine].last_mut().filter(|last| last.print.name == print.name) {
                Some(last) if (likeness, print.support) > (last.likeness, last.print.support) => {
                    *last = new;
                }
                None if likeness >= LIKENESS_OF_RIVALS => all[routine].push(new),
                _ => {}
            }
        });
    }
    // Rivals count only where some name could win.
    let least_to_win = LIKENESS_WHEN_CALLED.min(LIKENESS_WITH_MANY_REFERENCES);
    let is_hopeless =
        |candidates: &&mut Vec<Candidate>| candidates.iter().all(|it| it.likeness < least_to_win);
    all.iter_mut().filter(is_hopeless).for_each(Vec::clear);
    all
}

struct Matcher<'a> {
    known: &'a Fingerprints,
    outlines: &'a [Outline],
    candidates: Vec<Vec<Candidate<'a>>>,
    main: Option<NameId>,
}

impl<'a> Matcher<'a> {
    /// What a context leads to in these versions, if that is one thing.
    fn target<T: Ord>(
        &self,
        all: &[(T, Target)],
        context: T,
        versions: Versions,
    ) -> Option<Target> {
        let rest = &all[all.partition_point(|(other, _)| *other < context)..];
        let targets = rest.iter().take_while(|(other, _)| *other == context).map(|it| it.1);
        let mut targets = targets.filter(|it| self.known.names[it.name].versions & versions != 0);
        targets.next().filter(|_| targets.next().is_none())
    }

    /// The names that a routine's references would have if it were this function, and their starts.
    fn named_references(
        &self,
        outline: &Outline,
        function: NameId,
        versions: Versions,
    ) -> impl Iterator<Item = (Address, NameId)> {
        let contexts = &self.known.near_contexts[function];
        outline.references.iter().filter_map(move |reference| {
            let target = self.target(contexts, reference.near_context, versions)?;
            self.start_of(target, reference.address)
        })
    }

    fn start_of(&self, target: Target, used: Address) -> Option<(Address, NameId)> {
        let start = used.offset(target.offset.wrapping_neg());
        let is_in_place =
            self.known.names[target.name].is_variable == start.in_work_ram().is_some();
        is_in_place.then_some((start, target.name))
    }

    fn settle(&self, first: Findings) -> Findings {
        let versions = first.versions;
        let mut wide_votes = Votes::new();
        for reference in self.outlines.iter().flat_map(|outline| &outline.references) {
            let target = self.target(&self.known.wide_contexts, reference.wide_context, versions);
            if let Some(named) = target.and_then(|it| self.start_of(it, reference.address)) {
                *wide_votes.entry(named).or_default() += 1;
            }
        }
        let readings_of = |(outline, candidates): (&Outline, &Vec<Candidate<'a>>)| {
            let read = |&candidate: &Candidate<'a>| {
                let name = candidate.print.name;
                (self.known.names[name].versions & versions != 0).then(|| Reading {
                    candidate,
                    references: self.named_references(outline, name, versions).collect(),
                })
            };
            candidates.iter().filter_map(read).collect()
        };
        let readings: Vec<_> =
            self.outlines.iter().zip(&self.candidates).map(readings_of).collect();
        (0..ROUNDS).fold(first, |last, _| self.next_round(&readings, wide_votes.clone(), &last))
    }

    fn next_round(&self, readings: &[Vec<Reading>], mut votes: Votes, last: &Findings) -> Findings {
        let mut next = Findings { versions: last.versions, ..Findings::default() };
        for (outline, readings) in self.outlines.iter().zip(readings) {
            let Some(chosen) = self.choose(outline, readings, last) else { continue };
            let Print { name, rewrite, .. } = *chosen.candidate.print;
            next.functions
                .insert(outline.start, FoundFunction { name, size: outline.size, rewrite });
            // A short routine that was known by a variable cannot vouch for that variable.
            let may_vote = outline.marks.len() >= DISTINCTIVE_MARKS || chosen.is_called_so;
            for &named in chosen.references {
                if !self.known.names[named.1].is_variable {
                    next.called.extend((named.0 != outline.start).then_some(named));
                } else if may_vote {
                    *votes.entry(named).or_default() += 1;
                }
            }
        }
        next.variables = elected(&votes);
        next.placed_variables = next.variables.values().copied().collect();
        next
    }

    fn choose<'r>(
        &self,
        outline: &Outline,
        readings: &'r [Reading],
        last: &Findings,
    ) -> Option<Weighed<'r>> {
        let mut tied: Vec<_> =
            readings.iter().filter_map(|it| Self::weigh(outline, it, last)).collect();
        let leader = tied.iter().max_by_key(|it| it.score)?;
        let (top_score, top_likeness) = (leader.score, leader.candidate.likeness);
        tied.retain(|it| it.score + CLEAR_LEAD > top_score);
        tied.sort_by_key(|it| it.candidate.print.support);
        let best = tied.pop()?;
        let Candidate { print, likeness } = best.candidate;
        let rival_support: usize = tied.iter().map(|it| it.candidate.print.support).sum();
        let is_clear = print.support >= FAR_COMMONER * rival_support
            && likeness + CLEAR_LEAD / 2 >= top_likeness;
        // A function shares its references with any other in which it is inlined.
        let may_be_host = 5 * outline.marks.len() > 6 * print.mark_count
            || self.main.is_some_and(|main| last.called.contains(&(outline.start, main)));
        let needed = match (outline.marks.len() >= DISTINCTIVE_MARKS, best.agreeing_references) {
            _ if best.is_called_so => LIKENESS_WHEN_CALLED,
            (true, 7..) if !may_be_host => LIKENESS_WITH_MANY_REFERENCES,
            (true, 2..) if !may_be_host => LIKENESS_WITH_TWO_REFERENCES,
            (true, _) | (false, 1..) => LIKENESS_ALONE,
            (false, 0) => return None,
        };
        (is_clear && likeness >= needed).then_some(best)
    }

    /// `None` if the findings speak against it.
    fn weigh<'r>(outline: &Outline, reading: &'r Reading, last: &Findings) -> Option<Weighed<'r>> {
        let Reading { candidate, ref references } = *reading;
        let function = candidate.print.name;
        let (mut agreeing, mut disagreeing) = (Addresses::default(), Addresses::default());
        for &(address, name) in references {
            let as_function = || last.functions.get(&address).map(|it| it.name);
            let addresses = match last.variables.get(&address).copied().or_else(as_function) {
                Some(found) if found == name => &mut agreeing,
                None if !last.placed_variables.contains(&name) => continue,
                _ => &mut disagreeing,
            };
            addresses.insert(address);
        }
        let is_called_so = last.called.contains(&(outline.start, function));
        let merit =
            candidate.likeness + 10 * agreeing.len().min(3) + 30 * usize::from(is_called_so);
        (agreeing.len() >= 2 * disagreeing.len()).then(|| Weighed {
            candidate,
            references,
            agreeing_references: agreeing.len(),
            is_called_so,
            score: merit.saturating_sub(15 * disagreeing.len()),
        })
    }

    fn likeliest_versions(&self, findings: &Findings) -> Versions {
        let functions = findings.functions.values().map(|function| &function.name);
        let names: BTreeSet<_> = functions.chain(findings.variables.values()).collect();
        let count = |version: &usize| {
            names.iter().filter(|&&&it| self.known.names[it].versions >> version & 1 != 0).count()
        };
        let all = 0..self.known.versions.len();
        let most = all.clone().map(|version| count(&version)).max();
        all.filter(|version| Some(count(version)) == most).map(|version| 1 << version).sum()
    }

    /// The game's own `main` is known only by the place from which the library calls it.
    fn add_main(&self, findings: &mut Findings) {
        let calls: Vec<_> =
            findings.called.iter().copied().filter(|it| Some(it.1) == self.main).collect();
        if let [(start, name)] = calls[..]
            && let Some(outline) = self.outlines.iter().find(|it| it.start == start)
        {
            let main = FoundFunction { name, size: outline.size, rewrite: Rewrite::None };
            findings.functions.entry(start).or_insert(main);
        }
    }
}

/// The pairs that have over three quarters of the votes for their address, and for their name.
fn elected(votes: &Votes) -> BTreeMap<Address, NameId> {
    let mut for_address = BTreeMap::<Address, usize>::new();
    let mut for_name = BTreeMap::<NameId, usize>::new();
    for (&(address, name), count) in votes {
        *for_address.entry(address).or_default() += count;
        *for_name.entry(name).or_default() += count;
    }
    let wins = |(address, name): &(Address, NameId), count: usize| {
        4 * count > 3 * for_address[address].max(for_name[name])
    };
    votes.iter().filter(|&(pair, &count)| wins(pair, count)).map(|(&pair, _)| pair).collect()
}
