//! The tuned kernels against candle's autograd and a textbook Adam, and both against worked answers.

use rand::Rng;
use store::Archive;
use survey::random::{Random, stream};
use zoomloc_nn::*;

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
    let mut w = f64::from(weights(&network, 1)[0]);
    let mut m = 0.0;
    let mut v = 0.0;
    for (t, g) in (1..).zip([1.0, -3.0, 0.5, 0.0, 2.0]) {
        trainer.forward(&network, &input, &mut random).unwrap();
        trainer.descend(&mut network, &[g as f32], 0.1).unwrap();
        (m, v) = (0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g);
        w -= 0.1 * (m / (1.0 - 0.9_f64.powi(t))) / ((v / (1.0 - 0.999_f64.powi(t))).sqrt() + 1e-8);
        assert!((f64::from(weights(&network, 1)[0]) - w).abs() < 1e-5);
    }
}

#[test]
fn an_embedding_scores_by_dot_product_and_moves_only_what_was_scored() {
    for backend in [Backend::Tuned, Backend::Plain] {
        let choices = 3;
        let code = 70;
        let vectors: Vec<f32> = (0..choices * code).map(|i| (i % 11) as f32 - 5.0).collect();
        let codes: Vec<f32> = (0..2 * code).map(|i| (i % 3) as f32 + 1.0).collect();
        let mut embedding = Embedding::with(&vectors, code, backend).unwrap();
        let mut rows = Rows::default();
        rows.push([(2, 0.5)]);
        rows.push([(0, 1.0), (2, 2.0)]);

        let mut scores = rows.clone();
        embedding.score(&codes, &mut scores).unwrap();
        let dot = |row: usize, choice: usize| {
            (0..code).map(|i| codes[row * code + i] * vectors[choice * code + i]).sum::<f32>()
        };
        assert_eq!(scores.row(1), [(0, dot(1, 0)), (2, dot(1, 2))]);

        let mut trainer = EmbeddingTrainer::new(&embedding).unwrap();
        let gradient = trainer.descend(&mut embedding, &codes, &rows, 0.25).unwrap();
        assert!((0..code).all(|i| gradient[code + i] == vectors[i] + 2.0 * vectors[2 * code + i]));
        // Adam's first step moves each weight by the rate, against the sign of its gradient.
        for (i, after) in embedding.vectors().unwrap().row_major().into_iter().enumerate() {
            assert!((vectors[i] - after - if i / code == 1 { 0.0 } else { 0.25 }).abs() < 1e-4);
        }

        // A choice that is not scored keeps still, whatever momentum it has.
        let before = embedding.vectors().unwrap().row_major();
        rows.clear();
        (0..2).for_each(|_| rows.push([(1, 1.0)]));
        trainer.descend(&mut embedding, &codes, &rows, 0.25).unwrap();
        let moved =
            embedding.vectors().unwrap().row_major().into_iter().zip(before).map(|(a, b)| a != b);
        assert!(moved.enumerate().all(|(i, moved)| moved == (i / code == 1)), "{backend:?}");
    }
}

#[test]
fn a_head_with_weights_of_its_own_trains_as_it_does_under_autograd_alone() {
    use candle_core::{Device, Tensor, Var};
    use candle_nn::{Optimizer, SGD};
    let [tuned, plain] = [Backend::Tuned, Backend::Plain].map(|backend| {
        let random = &mut stream(1, "test", 0);
        let mut network = Network::new(&[6, 40, 3], backend, random).unwrap();
        let mut trainer = Trainer::new(&network, 0.0).unwrap();
        let head = Var::new(&[[0.5_f32], [-1.0], [0.2]], &Device::Cpu).unwrap();
        let mut optimizer = SGD::new(vec![head.clone()], 0.05).unwrap();
        let input = batch(8, 6, 0.9, 0, random);
        let loss = |outputs: &Tensor| (outputs.tanh()?.matmul(&head)? - 3.0)?.sqr()?.mean_all();
        let step = |_| {
            let (loss, gradients) = trainer.step(&mut network, &input, 0.01, random, loss).unwrap();
            optimizer.step(&gradients).unwrap();
            loss
        };
        (0..60).map(step).collect::<Vec<f32>>()
    });
    // Three tanh units cannot reach 3 under the head's first weights, which add up to 1.7.
    assert!(tuned[0] > 5.0 && tuned[59] < 0.01, "{tuned:?}");
    assert!(tuned.iter().zip(plain).all(|(a, b)| (a - b).abs() < 1e-3));
}
