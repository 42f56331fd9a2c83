//! The rules that only a search applies. They are reported as those of `check` are.

use crate::debug::check::{Rule, RuleText, Severity};
use crate::inspector::liveness::DeadEndKind;

impl Rule {
    pub const HANG: Self = Self {
        severity: Severity::Error,
        text: &RuleText {
            name: "hang",
            advice: "Look for a loop or a wait whose end never comes.",
        },
    };
    pub const SOFT_LOCK: Self = Self {
        severity: Severity::Warning,
        text: &RuleText {
            name: "soft-lock",
            advice: "This is only suspected, as an ending can look the same. Look for a state that nothing leaves.",
        },
    };
    pub const NEVER: Self = Self {
        severity: Severity::Error,
        text: &RuleText { name: "never", advice: "Ask `why` of its variables at that frame." },
    };
    pub const PROFILE_WARNING: Self = Self {
        severity: Severity::Warning,
        text: &RuleText { name: "profile-warning", advice: "The game's profile warns of this." },
    };
    pub const PROFILE_STOP: Self = Self {
        severity: Severity::Error,
        text: &RuleText { name: "profile-stop", advice: "The game or its profile stops for this." },
    };
}

/// `None` for a dead end that is no bug of its own.
pub(in crate::explore) fn rule_of(kind: DeadEndKind) -> Option<Rule> {
    match kind {
        DeadEndKind::Hang => Some(Rule::HANG),
        DeadEndKind::SoftLock => Some(Rule::SOFT_LOCK),
        DeadEndKind::Ending | DeadEndKind::Crash => None,
    }
}
