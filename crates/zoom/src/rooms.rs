//! A survey without positions has no windows to search. Trees and a logistic regression learn its rooms.

use nn::{Backend, Network, Rows, Trainer};
use rand::Rng;
use rand::seq::IndexedRandom;
use runtime::Layers;
use runtime::rooms::{UNIT, Voters};
use survey::random::{normal, stream};
use survey::{Scan, Survey};

use crate::{Error, trees};

const STEPS: usize = 600;
const BATCH: usize = 64;
const RATE: f64 = 0.1;
/// In training the regression, each reading gets this many decibels of noise.
const NOISE: f32 = 1.5;
/// The chance that it is left out.
const DROPPED: f64 = 0.05;

/// Learns the cells of `survey`. None of the method's [settings](crate::Settings) applies.
pub fn fit(survey: &Survey, seed: u64) -> Result<Voters, Error> {
    let (rooms, numbers) = survey.cells();
    let mut by_room = vec![Vec::new(); rooms.len()];
    for (record, room) in survey.records.iter().zip(numbers) {
        by_room[room].push(&record.scan);
    }
    let weights = runtime::cell_weights(&by_room.iter().map(Vec::len).collect::<Vec<_>>());
    let regression = regression(&by_room, &weights, survey.access_points.len(), seed)?;
    Ok(Voters::new(trees::grow(&by_room, &weights, seed), regression, survey))
}

/// It weighs all access points at once, and so holds up where all have shifted a little.
fn regression(
    by_room: &[Vec<&Scan>],
    weights: &[f64],
    access_points: usize,
    seed: u64,
) -> Result<Layers, Error> {
    let random = &mut stream(seed, "linear", 0);
    let rooms: Vec<usize> = (0..by_room.len()).collect();
    let mut network = Network::new(&[access_points, rooms.len()], Backend::Tuned, random)?;
    let mut trainer = Trainer::new(&network, 0.0)?;
    for step in 0..STEPS {
        let mut input = Rows::default();
        let mut truths = Vec::new();
        for _ in 0..BATCH {
            let room = *rooms.choose_weighted(random, |&room| weights[room]).unwrap_or(&0);
            let Some(scan) = by_room[room].choose(random) else { continue };
            input.push(scan.readings().iter().filter_map(|reading| {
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
    Ok(Layers(network.weights()?))
}
