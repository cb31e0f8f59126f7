//! The rules against examples worked by hand.

use survey::{Bounds, Point, Window, random};
use zoomloc_env::*;

fn window(x: f64, y: f64, radius: f64) -> Window {
    Window::new(Point::new(x, y), radius)
}

#[test]
fn each_action_moves_half_a_radius_and_then_shrinks() {
    let centres = [(6.0, 24.0), (14.0, 24.0), (6.0, 16.0), (14.0, 16.0), (10.0, 20.0)];
    for (action, (x, y)) in Action::ALL.into_iter().zip(centres) {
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
        assert_eq!(step, Step { outcome, reward, truncated: false });
        assert_eq!(step.terminated(), outcome != Outcome::Closer);
    }
    // An IoW of exactly δ is enough.
    let mut episode = Episode::reset(&settings, window(0.0, 0.0, 1.0), Point::new(0.5, 0.0));
    assert_eq!(
        (episode.step(&settings, Action::Centre).outcome, episode.iow()),
        (Outcome::Found, 0.5)
    );
    assert_eq!(Reward::Growth { lost: -1.0 }.pay(Outcome::Closer, 0.1, 0.4), 4.0_f32.ln());
}

#[test]
fn being_cut_off_is_not_ending() {
    let settings = Settings::default();
    let mut episode = Episode::reset(&settings, window(0.0, 0.0, 0.2), Point::new(0.62, 0.62));
    let step = episode.step(&settings, Action::UpRight);
    assert!(step.truncated && !step.terminated());
}

#[test]
fn the_state_holds_the_window_and_the_latest_actions() {
    let settings = Settings { history: 2, ..Settings::default() };
    let site = window(100.0, 4.8e6, 8.0);
    let mut search = Search::new(site);
    for action in [Action::UpRight, Action::Centre, Action::DownLeft] {
        search.step(&settings, action);
    }
    let state: Vec<_> = search.observe(&settings, site).collect();
    assert_eq!(state, [(0, 0.375), (1, 0.375), (2, 0.125), (5, 1.0), (12, 1.0)]);
    assert_eq!(settings.search_width(), 13);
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
