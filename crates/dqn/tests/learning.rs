//! The tuned kernels against candle's autograd and a textbook Adam, and both against worked answers.

use rand::Rng;
use store::Archive;
use survey::random::{Random, stream};
use zoomloc_dqn::*;

/// The last input is live only now and then, so its row of weights comes to rest in between.
fn batch(rows: usize, width: usize, live: f64, step: usize, random: &mut Random) -> Rows {
    let mut batch = Rows::default();
    let width = if step.is_multiple_of(170) { width } else { width - 1 };
    for _ in 0..rows {
        batch.push((0..width as u32).filter_map(|i| {
            let value = random.random_range(-1.0..1.0);
            random.random_bool(live).then_some((i, value))
        }));
    }
    batch
}

fn weights(network: &Network, layers: usize) -> Vec<f32> {
    let mut archive = Archive::default();
    network.save("n", &mut archive).unwrap();
    (0..layers).flat_map(|i| archive.get::<f32>(&format!("n.{i}")).unwrap()).collect()
}

fn train(widths: &[usize], live: f64, backend: Backend, steps: usize) -> Vec<f32> {
    let mut random = stream(1, "test", 0);
    let mut network = Network::new(widths, backend, &mut random).unwrap();
    let mut trainer = Trainer::new(&network, 0.2).unwrap();
    for step in 0..steps {
        let input = batch(13, widths[0], live, step, &mut random);
        let output = trainer.forward(&network, &input, &mut random).unwrap();
        let gradient: Vec<f32> =
            output.iter().enumerate().map(|(i, y)| y - (i % 3) as f32).collect();
        trainer.descend(&mut network, &gradient, 0.001).unwrap();
    }
    weights(&network, widths.len() - 1)
}

#[test]
fn the_tuned_update_equals_autograd_and_textbook_adam_at_every_width() {
    // Narrow and wide panels, a part-filled last panel, and sparse as well as dense inputs.
    for (widths, live) in [(&[20, 70, 9, 5][..], 0.2), (&[11, 130, 17], 0.95), (&[4, 1], 0.9)] {
        let start = train(widths, live, Backend::Plain, 0);
        let plain = train(widths, live, Backend::Plain, 360);
        let gap =
            |other: &[f32]| plain.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(gap(&start) > 0.02);
        for width in Width::available() {
            let gap = gap(&train(widths, live, Backend::TunedAt(width), 360));
            assert!(gap < 1e-4, "{widths:?} at {width:?}: {gap}");
        }
    }
}

#[test]
fn the_plain_step_is_adam() {
    let mut random = stream(1, "test", 0);
    let mut network = Network::new(&[1, 1], Backend::Plain, &mut random).unwrap();
    let mut trainer = Trainer::new(&network, 0.0).unwrap();
    let mut input = Rows::default();
    input.push([(0, 1.0)]);
    let (mut w, mut m, mut v) = (f64::from(weights(&network, 1)[0]), 0.0, 0.0);
    for (t, g) in (1..).zip([1.0, -3.0, 0.5, 0.0, 2.0]) {
        trainer.forward(&network, &input, &mut random).unwrap();
        trainer.descend(&mut network, &[g as f32], 0.1).unwrap();
        (m, v) = (0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g);
        w -= 0.1 * (m / (1.0 - 0.9_f64.powi(t))) / ((v / (1.0 - 0.999_f64.powi(t))).sqrt() + 1e-8);
        assert!((f64::from(weights(&network, 1)[0]) - w).abs() < 1e-5);
    }
}

#[test]
fn q_values_converge_to_the_bellman_solution() {
    // In state 0, action 0 earns 1 and leads to state 1, where the better action earns 3.
    let moves = [(0, 0, 1.0, Some(1)), (0, 1, -3.0, None), (1, 0, -3.0, None), (1, 1, 3.0, None)];
    for target in [Target::Current, Target::PreviousIteration] {
        let settings = Settings {
            hidden: vec![32],
            dropout: 0.0,
            discount: 0.5,
            learning_rate: 0.01,
            batch: 4,
            memory: 4,
            target,
            ..Settings::default()
        };
        let mut random = stream(1, "test", 0);
        let network = Network::new(&settings.widths(2, 2), Backend::Tuned, &mut random).unwrap();
        let mut learner = Learner::new(&settings, network).unwrap();
        learner.remember(Transition { state: vec![(0, 1.0)], action: 0, reward: 99.0, next: None });
        assert_eq!(learner.update(&mut random).unwrap(), None);
        for (state, action, reward, next) in moves {
            learner.remember(Transition {
                state: vec![(state, 1.0)],
                action,
                reward,
                next: next.map(|s| vec![(s, 1.0)]),
            });
        }
        for _ in 0..20 {
            learner.begin_iteration().unwrap();
            (0..40).for_each(|_| assert!(learner.update(&mut random).unwrap().is_some()));
        }
        let mut states = Rows::default();
        (0..2).for_each(|state| states.push([(state, 1.0)]));
        let values = learner.network().predict(&states, &mut Scratch::default()).unwrap().to_vec();
        assert!(
            values.iter().zip([2.5, -3.0, -3.0, 3.0]).all(|(a, b)| (a - b).abs() < 0.02),
            "{values:?}"
        );
    }
}

#[test]
fn a_table_scores_by_dot_product_and_moves_only_what_was_scored() {
    let (choices, code) = (3, 70);
    let vectors: Vec<f32> = (0..choices * code).map(|i| (i % 11) as f32 - 5.0).collect();
    let codes: Vec<f32> = (0..2 * code).map(|i| (i % 3) as f32 + 1.0).collect();
    let mut archive = Archive::default();
    archive.put("t", &vectors);
    let mut table = Table::load(choices, code, "t", &archive).unwrap();
    let mut rows = Rows::default();
    rows.push([(2, 0.5)]);
    rows.push([(0, 1.0), (2, 2.0)]);

    let mut scores = rows.clone();
    table.score(&codes, &mut scores).unwrap();
    let dot = |row: usize, choice: usize| {
        (0..code).map(|i| codes[row * code + i] * vectors[choice * code + i]).sum::<f32>()
    };
    assert_eq!(scores.row(1), [(0, dot(1, 0)), (2, dot(1, 2))]);

    let mut trainer = TableTrainer::new(&table).unwrap();
    let gradient = trainer.descend(&mut table, &codes, &rows, 0.25).unwrap();
    assert!((0..code).all(|i| gradient[code + i] == vectors[i] + 2.0 * vectors[2 * code + i]));
    table.save("t", &mut archive).unwrap();
    // Adam's first step moves each weight by the rate, against the sign of its gradient.
    for (i, after) in archive.get::<f32>("t").unwrap().into_iter().enumerate() {
        assert!((vectors[i] - after - if i / code == 1 { 0.0 } else { 0.25 }).abs() < 1e-4);
    }
}

#[test]
fn epsilon_is_the_papers() {
    assert_eq!(Settings::default().epsilon(0), 1.0);
    assert!((Settings::default().epsilon(300) - 0.2223).abs() < 1e-4);
}
