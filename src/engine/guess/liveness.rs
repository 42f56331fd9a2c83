//! Which of an actor's rows are alive.

use super::evidence::Evidence;
use super::found::{Found, Rows};
use super::members::{Member, is_number};
use super::words::{DEAD, HEALTH, IN_SIGHT, KIND, LIVE, STATE, Vocabulary, words};

/// The members of such a name. One that the source never sets or never tests says nothing.
fn in_use<'f>(evidence: &Evidence, found: &'f Found, names: Vocabulary) -> Vec<&'f Member> {
    let is_in_use = |member: &&Member| {
        let is_used = found.uses(evidence, member).is_some_and(|it| it.writes > 0 && it.tests > 0);
        is_number(evidence.types, member.type_id) && (is_used || evidence.usage.is_none())
    };
    found.members_named(names).filter(is_in_use).collect()
}

/// `STATE_NONE` is as often an idle state as an empty slot, so the source must test for it.
fn by_state(evidence: &Evidence, found: &Found, member: &Member) -> Option<String> {
    let uses = found.uses(evidence, member);
    let is_dead = |name: &String| {
        words(name).last().is_some_and(|word| DEAD.has(word))
            && uses.is_none_or(|it| it.compared.contains(name))
    };
    let dead = evidence.value_names(member.type_id, uses).into_keys().filter(is_dead);
    let rules: Vec<_> = dead.map(|name| format!("{} != {name}", member.text)).collect();
    (!rules.is_empty()).then(|| rules.join(" && "))
}

/// The rule that a row's own members give, from the plainest sign to the weakest.
fn by_members(evidence: &Evidence, found: &Found) -> Option<String> {
    let named = |names| in_use(evidence, found, names).into_iter();
    // `lives` is a number of them.
    let is_flag = |member: &&Member| !member.last_name().to_lowercase().ends_with("lives");
    (named(LIVE).find(is_flag).map(|flag| flag.text.clone()))
        .or_else(|| named(DEAD).next().map(|flag| format!("!{}", flag.text)))
        .or_else(|| named(STATE).chain(named(KIND)).find_map(|it| by_state(evidence, found, it)))
        .or_else(|| named(HEALTH).next().map(|health| format!("{} > 0", health.text)))
        .or_else(|| named(IN_SIGHT).next().map(|flag| flag.text.clone()))
}

/// A rule, and the reason for it. Without one, an actor with a sprite lives as long as that does.
pub(super) fn liveness(
    evidence: &Evidence,
    found: &Found,
    is_player: bool,
) -> Option<(String, String)> {
    let mut rules = Vec::new();
    if let Rows::Array { used: Some(count), .. } | Rows::Loose { used: Some(count), .. } =
        &found.rows
    {
        rules.push(format!("$index < {count}"));
    }
    // A player that is dying is still of interest.
    if !(is_player && found.is_single()) {
        rules.extend(by_members(evidence, found));
    }
    let reason = match (&rules[..], &found.sprite) {
        ([], Some(_)) => return None,
        ([], None) => "it is taken to be alive once it has a position".into(),
        _ => format!("it is taken to be alive while `{}`, going by the names", rules.join(" && ")),
    };
    // Memory that was never filled in is all zeros, which a rule such as `!dead` would let pass.
    if rules.iter().all(|rule| rule.contains('!')) {
        let coordinates: Vec<_> = found.coordinates.iter().flatten().map(String::as_str).collect();
        rules.push(match &found.sprite {
            Some(sprite) => sprite.clone(),
            None if rules.is_empty() => coordinates.join(" || "),
            None => format!("({})", coordinates.join(" || ")),
        });
    }
    Some((rules.join(" && "), reason))
}
