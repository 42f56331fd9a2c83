//! Which of A, B and C help in each direction. A platformer climbs only with its jump, and a lander
//! sinks only without its thrust.

use crate::console::ports::Buttons;
use crate::explore::archive::Map;
use fastrand::Rng;

/// Until there is evidence, by how many of them are used.
const USUAL_ODDS: [f64; 4] = [0.08, 0.06, 0.14, 0.32];
/// A grip starts as if it had had so many outings, of the usual luck for its heading.
const OUTINGS_OF_DOUBT: f64 = 12.0;
/// As ratios to the usual luck. A button that gains no ground may still do something.
const LEAST_AND_MOST_LUCK: (f64, f64) = (0.5, 3.0);

#[derive(Clone, Copy, Default)]
struct Tally {
    outings: f64,
    gains: f64,
}

/// By the heading and the *grip*, which is those of the three that an outing uses at all.
#[derive(Default)]
pub(in crate::explore) struct Grips(Map<(Buttons, Buttons), Tally>);

fn all_grips() -> [(Buttons, f64); 8] {
    std::array::from_fn(|bits| {
        let used =
            Buttons::ACTIONS.iter().enumerate().filter(|(number, _)| bits >> number & 1 != 0);
        let grip = used.fold(Buttons::NONE, |all, (_, &button)| all | button);
        (grip, USUAL_ODDS[bits.count_ones() as usize])
    })
}

impl Grips {
    pub fn note(&mut self, heading: Buttons, grip: Buttons, has_gained: bool) {
        let tally = self.0.entry((heading, grip)).or_default();
        tally.outings += 1.0;
        tally.gains += f64::from(u8::from(has_gained));
    }

    pub fn draw(&self, heading: Buttons, rng: &mut Rng) -> Buttons {
        let grips = all_grips().map(|(grip, odds)| {
            (grip, odds, self.0.get(&(heading, grip)).copied().unwrap_or_default())
        });
        let sum = |part: fn(&Tally) -> f64| {
            1.0 + grips.iter().map(|(.., tally)| part(tally)).sum::<f64>()
        };
        let usual = sum(|it| it.gains) / sum(|it| it.outings);
        let weighted = grips.iter().map(|&(grip, odds, Tally { outings, gains })| {
            let luck = (gains / usual + OUTINGS_OF_DOUBT) / (outings + OUTINGS_OF_DOUBT);
            (grip, odds * luck.clamp(LEAST_AND_MOST_LUCK.0, LEAST_AND_MOST_LUCK.1).powi(3))
        });
        crate::explore::archive::draw(rng, weighted).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lander_learns_to_let_go_on_the_way_down_and_only_then() {
        let (mut grips, mut rng) = (Grips::default(), Rng::with_seed(1));
        for _ in 0..500 {
            let grip = grips.draw(Buttons::DOWN, &mut rng);
            grips.note(Buttons::DOWN, grip, grip.is_empty());
        }
        let mut empty_in_a_thousand =
            |heading| (0..1000).filter(|_| grips.draw(heading, &mut rng).is_empty()).count();
        assert!((500..990).contains(&empty_in_a_thousand(Buttons::DOWN)));
        assert!(empty_in_a_thousand(Buttons::UP) < 150);
    }
}
