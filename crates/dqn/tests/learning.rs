//! Q-learning against worked answers.

use survey::random::stream;
use zoomloc_dqn::*;

#[test]
fn q_values_converge_to_the_bellman_solution() {
    // In state 0, action 0 earns 1 and leads to state 1, where the better action earns 3.
    let moves = [(0, 0, 1.0, Some(1)), (0, 1, -3.0, None), (1, 0, -3.0, None), (1, 1, 3.0, None)];
    for (target, dueling) in
        [(Target::Current, false), (Target::PreviousIteration, false), (Target::Current, true)]
    {
        let settings = Settings {
            hidden: vec![32],
            dropout: 0.0,
            discount: 0.5,
            learning_rate: 0.01,
            batch: 4,
            memory: 4,
            target,
            dueling,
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
