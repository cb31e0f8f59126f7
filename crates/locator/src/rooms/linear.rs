//! Logistic regression. It weighs all access points at once, and so holds up where all have shifted a little.

use nn::{Backend, Network, Rows, Scratch, Trainer};
use rand::Rng;
use rand::seq::IndexedRandom;
use store::Archive;
use survey::Scan;
use survey::random::{normal, stream};

use super::votes::Examples;

const STEPS: usize = 600;
const BATCH: usize = 64;
const RATE: f64 = 0.1;
/// The decibels that enter as 1.
const UNIT: f32 = 20.0;
/// In training, each reading gets this many decibels of noise, and is left out with this chance.
const NOISE: f32 = 1.5;
const DROPPED: f64 = 0.05;

pub(super) struct Linear(Network);

impl Linear {
    pub fn fit(examples: &Examples, seed: u64) -> Result<Self, nn::Error> {
        let (random, by_room) = (&mut stream(seed, "linear", 0), examples.by_room());
        let rooms: Vec<usize> = (0..by_room.len()).collect();
        let mut network =
            Network::new(&[examples.access_points, rooms.len()], Backend::Tuned, random)?;
        let mut trainer = Trainer::new(&network, 0.0)?;
        for step in 0..STEPS {
            let (mut input, mut truths) = (Rows::default(), Vec::new());
            for _ in 0..BATCH {
                let room =
                    *rooms.choose_weighted(random, |&room| examples.weights[room]).unwrap_or(&0);
                let Some(&scan) = by_room[room].choose(random) else { continue };
                input.push(examples.scans[scan].readings().iter().filter_map(|reading| {
                    let value = (reading.strength() + NOISE * normal(random)) / UNIT;
                    (!random.random_bool(DROPPED)).then_some((reading.ap, value))
                }));
                truths.push(room);
            }
            let mut gradient = trainer.forward(&network, &input, random)?.to_vec();
            for (scores, truth) in gradient.chunks_mut(rooms.len()).zip(truths) {
                nn::softmax(scores);
                scores[truth] -= 1.0;
            }
            trainer.descend(&mut network, &gradient, RATE * (1.0 - step as f64 / STEPS as f64))?;
        }
        Ok(Self(network))
    }

    /// Adds each room's probability to `shares`, times `weight`.
    pub fn vote(&self, scan: &Scan, weight: f64, shares: &mut [f64]) -> Result<(), nn::Error> {
        let mut input = Rows::default();
        input.push(scan.readings().iter().map(|reading| (reading.ap, reading.strength() / UNIT)));
        let mut scores = self.0.predict(&input, &mut Scratch::default())?.to_vec();
        nn::softmax(&mut scores);
        shares.iter_mut().zip(scores).for_each(|(share, own)| *share += weight * f64::from(own));
        Ok(())
    }

    pub fn save(&self, archive: &mut Archive) -> Result<(), nn::Error> {
        self.0.save("linear", archive)
    }

    pub fn load(archive: &Archive, access_points: usize, rooms: usize) -> Result<Self, nn::Error> {
        Network::load(&[access_points, rooms], Backend::Tuned, "linear", archive).map(Self)
    }
}
