//! Q-learning against worked answers.

use survey::random::stream;
use zoomloc_dqn::*;

#[test]
fn q_values_converge_to_the_bellman_solution() {
    // In state 0, action 0 earns 1 and leads to state 1, where the better action earns 3.
    let moves = [(0, 0, 1.0, Some(1)), (0, 1, -3.0, None), (1, 0, -3.0, None), (1, 1, 3.0, None)];
    let paper = Settings::default;
    for variant in [
        paper(),
        Settings { target: Target::PreviousIteration, ..paper() },
        Settings { target: Target::Every(25), ..paper() },
        Settings { double: true, ..paper() },
        Settings { dueling: true, ..paper() },
        Settings { loss: Loss::Huber, ..paper() },
    ] {
        let settings = Settings {
            hidden: vec![32],
            dropout: 0.0,
            discount: 0.5,
            learning_rate: 0.01,
            batch: 4,
            memory: 4,
            ..variant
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
            learner.begin_iteration(0).unwrap();
            (0..40).for_each(|_| assert!(learner.update(&mut random).unwrap().is_some()));
        }
        let mut states = Rows::default();
        (0..2).for_each(|state| states.push([(state, 1.0)]));
        let values = settings.values(learner.network(), &states, &mut Scratch::default()).unwrap();
        assert!(
            values.iter().zip([2.5, -3.0, -3.0, 3.0]).all(|(a, b)| (a - b).abs() < 0.02),
            "{values:?}"
        );
    }
}

#[test]
fn epsilon_is_the_papers() {
    assert_eq!(Settings::default().epsilon(0), 1.0);
    assert!((Settings::default().epsilon(300) - 0.2223).abs() < 1e-4);
}

#[test]
fn a_dueling_head_adds_the_value_to_the_centred_advantages() {
    let settings = Settings { hidden: Vec::new(), dueling: true, ..Settings::default() };
    let mut archive = store::Archive::default();
    // One input, then the biases; the first output is the state's value.
    archive.put("n.0", &[10.0_f32, 1.0, 2.0, 6.0, 0.0, 0.0, 0.0, 0.0]);
    let network = Network::load(&settings.widths(1, 3), Backend::Tuned, "n", &archive).unwrap();
    let mut state = Rows::default();
    state.push([(0, 1.0)]);
    assert_eq!(
        settings.values(&network, &state, &mut Scratch::default()).unwrap(),
        [8.0, 9.0, 13.0]
    );
}

/// A network of one input whose Q is `values`, whatever the state.
fn constant(values: [f32; 2]) -> Network {
    let mut archive = store::Archive::default();
    archive.put("n.0", &[0.0, 0.0, values[0], values[1]]);
    Network::load(&[1, 2], Backend::Tuned, "n", &archive).unwrap()
}

#[test]
fn double_dqn_lets_one_network_choose_and_the_other_value() {
    let network = constant([1.0, 2.0]);
    let frozen = constant([8.0, 4.0]);
    let step = |next| Transition { state: Vec::new(), action: 0, reward: 1.0, next };
    let batch = [&step(None), &step(Some(vec![(0, 1.0)]))];
    for (double, frozen, expected) in
        [(false, None, 2.0), (false, Some(&frozen), 5.0), (true, Some(&frozen), 3.0)]
    {
        let settings = Settings { double, discount: 0.5, ..Settings::default() };
        let targets = settings.targets(&network, frozen, &batch, &mut Scratch::default());
        assert_eq!(targets.unwrap(), [1.0, expected]);
    }
}

#[test]
fn the_losses_are_the_textbook_ones() {
    for (loss, expected) in
        [(Loss::Squared, (0.25 + 9.0) / 2.0), (Loss::Huber, (0.125 + 2.5) / 2.0)]
    {
        let settings = Settings { loss, batch: 2, ..Settings::default() };
        let mut learner = Learner::new(&settings, constant([1.0, 2.0])).unwrap();
        for (action, reward) in [(0, 1.5), (1, -1.0)] {
            learner.remember(Transition { state: Vec::new(), action, reward, next: None });
        }
        assert_eq!(learner.update(&mut stream(1, "test", 0)).unwrap(), Some(expected));
    }
}

#[test]
fn a_target_network_stands_still_for_its_period() {
    // A state that leads to itself and earns 1 is worth 1 more after each renewal of the target.
    let target = Target::Every(400);
    let settings =
        Settings { target, discount: 1.0, batch: 1, learning_rate: 0.02, ..Settings::default() };
    let mut learner = Learner::new(&settings, constant([0.0, -9.0])).unwrap();
    learner.remember(Transition {
        state: Vec::new(),
        action: 0,
        reward: 1.0,
        next: Some(Vec::new()),
    });
    for expected in [1.0, 2.0, 3.0] {
        (0..400)
            .for_each(|_| assert!(learner.update(&mut stream(1, "test", 0)).unwrap().is_some()));
        let q = learner.values(&Rows::from_iter([&[][..]]), &mut Scratch::default()).unwrap();
        assert!((q[0] - expected).abs() < 0.01, "{q:?}");
    }
}
