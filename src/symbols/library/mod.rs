//! Recognises SGDK's functions and variables in a ROM that has no symbols, by their code.
//!
//! Link-time optimisation compiles the library anew with each game, so no bytes stay the same.
//! `routines` finds the ROM's functions, `steps` and `outline` keep of each what does stay, and
//! `matching` compares that with the `fingerprints` that `learning` made from games with symbols.

mod fingerprints;
mod learning;
mod mark_index;
mod matching;
mod outline;
mod routines;
mod steps;
#[cfg(test)]
mod tests;
pub(crate) mod tool;

use super::Symbols;
use super::given::{GivenName, Giver, Meaning};
use fingerprints::Fingerprints;
use outline::Outline;
use std::sync::LazyLock;

static SGDK: LazyLock<Fingerprints> = LazyLock::new(|| {
    Fingerprints::parse(include_str!("sgdk.txt")).expect("a test reads the built-in fingerprints")
});

/// That a ROM was found to be made with SGDK.
#[derive(Clone, Debug)]
pub(crate) struct Recognition {
    /// The releases that have the most of the names found, oldest first.
    pub likeliest_versions: Vec<String>,
}

impl Symbols {
    /// Adds the names that SGDK's code shows, unless a build's own list has them all.
    pub(crate) fn recognise_library(&mut self, rom: &[u8]) {
        if self.functions.iter().all(|function| function.ends_by_flow) {
            self.recognise(&SGDK, rom);
        }
    }

    fn recognise(&mut self, known: &Fingerprints, rom: &[u8]) {
        let Some(findings) = matching::find(known, &Outline::all_in(rom)) else { return };
        let functions = findings
            .functions
            .iter()
            .map(|(&at, it)| (at, it.name, Some(it.size), Meaning::Function));
        let variables = (findings.variables.iter()).map(|(&at, &name)| {
            (at, name, known.names[name].size_in(findings.versions), Meaning::Variable(None))
        });
        let is_taken = |name: &str| {
            self.functions_named(name).next().is_some()
                || !self.variables_named(name).is_empty()
                || self.constant(name).is_some()
        };
        let names: Vec<_> = (functions.chain(variables))
            .map(|(address, name, size, meaning)| GivenName {
                name: known.names[name].text.as_str().into(),
                address,
                size,
                meaning,
            })
            .filter(|given| !is_taken(&given.name))
            .collect();
        self.add_names(&names, Giver::Recognition, rom);
        // A copy without some of its arguments must not have them read.
        for function in self.functions.iter_mut().filter(|it| it.giver == Giver::Recognition) {
            function.rewrite = findings.functions[&function.start].rewrite;
        }
        let versions = known.versions.iter().enumerate();
        let likeliest = versions.filter(|(bit, _)| findings.versions >> bit & 1 != 0);
        let likeliest_versions = likeliest.map(|(_, version)| version.clone()).collect();
        self.recognition = Some(Recognition { likeliest_versions });
    }

    /// Whether a name is one that recognition gave.
    pub(crate) fn is_recognised(&self, name: &str) -> bool {
        let functions = self.functions_named(name).map(|function| function.giver);
        let variables = self.variables_named(name).into_iter().map(|variable| variable.giver);
        functions.chain(variables).any(|giver| giver == Giver::Recognition)
    }
}
