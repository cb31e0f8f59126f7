//! The matcher: a small network that weighs a scan's candidates and moves them. `zoomloc-matcher` trains it, and has
//! the same steps in candle.

use kernels::softmax;
use store::Archive;

use super::candidates::{Candidate, FEATURES, LEADS, LINKS, Vector};
use crate::Layers;

/// The numbers that a candidate passes to the others in a round. The first is how much it should be heeded.
pub const MESSAGE: usize = 12;
/// What the last layer gives for each candidate: its score as a position, as an attractor and as a vote for its cell;
/// the logarithm of the deviation; and how far it follows the pull of the positions, that of the attractors, and each lead.
pub const OUTPUTS: usize = 6 + LEADS;
/// Added to the attention that a candidate pays in all, which may be none.
pub const LEAST_ATTENTION: f32 = 1e-4;
/// The logarithm of the deviation stays within this of 0.
pub const LOG_DEVIATION: f32 = 4.0;
/// The answer is the geometric median of the points, rounded off within so many units.
pub const ROUNDING: f64 = 0.2;

/// A round of attention among the candidates.
pub struct Round {
    /// From a candidate's state to its message.
    pub speak: Layers,
    /// From its state and what it has heard over each link, to the change in its state.
    pub update: Layers,
}

/// The weights.
pub struct Matcher {
    /// From a candidate's features to its state.
    pub embed: Layers,
    /// In order.
    pub rounds: Vec<Round>,
    /// From its last state to its [`OUTPUTS`].
    pub decide: Layers,
}

/// What the matcher makes of a scan's candidates.
pub struct Verdict {
    /// Where each has been moved to, and its weight.
    pub points: Vec<(Vector, f32)>,
    /// Each one's share of the vote on the cell.
    pub votes: Vec<f32>,
    /// How far the device may be from those points, in units.
    pub deviation: f32,
}

impl Matcher {
    /// For at least one candidate.
    pub fn judge(&self, candidates: &[Candidate]) -> Verdict {
        let features: Vec<f32> =
            candidates.iter().flat_map(|candidate| candidate.features).collect();
        let links = |from: &'_ Candidate| -> Vec<[f32; LINKS]> {
            candidates.iter().enumerate().map(|(number, to)| from.links(to, number)).collect()
        };
        let links: Vec<_> = candidates.iter().map(links).collect();
        let mut states = self.embed.predict_dense(&features);
        for round in &self.rounds {
            round.pass(&mut states, &links);
        }

        let outputs = self.decide.predict_dense(&states);
        let outputs = outputs.as_chunks::<OUTPUTS>().0;
        let [weights, attractions, votes] = [0, 1, 2].map(|column| shares(outputs, column));
        let moved = |(candidate, output): (&Candidate, &[f32; OUTPUTS])| {
            let mut position = candidate.position;
            let mut step =
                |[x, y]: Vector, by: f32| position = [position[0] + by * x, position[1] + by * y];
            for (other, (weight, attraction)) in
                candidates.iter().zip(weights.iter().zip(&attractions))
            {
                step(candidate.pull(other.position), output[4] * weight + output[5] * attraction);
            }
            candidate.leads.into_iter().zip(&output[6..]).for_each(|(lead, &by)| step(lead, by));
            position
        };
        let log_deviation: f32 =
            outputs.iter().zip(&weights).map(|(output, w)| w * output[3]).sum();
        Verdict {
            points: candidates
                .iter()
                .zip(outputs)
                .map(moved)
                .zip(weights.iter().copied())
                .collect(),
            votes,
            deviation: log_deviation.clamp(-LOG_DEVIATION, LOG_DEVIATION).exp(),
        }
    }

    /// Stores the weights.
    pub fn save(&self, archive: &mut Archive) {
        self.embed.save("matcher.embed", archive);
        for (number, round) in self.rounds.iter().enumerate() {
            round.speak.save(&format!("matcher.speak{number}"), archive);
            round.update.save(&format!("matcher.update{number}"), archive);
        }
        self.decide.save("matcher.decide", archive);
    }

    /// Takes them out of the `archive`.
    pub fn load(archive: &mut Archive) -> Result<Self, store::Error> {
        let embed = Layers::load("matcher.embed", FEATURES, archive)?;
        let state = embed.outputs();
        let mut rounds = Vec::new();
        while archive.has(&format!("matcher.speak{}.0", rounds.len())) {
            let name = |part: &str| format!("matcher.{part}{}", rounds.len());
            let speak = Layers::load(&name("speak"), state, archive)?;
            let update = Layers::load(&name("update"), state + LINKS * MESSAGE, archive)?;
            store::Error::unless(
                speak.outputs() == MESSAGE && update.outputs() == state,
                "matcher",
            )?;
            rounds.push(Round { speak, update });
        }
        let decide = Layers::load("matcher.decide", state, archive)?;
        store::Error::unless(decide.outputs() == OUTPUTS, "matcher")?;
        Ok(Self { embed, rounds, decide })
    }
}

impl Round {
    /// Over each link, a candidate hears how much attention lies there, and the mean of those messages.
    fn pass(&self, states: &mut [f32], links: &[Vec<[f32; LINKS]>]) {
        let mut messages = self.speak.predict_dense(states);
        let messages = messages.as_chunks_mut::<MESSAGE>().0;
        for (attention, message) in shares(messages, 0).into_iter().zip(messages.iter_mut()) {
            message[0] = 1.0;
            *message = message.map(|value| attention * value);
        }
        let mut inputs = Vec::with_capacity(states.len() + links.len() * LINKS * MESSAGE);
        for (state, links) in states.chunks(self.update.outputs()).zip(links) {
            let heard: [[f32; MESSAGE]; LINKS] = std::array::from_fn(|link| {
                links.iter().zip(&*messages).fold([0.0; MESSAGE], |sum, (strengths, message)| {
                    std::array::from_fn(|i| sum[i] + strengths[link] * message[i])
                })
            });
            inputs.extend(state);
            inputs.extend(heard.map(|sum| (sum[0] + LEAST_ATTENTION).ln()));
            for [attention, values @ ..] in heard {
                inputs.extend(values.map(|value| value / (attention + LEAST_ATTENTION)));
            }
        }
        for (state, change) in states.iter_mut().zip(self.update.predict_dense(&inputs)) {
            *state += change;
        }
    }
}

/// The softmax of one `column` of some `rows`.
fn shares<const WIDTH: usize>(rows: &[[f32; WIDTH]], column: usize) -> Vec<f32> {
    let mut scores: Vec<f32> = rows.iter().map(|row| row[column]).collect();
    softmax(&mut scores);
    scores
}
