//! What is read from a belief, against counting points drawn from it.

use env::Action;
use rand::Rng;
use rand::seq::IndexedRandom;
use zoomloc_belief::survey::random::{Random, normal, stream};
use zoomloc_belief::survey::{Level, Point, Window, label, mean};
use zoomloc_belief::*;

const SITE: Window = Window::new(Point::new(0.0, 4.8e6), 32.0);

fn two_floors(components: Vec<Component>, estimate: Estimate) -> Option<Belief> {
    Belief::new(
        ["1", "2"].map(|name| Level { building: None, floor: label(name) }).into(),
        components,
        estimate,
    )
}

fn any_belief(random: &mut Random) -> Belief {
    let component = |_| Component {
        level: random.random_range(0..2),
        centre: Point::new(random.random_range(-9.0..9.0), 4.8e6 + random.random_range(-9.0..9.0)),
        deviation: random.random_range(0.0..2.0),
        probability: random.random(),
    };
    let belief = two_floors((0..5).map(component).collect(), Estimate::Median { rounding: 0.5 });
    belief.unwrap().blurred(&[(0.8, 0.5), (0.2, 3.0)])
}

fn draws(belief: &Belief, random: &mut Random) -> Vec<(usize, Point)> {
    let draw = |_| {
        let c = belief.components().choose_weighted(random, |c| c.probability).unwrap();
        let [x, y] = [c.centre.x, c.centre.y].map(|v| v + c.deviation * f64::from(normal(random)));
        (c.level, Point::new(x, y))
    };
    (0..40_000).map(draw).collect()
}

#[test]
fn circles_windows_and_cells_hold_the_share_of_draws_that_they_say() {
    let random = &mut stream(1, "test", 0);
    for _ in 0..12 {
        let belief = any_belief(random);
        let draws = draws(&belief, random);
        let at = belief.position();
        let share = |holds: &dyn Fn(usize, Point) -> bool| {
            mean(draws.iter().map(|d| f64::from(holds(d.0, d.1)))).unwrap()
        };
        for coverage in [0.2, 0.5, 0.9, 0.99] {
            let radius = belief.radius(at, coverage);
            assert!((share(&|_, p| p.distance(at) <= radius) - coverage).abs() < 0.015);
            assert!((belief.probability_within(at, radius) - coverage).abs() < 1e-3);
        }
        for SearchWindow { window, probability, .. } in belief.search(SITE, 0.1) {
            assert!((share(&|_, p| window.holds(p)) - probability).abs() < 0.01);
        }
        let south_east = Window::new(Point::new(16.0, 4.8e6 - 16.0), 16.0);
        let counted = share(&|level, p| level == 1 && south_east.holds(p));
        assert!((belief.heat_map(1, SITE, 2)[1] - counted).abs() < 0.01);
        assert!((belief.shares()[0] - share(&|level, _| level == 0)).abs() < 0.01);
    }
}

#[test]
fn each_window_is_the_likeliest_move_that_holds_the_answer() {
    let random = &mut stream(2, "test", 0);
    let mut not_the_closest = 0;
    for _ in 0..200 {
        let belief = any_belief(random);
        let path = belief.search(SITE, 1e-4);
        let answer = belief.position();
        assert_eq!(path.last().unwrap().window.centre, answer);
        assert!(path[0].window.centre.distance(SITE.centre) < 2e-4);
        for pair in path.windows(2).take(8) {
            let moves = Action::FIVE.map(|action| action.apply(pair[0].window, 0.5));
            let taken =
                moves.iter().position(|w| w.centre.distance(pair[1].window.centre) < 1e-8).unwrap();
            let open = moves.iter().filter(|w| w.radius_to(answer) < w.radius - 2e-4);
            let best = open.map(|&w| belief.probability_in(w)).fold(0.0, f64::max);
            assert!(pair[1].window.holds(answer) && pair[1].probability > best - 1e-3);
            not_the_closest +=
                usize::from(Action::FIVE[taken] != Action::towards(pair[0].window, answer));
        }
    }
    assert!(not_the_closest > 50, "a walk towards the answer would pass the rest");
}

#[test]
fn the_position_lies_on_the_likeliest_level() {
    let at = |level, x, probability| Component {
        level,
        centre: Point::new(x, 0.0),
        deviation: 0.0,
        probability,
    };
    let components = vec![at(0, 200.0, 4.0), at(1, 0.0, 5.0), at(1, 12.0, 1.0)];
    let by_mean = two_floors(components.clone(), Estimate::Mean).unwrap();
    assert!((by_mean.position().x - 2.0).abs() < 1e-12 && (by_mean.level().1 - 0.6).abs() < 1e-12);
    assert_eq!(by_mean.level().0.floor, label("2"));
    assert!((by_mean.radius(Point::default(), 0.9) - 200.0).abs() < 0.01);
    assert!(
        two_floors(components, Estimate::Median { rounding: 0.01 }).unwrap().position().x < 0.01
    );
    for unsound in
        [vec![], vec![at(0, 1.0, 0.0)], vec![at(2, 1.0, 1.0)], vec![at(0, f64::NAN, 1.0)]]
    {
        assert_eq!(two_floors(unsound, Estimate::Mean), None);
    }
}
