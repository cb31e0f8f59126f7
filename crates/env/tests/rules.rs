//! The rules against examples worked by hand.

use rand::Rng;
use rand::seq::IndexedRandom;
use survey::{Bounds, Point, Window, random};
use zoomloc_env::*;

fn window(x: f64, y: f64, radius: f64) -> Window {
    Window::new(Point::new(x, y), radius)
}

#[test]
fn iow_is_the_share_of_the_window_in_the_target() {
    let target = Window::new(Point::new(0.0, 0.0), 0.5);
    for (x, y, radius, iow) in [
        (0.0, 0.0, 1.0, 0.25),
        (0.0, 0.0, 0.1, 1.0),
        (0.5, 0.0, 0.5, 0.5),
        (0.5, -0.5, 0.5, 0.25),
        (3.0, 0.0, 1.0, 0.0),
    ] {
        assert_eq!(Region::from(window(x, y, radius)).iow(&target.into()), iow);
    }
}

#[test]
fn iow_is_a_share_and_agrees_with_counting_cells() {
    let mut random = random::stream(1, "test", 0);
    let mut window = || {
        let centre = Point::new(random.random_range(-2.0..2.0), 4.8e6 + random.random::<f64>());
        Window::new(centre, random.random_range(0.01..3.0))
    };
    for _ in 0..200 {
        let a = window();
        let b = window();
        let step = |i: i32| a.radius * (f64::from(i) - 49.5) / 50.0;
        let cell = |i: i32| Point::new(a.centre.x + step(i % 100), a.centre.y + step(i / 100));
        let iow = Region::from(a).iow(&b.into());
        let counted = (0..10_000).filter(|&i| b.holds(cell(i))).count() as f64 / 1e4;
        assert!((0.0..=1.0).contains(&iow));
        assert!((iow - counted).abs() < 0.02);
    }
}

#[test]
fn each_action_moves_half_a_radius_and_then_shrinks() {
    let centres = [(6.0, 24.0), (14.0, 24.0), (6.0, 16.0), (14.0, 16.0), (10.0, 20.0)];
    for (action, (x, y)) in Action::FIVE.into_iter().zip(centres) {
        assert_eq!(action.apply(window(10.0, 20.0, 8.0), 0.6), window(x, y, 4.8));
    }
}

#[test]
fn scalings_follow_the_paper() {
    let mut alpha = 0.5;
    for step in 0..20 {
        assert_eq!((Scaling::HARD.alpha(step), Scaling::SOFT.alpha(step)), (0.5, 0.6));
        assert!((Scaling::ADAPTIVE.alpha(step) - alpha).abs() < 1e-12);
        alpha = (-0.2_f64).exp() * alpha + (1.0 - (-0.2_f64).exp()) * 0.6;
    }
}

#[test]
fn rewards_follow_equation_4() {
    let settings = Settings::default();
    for (radius, x, action, outcome, reward) in [
        (4.0, 2.0, Action::UpRight, Outcome::Closer, 1.0),
        (4.0, 2.0, Action::DownLeft, Outcome::Lost, -3.0),
        (1.0, 0.5, Action::UpRight, Outcome::Found, 3.0),
        // A quarter of the target in a quarter of the window: the IoW is the same, so it did not rise.
        (4.0, 0.0, Action::UpRight, Outcome::Lost, -3.0),
    ] {
        let step = Episode::reset(&settings, window(0.0, 0.0, radius), Point::new(x, x))
            .step(&settings, action);
        assert_eq!((step.outcome, step.reward, step.truncated), (outcome, reward, false));
        assert_eq!(step.terminated(), outcome != Outcome::Closer);
    }
    // An IoW of exactly δ is enough.
    let mut episode = Episode::reset(&settings, window(0.0, 0.0, 1.0), Point::new(0.5, 0.0));
    assert_eq!(
        (episode.step(&settings, Action::Centre).outcome, episode.iow()),
        (Outcome::Found, 0.5)
    );
}

#[test]
fn the_other_rewards_pay_for_growth_and_for_approach() {
    let first = |reward, x, y| {
        let settings = Settings { reward, ..Settings::default() };
        Episode::reset(&settings, window(0.0, 0.0, 8.0), Point::new(x, y))
            .step(&settings, Action::UpRight)
            .reward
    };
    assert_eq!(first(Reward::Growth { lost: -1.0 }, 4.0, 4.0), 4.0_f32.ln());
    // From 20 away to √(8² + 12²), in radii of 8. The target lies outside the window all along.
    let expected = 2.0 * (20.0 - 208.0_f32.sqrt()) / 8.0;
    assert!((first(Reward::Approach { amount: 2.0 }, 12.0, 16.0) - expected).abs() < 1e-6);
}

#[test]
fn bisection_halves_one_side_and_never_cuts_a_floor() {
    let settings = Settings { moves: Moves::Bisection3d, ..Settings::default() };
    let [_, east, south, _, lower, upper] = *settings.moves.actions() else { panic!() };
    // Five floors take the room of eight. The device is on the third.
    let start = Region::from(window(0.0, 0.0, 1.0)).through_floors(5);
    let mut episode = Episode::reset(&settings, start, Point::new(0.5, -0.5)).on_floor(2);
    let mut step = |action| (episode.step(&settings, action).outcome, episode.iow());
    for (action, iow) in [(east, 0.0625), (lower, 0.125), (south, 0.25), (upper, 0.5)] {
        assert_eq!(step(action), (Outcome::Closer, iow), "two floors are not yet an answer");
    }
    assert_eq!(step(lower), (Outcome::Found, 1.0));
    assert_eq!(episode.search().region(), Region { centre: [0.5, -0.5, 2.0], radii: [0.5; 3] });
}

#[test]
fn with_any_moves_the_best_find_the_target_and_random_ones_come_to_an_end() {
    let mut random = random::stream(1, "test", 0);
    for moves in [Moves::Five, Moves::Nine, Moves::Bisection, Moves::Bisection3d] {
        let settings = Settings { moves, goes_on: true, ..Settings::default() };
        for round in 0..400 {
            let floors = if moves.find_floors() { random.random_range(1..12) } else { 1 };
            let floor = random.random_range(0..floors);
            let position =
                Point::new(random.random_range(-49.0..49.0), random.random_range(-49.0..49.0));
            let start = Region::from(window(0.0, 0.0, 50.0)).through_floors(floors);
            let mut episode = Episode::reset(&settings, start, position).on_floor(floor);
            let is_best = round % 2 == 0;
            let last = loop {
                let iow_after = |action: &Action| {
                    let mut tried = episode.clone();
                    tried.step(&settings, *action);
                    tried.iow()
                };
                let all = moves.actions();
                let best = all.iter().max_by(|a, b| iow_after(a).total_cmp(&iow_after(b)));
                let action = if is_best { best } else { all.choose(&mut random) };
                let step = episode.step(&settings, *action.unwrap());
                assert!(episode.search().steps() < 40);
                if step.terminated() || step.truncated {
                    break step;
                }
            };
            let end = episode.search().region();
            assert_eq!(episode.search().path(&settings).last(), Some(&end));
            assert!(
                !is_best || last.outcome == Outcome::Found && end.floor() == floor,
                "{moves:?} {position:?}"
            );
            assert!(!moves.keep_squares() || end.radii[0] < 1.0, "a wrong move does not end it");
        }
    }
}

#[test]
fn being_cut_off_is_not_ending() {
    let settings = Settings::default();
    let mut episode = Episode::reset(&settings, window(0.0, 0.0, 0.2), Point::new(0.62, 0.62));
    let step = episode.step(&settings, Action::UpRight);
    assert!(step.truncated && !step.terminated());
}

#[test]
fn a_perfect_policy_reaches_any_target_from_the_general_window() {
    let mut random = random::stream(1, "test", 0);
    for scaling in [Scaling::HARD, Scaling::SOFT, Scaling::ADAPTIVE] {
        let settings = Settings { scaling, ..Settings::default() };
        for _ in 0..500 {
            let mut coordinate = || 50.0 * f64::from(random::normal(&mut random));
            let points: Vec<_> = (0..4).map(|_| Point::new(coordinate(), coordinate())).collect();
            let start = settings.general_window(Bounds::of(points.iter().copied()).unwrap());
            let mut episode = Episode::reset(&settings, start, points[0]);
            let last = loop {
                let step =
                    episode.step(&settings, Action::towards(episode.search().window(), points[0]));
                assert!((0.0..=1.0).contains(&episode.iow()));
                if step.terminated() || step.truncated {
                    break step;
                }
            };
            assert_eq!(last.outcome, Outcome::Found, "{scaling:?} {points:?}");
        }
    }
}
